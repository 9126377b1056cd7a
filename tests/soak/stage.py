"""A desktop with its buses, apps and daemon, whose servers can be stalled, killed and restarted."""

import contextlib
import os
import signal
import subprocess

from tests.rigs.accessible import make_accessible
from tests.rigs.apps import GtkApp
from tests.rigs.buses import Mock, PrivateBus
from tests.rigs.daemon import Daemon
from tests.rigs.media import NOTIFICATIONS
from tests.rigs.poll import PATIENCE, until
from tests.rigs.sandbox import CHECKOUT, SYSTEM_PYTHON, end

DISPLAY, SESSION, ACCESSIBILITY = SERVERS = "display", "session bus", "accessibility bus"
EDITOR, CANVAS, FORM = "Soak editor", "Soak canvas", "Order in gtk3"
_PLACES = {EDITOR: (20, 40, 380, 300), CANVAS: (420, 40, 380, 300), FORM: (820, 40, 420, 600)}
_RIGS = CHECKOUT / "tests/rigs"
_CAPS_LOCK = 58


class Stage:
    def __init__(self, desktop):
        self.desktop = desktop
        self.files = desktop.folder / "files"
        self.files.mkdir()
        (self.files / "fixed").write_text("żółw")
        desktop.bus = PrivateBus(desktop)
        self._serve_notifications()
        make_accessible(desktop)
        self.daemon = Daemon(desktop)
        self.client = self.daemon.client()
        #: The servers that are stalled, dead, or not yet as they were.
        self.disturbed = set()
        #: What the daemon says that it has typed into the present editor.
        self.typed = []
        self._apps = []
        self.mend()
        self.kind = self.client.system_info()["desktop"]

    def _serve_notifications(self):
        Mock(self.desktop.bus, NOTIFICATIONS, "/", "notification_daemon")

    def _process(self, server):
        return {
            DISPLAY: self.desktop.server,
            SESSION: self.desktop.bus.process,
            ACCESSIBILITY: self.desktop.accessibility,
        }[server]

    def _signal(self, server, number):
        if (process := self._process(server)).poll() is None:
            os.killpg(process.pid, number)

    def _mark(self, *servers):
        self.disturbed = set(servers)

    @contextlib.contextmanager
    def stalled(self, server):
        self._mark(server, *self.disturbed)
        self._signal(server, signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal(server, signal.SIGCONT)

    def kill(self, server):
        """The apps and the accessibility bus end with it."""
        self._mark(*SERVERS)
        for each in dict.fromkeys((server, ACCESSIBILITY)):
            self._signal(each, signal.SIGKILL)
            self._process(each).wait()
        while self._apps:
            end(self._apps.pop())

    def restart(self):
        """Those that are dead."""
        dead = [server for server in SERVERS if self._process(server).poll() is not None]
        if DISPLAY in dead:
            self.desktop.start_server()
        if SESSION in dead:
            self.desktop.bus.start()
            self._serve_notifications()
        if ACCESSIBILITY in dead:
            until(lambda: not self.desktop.bus.ask("NameHasOwner", "s", "org.a11y.Bus"))
            make_accessible(self.desktop)

    def mend(self):
        """Call while no client is at work."""
        if not self._apps:
            self._open_apps()
        self._mark()

    def _open_apps(self):
        self.typed = []
        self.editor, self.canvas = self._gtk(EDITOR), self._gtk(CANVAS, "--color=red")
        form = _RIGS / "forms.py", "gtk3", self.files / "order"
        self._apps.append(self.desktop.start(SYSTEM_PYTHON, *form))
        for title, (x, y, width, height) in _PLACES.items():
            self.client.wait_for("window_exists", {"title": title}, timeout_ms=4000 * PATIENCE)
            self.client.windows_move_resize(title, x=x, y=y, width=width, height=height)
        # Typing has to set it aside, and put it back.
        self.client.windows_focus(EDITOR)
        until(self.editor.is_active)
        if self.key_as_seen() == "a":
            self.desktop.physical_tap(_CAPS_LOCK)
        self.keymap = self.desktop.keymap()

    def _gtk(self, title, *flags):
        command = SYSTEM_PYTHON, _RIGS / "gtk_app.py", f"--title={title}", "--app-id=soak", *flags
        process = self.desktop.start(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._apps.append(process)
        return GtkApp(process, {"id": None, "title": title})

    def key_as_seen(self):
        """What the focused editor makes of a person's A key."""
        self.editor.clear()
        self.desktop.physical_tap(30)
        return until(self.editor.text)
