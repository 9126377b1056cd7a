"""A desktop with an accessibility bus, and apps on it that the daemon launches as for a user."""

import contextlib
import http.server
import itertools
import os
import queue
import signal
import threading
from pathlib import Path

import pytest

from tests.rigs.apps import Apps
from tests.rigs.buses import PrivateBus
from tests.rigs.desktops import desktops
from tests.rigs.poll import PATIENCE, SLOWNESS, until
from tests.rigs.sandbox import SYSTEM_PYTHON

_numbers = itertools.count()
#: Without the sandbox's switches, apps behave as they do in a user's session.
_SWITCHES = ("NO_AT_BRIDGE", "GTK_A11Y")
_OFFICE_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc">
<prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product">
<prop oor:name="ooSetupLastVersion"><value>99.9</value></prop></item></oor:items>"""


def desktops_with_places():
    """Those that tell where windows are. All but openbox are slow."""
    return [
        pytest.param(*each.values, id=each.id, marks=[pytest.mark.slow] * (each.id != "openbox"))
        for each in desktops()
        if each.id != "labwc"
    ]


def make_accessible(desktop):
    """For all that the desktop starts from now on. Accessibility itself is left switched off."""
    for name in _SWITCHES:
        desktop.env.pop(name, None)
    desktop.env["GSK_RENDERER"] = "cairo"
    if "WAYLAND_DISPLAY" in desktop.env:
        desktop.env["QT_QPA_PLATFORM"] = "wayland"
    if not hasattr(desktop, "bus"):
        desktop.bus = PrivateBus(desktop)
    launcher = "/usr/libexec/at-spi-bus-launcher", "--launch-immediately"
    desktop.accessibility = desktop.bus.serve("org.a11y.Bus", *launcher)
    return desktop


class Workbench(contextlib.ExitStack):
    """An empty folder, and fresh settings for apps. Closing it ends the apps."""

    def __init__(self, desktop, client):
        super().__init__()
        self.desktop, self.client = desktop, client
        self._private = desktop.folder / f"bench-{next(_numbers)}"
        self.folder = self._private / "files"
        self.folder.mkdir(parents=True)
        self.env = {
            f"XDG_{kind}_HOME": str(self._private / kind) for kind in ("CONFIG", "DATA", "STATE")
        }
        self.env["LANG"] = "C.UTF-8"
        self.callback(self._end_apps)
        self._sessions = set()

    def __exit__(self, kind, error, traceback):
        if error:
            with contextlib.suppress(Exception):
                print([window["title"] for window in self.client.windows_list()])
                print(self.client.ui_snapshot()["text"])
        return super().__exit__(kind, error, traceback)

    def launching(self, *command, app_id=None, **variables):
        """The request that starts an app and waits for its window."""
        return {
            "type": "windows.activate_or_launch",
            "app_id": app_id or f"task-{next(_numbers)}",
            "command": list(map(str, command)),
            "workdir": str(self.folder),
            "env": self.env | variables,
            "timeout_ms": 4000 * PATIENCE,
        }

    def launch(self, *command, **variables):
        request = self.launching(*command, **variables)
        window = self.client.call(request.pop("type"), **request)["window"]
        self._remember(window)
        return window

    def _remember(self, window):
        if window["pid"]:
            with contextlib.suppress(ProcessLookupError):
                self._sessions.add(os.getsid(window["pid"]))

    def launch_printing(self, *command):
        """Returns a probe for what the app has printed."""
        self.launch("sh", "-c", 'exec "$@" > ../printed', "sh", *command)
        return (self._private / "printed").read_text

    def script(self, name, *arguments, **variables):
        return self.launch(SYSTEM_PYTHON, Path(__file__).with_name(name), *arguments, **variables)

    def office(self, *arguments):
        """One profile serves a desktop, since making one takes many seconds."""
        profile = self.desktop.folder / "office"
        if not profile.exists():
            (profile / "user").mkdir(parents=True)
            (profile / "user/registrymodifications.xcu").write_text(_OFFICE_SETTINGS)
        (profile / ".lock").unlink(missing_ok=True)
        options = f"-env:UserInstallation={profile.as_uri()}", "--nologo", "--norestore"
        return self.launch("soffice", *options, *arguments, SAL_USE_VCLPLUGIN="gtk3")

    def page(self, html):
        """Show it in Chromium. Returns a queue of the bodies that it posts."""
        posts = queue.Queue()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                head = b"HTTP/1.0 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"
                self.wfile.write(head + b"<!doctype html>" + html.encode())

            def do_POST(self):
                posts.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
                self.wfile.write(b"HTTP/1.0 204 No Content\r\n\r\n")

            def log_message(self, *_):
                pass

        server = self.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        self.callback(server.shutdown)
        address = f"http://127.0.0.1:{server.server_port}/"
        self.launch(*Apps(self.desktop, self.client).chromium_command(address))
        return posts

    def _end_apps(self):
        """Every window on this desktop is of a program that its daemon started for us."""
        for window in self.client.windows_list():
            self._remember(window)
            if not window["pid"]:
                self.client.windows_close(window["id"])
        for session in self._sessions - {os.getsid(0)}:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(session, signal.SIGKILL)
        until(lambda: not self.client.windows_list())


def patient(client):
    """On a slow machine, its ui requests wait as many times longer than usual."""
    call = client.call

    def call_patiently(action, /, **params):
        if action.startswith("ui.") and params.get("timeout_ms") is None:
            params["timeout_ms"] = 5000 * SLOWNESS
        return call(action, **params)

    if SLOWNESS > 1:
        client.call = call_patiently
    return client
