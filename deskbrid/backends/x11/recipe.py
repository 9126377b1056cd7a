"""Puts an X11 desktop together from its parts."""

import contextlib
import logging
from collections.abc import Mapping

from deskbrid.backends import ports
from deskbrid.backends.desktop import Desktop, Observer, Options
from deskbrid.backends.x11.activity import SyncIdle, report_raw_input
from deskbrid.backends.x11.address import Address
from deskbrid.backends.x11.capture import X11Capture
from deskbrid.backends.x11.clipboard import X11Clipboard
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.i3 import I3Windows
from deskbrid.backends.x11.keyboard import XtestKeyboard
from deskbrid.backends.x11.mirror import Dialect, Mirror
from deskbrid.backends.x11.monitor_settings import RandrSettings
from deskbrid.backends.x11.monitors import RandrMonitors
from deskbrid.backends.x11.pointer import XtestPointer
from deskbrid.backends.x11.screen_lock import X11Lock
from deskbrid.backends.x11.windows import PORTS, EwmhWindows
from deskbrid.protocol.errors import NotSupported

log = logging.getLogger(__name__)


def attach(
    address: Address,
    environment: Mapping[str, str],
    observer: Observer,
    options: Options,
    *,
    allow_xwayland: bool,
) -> Desktop:
    connections = contextlib.ExitStack()

    def connect() -> Connection:
        """Slow work on one connection, such as a capture, delays no other."""
        return connections.enter_context(contextlib.closing(Connection(address)))

    def choose_dialect(mirror: Mirror) -> Dialect:
        is_i3 = mirror.manager == "i3" and mirror.root["I3_SOCKET_PATH"].text
        part = (I3Windows if is_i3 else EwmhWindows)(mirror)
        desktop.parts.update(dict.fromkeys(PORTS, part))
        desktop.gaps.update(part.gaps())
        desktop.details["window_manager"] = mirror.manager
        return part

    with contextlib.ExitStack() as on_failure:
        on_failure.push(connections)
        x = connect()
        version = f"{x.setup.vendor} {x.setup.release}"
        desktop = Desktop("x11", version, "x11", environment, connections.close)
        desktop.details["display"] = address.name
        monitors = RandrMonitors(x, observer)
        mirror = Mirror(x, monitors, observer, choose_dialect)
        x.handle_events()
        if not allow_xwayland and _is_xwayland(x, monitors):
            raise NotSupported(
                f"{address.name} is Xwayland, which shows only part of a Wayland desktop. "
                "To drive just its X apps, set DESKBRID_DESKTOP=x11."
            )
        desktop.add(monitors)
        desktop.add(X11Lock(x))
        desktop.try_to_add([ports.MonitorSettings], lambda: RandrSettings(monitors))
        desktop.try_to_add([ports.Idle], lambda: SyncIdle(x, observer, options.idle_seconds))
        desktop.try_to_add(
            [ports.Keyboard, ports.KeyboardLayouts],
            lambda: XtestKeyboard(connect(), mirror.await_manager),
        )
        desktop.try_to_add([ports.Pointer], lambda: XtestPointer(connect(), mirror.await_manager))
        desktop.try_to_add([ports.Capture, ports.Visibility], lambda: X11Capture(connect()))
        desktop.try_to_add([ports.Clipboard], lambda: X11Clipboard(connect, observer))
        if options.raw_input_events:
            try:
                report_raw_input(x, observer)
            except NotSupported as error:
                log.warning("There will be no raw input events. %s", error.message)
        x.sync()
        x.listen("x11-desktop", observer.lost)
        on_failure.pop_all()
    return desktop


def _is_xwayland(x: Connection, monitors: RandrMonitors) -> bool:
    # The extension is new in Xwayland 23.1.
    return x.has_extension("XWAYLAND") or any(n.startswith("XWAYLAND") for n in monitors.outputs)
