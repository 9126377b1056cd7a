"""Pixels from KWin's ScreenShot2."""

import contextlib
import fcntl
import os
import select
import socket
import threading
from collections.abc import Iterator

from jeepney.auth import BEGIN, Authenticator  # type: ignore[import-untyped]
from jeepney.bus import get_bus  # type: ignore[import-untyped]

from deskbrid import waiting
from deskbrid.backends.kde import grant
from deskbrid.backends.kde.script import KWIN
from deskbrid.backends.ports import Capture, Frame
from deskbrid.backends.wayland.outputs import WaylandMonitors
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.errors import Peer, last_word
from deskbrid.host.bus.remote import THE_BUS, Remote, plain
from deskbrid.host.files import trying_to
from deskbrid.protocol.errors import BackendError, DeskbridError, NotSupported, timed_out
from deskbrid.protocol.geometry import bounds, overlap
from deskbrid.protocol.records import Rect

SCREENSHOTS = Peer(
    f"{KWIN.name}.ScreenShot2",
    "KWin's screenshot service",
    "It needs OpenGL compositing, and so a graphics device that KWin can use.",
)
# Pillow's raw modes by QImage format.
_LAYOUTS = {**dict.fromkeys((4, 5, 6), "BGRX"), **dict.fromkeys((16, 17, 18), "RGBX")}
_PIPE_BYTES = 1 << 20
_PATIENCE, _SHORTEST_WAIT = 10, 0.2


class KWinCapture(Capture):
    mechanism = "KWin's ScreenShot2"

    def __init__(self, bus_address: str, monitors: WaylandMonitors) -> None:
        self._monitors = monitors
        self._address, self._lock = bus_address, threading.Lock()
        self._dialled: tuple[grant.GrantedLine, Connection] | None = None

    def close(self) -> None:
        if dialled := self._dialled:
            self._dialled = None
            dialled[0].hang_up()
            dialled[1].close()

    @contextlib.contextmanager
    def capture(self, region: Rect) -> Iterator[Frame]:
        monitors = self._monitors.current
        touched = [monitor for monitor in monitors if overlap(monitor, region)]
        if not touched or bounds(touched) == region or not any(m["scale"] % 1 for m in monitors):
            yield self._take_with_grant(region)
            return
        from deskbrid.backends.kde.cutting import cut

        # At a fractional scale KWin resamples part of a monitor, and leaves a tiny part empty.
        whole = bounds([region, *touched])
        yield cut(self._take_with_grant(whole), whole, region)

    def _take_with_grant(self, region: Rect) -> Frame:
        until = waiting.deadline(_PATIENCE, at_least=_SHORTEST_WAIT)
        with waiting.holding(self._lock, until, _late):
            try:
                return self._take(region, until)
            except DeskbridError as error:
                if last_word(error) != "NoAuthorized":
                    raise
            # The copy of Python may have been replaced under the process that dialled.
            self.close()
            try:
                return self._take(region, until)
            except DeskbridError as again:
                raise NotSupported(grant.REFUSED) if last_word(again) else again from None

    def _take(self, region: Rect, until: float) -> Frame:
        if not self._dialled:
            line = grant.GrantedLine(get_bus(self._address))
            with contextlib.ExitStack() as on_failure:
                on_failure.callback(line.hang_up)
                _authenticate(line.socket)
                self._dialled = line, Connection(self._address, THE_BUS, authenticated=line.socket)
                on_failure.pop_all()
        service = Remote(
            self._dialled[1], SCREENSHOTS, "/org/kde/KWin/ScreenShot2", SCREENSHOTS.name
        )
        area = region["x"], region["y"], region["width"], region["height"]
        reading, writing = os.pipe()
        with open(reading, "rb", buffering=0) as pipe:
            with open(writing, "wb", buffering=0):
                with contextlib.suppress(OSError):
                    fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
                options = {"native-resolution": ("b", True)}
                call = service.begin("CaptureArea", "iiuua{sv}h", *area, options, writing)
            shape = plain(call.result(until)[0])
            if shape["format"] not in _LAYOUTS:
                raise NotSupported("Capture needs 8 bits a colour, and KWin gave another depth.")
            pixels = rest = memoryview(bytearray(shape["stride"] * shape["height"]))
            readable = select.poll()
            readable.register(pipe, select.POLLIN)
            while rest:
                if not readable.poll(waiting.remaining(until) * 1000):
                    raise _late()
                if not (count := pipe.readinto(rest)):
                    raise BackendError("KWin sent only part of the picture. Try again.")
                rest = rest[count:]
        layout = _LAYOUTS[shape["format"]]
        return Frame(shape["width"], shape["height"], shape["stride"], layout, pixels)


def _authenticate(line: socket.socket) -> None:
    line.settimeout(waiting.PATIENCE)
    with trying_to("greet the session bus"):
        for request in (conversation := Authenticator(enable_fds=True)):
            line.sendall(request)
            if not (reply := line.recv(1024)):
                raise BackendError("The session bus hung up.")
            conversation.feed(reply)
        line.sendall(BEGIN)
    line.settimeout(None)


def _late() -> BackendError:
    return timed_out("No picture came from KWin in time. A monitor may be asleep.")
