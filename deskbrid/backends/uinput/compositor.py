"""A Wayland compositor, as the reader of injected input."""

import contextlib
import os
import socket
import struct
import sys
from collections.abc import Callable
from pathlib import Path

from deskbrid import waiting
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import KeyboardLayouts, Monitors
from deskbrid.backends.uinput import codes
from deskbrid.backends.uinput.nodes import Node
from deskbrid.backends.uinput.outlet import Outlet, Reader
from deskbrid.backends.wayland.backlog import AppQueues
from deskbrid.keyboard.keymap import Keymap
from deskbrid.protocol.errors import NotSupported, timed_out

_PICK_UP_PATIENCE = 10
# Apps ask for a seat's first keyboard or pointer only after they have been told of it.
_SETTLE_SECONDS = 0.25
_NO_INPUT = codes.Event(codes.EV_SYN, codes.SYN_CONFIG, 0)
_KEYCODES = frozenset(code + codes.XKB_OFFSET for code in codes.KEYS)


class Compositor(Reader):
    missing_remedy = 'Switch to a layout that has it, or use "method": "paste".'
    layouts_remedy = 'Set up one layout only, or use "method": "paste".'
    composes_below = sys.maxunicode
    has_keymap_per_device = True

    def __init__(self, desktop: Desktop, keymap_text: Callable[[], str | None]) -> None:
        self._desktop, self._keymap_text = desktop, keymap_text
        self._compiled: tuple[str, Keymap] | None = None
        variables = {**os.environ, **desktop.environment}
        path = os.path.join(*(variables.get(n, "") for n in ("XDG_RUNTIME_DIR", "WAYLAND_DISPLAY")))
        self._apps, self._open_files = AppQueues(path), _open_files_of_compositor(path)
        unseen = "Keys go to whichever session is in front: this compositor hides its devices."
        self.caveats = () if self._open_files else (unseen,)
        #: For each device that was picked up, the file that showed it.
        self._evidence: dict[Node, Path] = {}

    def await_device(self, outlet: Outlet) -> None:
        self._round_trip()
        if (node := outlet.node()) is None or self._still_reads(node):
            return
        patience = waiting.PATIENCE if node in self._evidence else _PICK_UP_PATIENCE
        evidence = waiting.wait_until(lambda: self._find_evidence(node), waiting.deadline(patience))
        if not evidence:
            raise timed_out(
                f"The compositor is not reading {node.name}, so nothing was sent. Bring its "
                "session to the front, and check that it runs on real input devices."
            )
        self.catch_up()
        self._apps.before_keys()
        # Back from another session, wlroots adds its devices only at their next event.
        outlet.write([[_NO_INPUT]])
        self.catch_up()
        self._apps.wait_until_read(waiting.briefly(waiting.PATIENCE))
        waiting.pause(_SETTLE_SECONDS)
        self.catch_up()
        self._evidence[node] = evidence

    def catch_up(self) -> None:
        # The turn of its loop that answers the first may get to the devices only afterwards.
        self._round_trip()
        self._round_trip()

    def begin(self) -> None:
        self._apps.begin()

    def before_keys(self) -> None:
        self._apps.before_keys()

    def wait_until_read(self, deadline: float) -> bool:
        return self._apps.wait_until_read(deadline)

    def keymap(self) -> Keymap | None:
        if not (text := self._keymap_text()):
            return None
        if not self._compiled or self._compiled[0] != text:
            self._compiled = text, Keymap.from_text(text, _KEYCODES)
        return self._compiled[1]

    def active_layout(self) -> int | None:
        try:
            listed = self._desktop.part(KeyboardLayouts).layouts()
        except NotSupported:
            return None
        return next((layout["index"] for layout in listed if layout["is_active"]), None)

    def set_layout(self, index: int) -> None:
        self._desktop.part(KeyboardLayouts).set_layout(index)
        if not waiting.wait_until(lambda: self.active_layout() == index, waiting.deadline()):
            raise timed_out("The compositor did not switch its keyboard layout.")

    def _round_trip(self) -> None:
        """Every read of a port waits for an answer from the compositor."""
        self._desktop.part(Monitors).monitors()

    def _still_reads(self, node: Node) -> bool:
        """It closes its devices while another session is in front, which would get the keys."""
        evidence = self._evidence.get(node)
        return evidence is not None and (not self._open_files or _leads_to(evidence, node))

    def _find_evidence(self, node: Node) -> Path | None:
        if not self._open_files:
            return node.folder if node.is_known_to_udev() else None
        with contextlib.suppress(OSError):
            return next(
                (link for link in self._open_files.iterdir() if _leads_to(link, node)), None
            )
        return None


def _leads_to(link: Path, node: Node) -> bool:
    try:
        return os.readlink(link) == node.path
    except OSError:
        return False


def _open_files_of_compositor(path: str) -> Path | None:
    """None for one with privileges, which hide them, or whose socket a launcher made."""
    peer = struct.Struct("3i")
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as line:
        line.settimeout(waiting.PATIENCE)
        line.connect(path)
        pid, _, _ = peer.unpack(line.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, peer.size))
        if b"/libinput.so" in Path(f"/proc/{pid}/maps").read_bytes():
            return Path(f"/proc/{pid}/fd")
    return None
