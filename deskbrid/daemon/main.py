"""Starting and stopping the daemon."""

import contextlib
import logging
import os
import shlex
import signal
import sys
import threading
from collections.abc import Callable

from deskbrid import __version__, locations, waiting
from deskbrid.backends.desktop import DesktopSource, Options
from deskbrid.backends.detect import Detector
from deskbrid.backends.ports import Windows
from deskbrid.control.events import EventHub
from deskbrid.control.history import ClipboardHistory
from deskbrid.daemon import config
from deskbrid.daemon.attachment import Attachment
from deskbrid.daemon.dispatch import Dispatcher
from deskbrid.daemon.server import Server
from deskbrid.daemon.supervision import Supervisor, log_to_standard_error
from deskbrid.policy.pause import Pause
from deskbrid.policy.profiles import Profiles, from_config
from deskbrid.protocol.errors import BackendError
from deskbrid.services import Services

log = logging.getLogger(__name__)

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_DEFAULT_SIZE = "1920x1080"
_MANAGER_PATIENCE = 20


def run(
    socket: str | None,
    *,
    headless: str | None = None,
    auto_headless: bool = False,
    log_level: str | None = None,
    mcp_port: int | None = None,
) -> int:
    supervisor = Supervisor()
    with supervisor.reporting_failure():
        _serve(supervisor, socket, headless, auto_headless, log_level, mcp_port)
    return 0


def _serve(
    supervisor: Supervisor,
    socket: str | None,
    headless: str | None,
    auto_headless: bool,
    log_level: str | None,
    mcp_port: int | None,
) -> None:
    settings = config.load()
    log_to_standard_error(config.SETTINGS["log_level"].check(log_level or settings.log_level))
    next_signal = _catch_signals()
    options = Options(
        settings.idle_seconds,
        settings.raw_input_events,
        os.environ.get("DESKBRID_INPUT") == "uinput",
    )
    with contextlib.ExitStack() as stack:
        server = Server(supervisor.listener or locations.socket_path(socket))
        stack.callback(server.stop)
        endpoint = None
        if port := settings.mcp_port if mcp_port is None else mcp_port:
            from deskbrid.mcp.web import Endpoint

            endpoint = Endpoint(config.SETTINGS["mcp_port"].check(port), server.path)
        private = None
        if headless is not None or (auto_headless and not Detector(options).sees_a_desktop()):
            from deskbrid.daemon.headless import PrivateDesktop, parse_size

            private = PrivateDesktop(stack, parse_size(headless or _DEFAULT_SIZE), server.path)
        detector = Detector(options, private.variables if private else None)
        hub = EventHub(raw_input_events=settings.raw_input_events)
        history = ClipboardHistory(hub, enabled=settings.clipboard_history)
        attachment = Attachment(detector, hub, history)
        stack.callback(attachment.close)
        if private:
            _await_window_manager(attachment, private.check)
        threading.Thread(target=attachment.keep_attached, name="attach", daemon=True).start()
        services = Services()
        services.update({EventHub: hub, ClipboardHistory: history, DesktopSource: attachment})
        services[Profiles] = Profiles(from_config(settings.profiles or {}))
        services[Pause] = Pause(hub, f"{server.path}.paused")
        if not private:
            server.may_retire = lambda: supervisor.has_successor() and not services.are_busy()
        server.start(Dispatcher(services))
        if endpoint:
            endpoint.start(server.dispatcher.record_stranger)
        # In reverse: no new work, release the keys, leave the desktop, and end a private one.
        stack.callback(logging.disable)
        stack.callback(services.stop)
        stack.callback(server.stop)
        supervisor.notify("READY=1")
        if supervisor.listener:
            log.info("Deskbrid %s is listening on %s", __version__, server.path)
        else:
            _greet(server.path)
        while next_signal() not in _STOP_SIGNALS:
            if private:
                private.check()
        log.info("Stopping")
        supervisor.notify("STOPPING=1")


def _catch_signals() -> Callable[[], int]:
    """Returns a function that waits for the next signal, whichever thread received it."""
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
    for number in (*_STOP_SIGNALS, signal.SIGCHLD):
        # nohup asks for SIGHUP to stay ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: None)
    return lambda: os.read(reading, 1)[0]


def _await_window_manager(attachment: Attachment, check: Callable[[], None]) -> None:
    def is_ready() -> bool:
        check()
        return not attachment.current().gaps.get(Windows)

    if not waiting.wait_until(is_ready, waiting.deadline(_MANAGER_PATIENCE)):
        raise BackendError("The private desktop's window manager did not start in time.")


def _greet(path: str) -> None:
    program = sys.argv[0] if sys.argv[0].endswith("deskbrid.py") else "deskbrid"
    option = "" if path == locations.socket_path() else f" --socket {shlex.quote(path)}"
    print(
        f"Deskbrid {__version__} is listening on {path}. In another terminal, try:\n"
        f"  {program}{option} windows list\n"
        f"""  echo '{{"type":"windows.list"}}' | nc -NU {shlex.quote(path)}""",
        flush=True,
    )
