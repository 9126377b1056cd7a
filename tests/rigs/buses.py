"""Private buses, and python-dbusmock's services on them."""

import subprocess

from jeepney import DBusAddress, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from tests.rigs.daemon import Daemon
from tests.rigs.poll import PATIENCE, until
from tests.rigs.sandbox import SYSTEM_PYTHON, end

MOCK = "org.freedesktop.DBus.Mock"
PROPERTIES = "org.freedesktop.DBus.Properties"
# It can start only the services that a test puts in its folder, never the machine's.
_CONFIG = """\
<busconfig>
  <listen>{address}</listen>
  <servicedir>{services}</servicedir>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/>
    <allow eavesdrop="true"/>
    <allow own="*"/>
  </policy>
</busconfig>
"""


class PrivateBus:
    """The session or system bus of all that the sandbox starts from now on."""

    def __init__(self, sandbox, kind="session", name=None):
        self.sandbox, self.kind, name = sandbox, kind, name or f"{kind}-bus"
        self.address = f"unix:path={sandbox.runtime}/{name}"
        self.services = sandbox.folder / f"{name}-services"
        self.services.mkdir()
        self._config = sandbox.folder / f"{name}.conf"
        self._config.write_text(_CONFIG.format(address=self.address, services=self.services))
        sandbox.env[f"DBUS_{kind.upper()}_BUS_ADDRESS"] = self.address
        self.start()

    def start(self):
        self.process = self.sandbox.start(
            *("dbus-daemon", "--nofork", "--print-address", f"--config-file={self._config}"),
            stdout=subprocess.PIPE,
        )
        assert self.process.stdout.readline(), "The bus did not start"
        self.connection = self.sandbox.enter_context(open_dbus_connection(self.address))

    def stop(self):
        end(self.process)

    def call(self, name, path, interface, method, signature=None, *arguments):
        message = new_method_call(DBusAddress(path, name, interface), method, signature, arguments)
        return unwrap_msg(self.connection.send_and_get_reply(message, timeout=PATIENCE))

    def ask(self, method, signature=None, *arguments, interface="org.freedesktop.DBus"):
        """Ask the bus itself."""
        itself = "org.freedesktop.DBus", "/org/freedesktop/DBus", interface
        return self.call(*itself, method, signature, *arguments)[0]

    def serve(self, name, *command, **options):
        """Start a program, and wait until it owns its name."""
        process = self.sandbox.start(*command, **options)
        until(lambda: self.ask("NameHasOwner", "s", name))
        return process


class Mock:
    """`source` is a template's name, or else the interface of an object with no methods yet."""

    def __init__(self, bus, name, path, source):
        self.bus, self.name, self.path = bus, name, path
        what = (name, path, source) if "." in source else ("--template", source)
        self.process = bus.serve(name, SYSTEM_PYTHON, "-m", "dbusmock", f"--{bus.kind}", *what)

    def do(self, method, signature=None, *arguments, path=None, interface=MOCK):
        reply = self.bus.call(
            self.name, path or self.path, interface, method, signature, *arguments
        )
        return reply[0] if reply else None

    def add_method(self, path, interface, method, takes="", gives="", code=""):
        self.do("AddMethod", "sssss", interface, method, takes, gives, code, path=path)

    def refuse(self, path, interface, method, takes, error, text="No"):
        code = f"raise dbus.exceptions.DBusException({text!r}, name={error!r})"
        self.add_method(path, interface, method, takes, "", code)

    def add_properties(self, path, interface, **variants):
        self.do("AddProperties", "sa{sv}", interface, variants, path=path)

    def set(self, path, interface, **variants):
        for name, variant in variants.items():
            self.do("Set", "ssv", interface, name, variant, path=path, interface=PROPERTIES)

    def get(self, path, interface, name):
        return self.do("Get", "ss", interface, name, path=path, interface=PROPERTIES)[1]

    def calls(self, method, path=None):
        """The arguments of each call so far."""
        calls = self.do("GetMethodCalls", "s", method, path=path)
        return [[value for _, value in arguments] for _, arguments in calls]


def client_of_new_daemon(sandbox, **options):
    """A daemon with no desktop, which must log no traceback."""
    daemon = Daemon(sandbox, env={"DESKBRID_DESKTOP": "none"}, **options)
    return sandbox.enter_context(daemon).client()
