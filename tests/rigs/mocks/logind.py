import os

from tests.rigs.buses import Mock

LOGIN, ROOT = "org.freedesktop.login1", "/org/freedesktop/login1"
MANAGER, SESSION = f"{LOGIN}.Manager", f"{LOGIN}.Session"
METHODS = {
    "suspend": "Suspend",
    "hibernate": "Hibernate",
    "reboot": "Reboot",
    "shutdown": "PowerOff",
}
WITH_BACKLIGHTS_IN = """
import runpy, sys
checkout, folder = sys.argv.pop(1), sys.argv.pop(1)
sys.path.insert(0, checkout)
from deskbrid.host import backlight
backlight.FOLDER = folder
runpy.run_module("deskbrid", run_name="__main__")
"""


def start_logind(bus):
    mock = Mock(bus, LOGIN, ROOT, "logind")
    mock.do("AddUser", "usb", os.getuid(), "ann", True)
    for method in METHODS.values():
        mock.add_method(ROOT, MANAGER, method, "b")
    mock.add_method(ROOT, MANAGER, "GetUser", "u", "o", f"ret = '{ROOT}/user/%d' % args[0]")
    return mock


def log_in(logind):
    path = logind.do("AddSession", "ssusb", "c2", "seat0", os.getuid(), "ann", True)
    logind.set(f"{ROOT}/user/{os.getuid()}", f"{LOGIN}.User", Display=("(so)", ("c2", path)))
    return path
