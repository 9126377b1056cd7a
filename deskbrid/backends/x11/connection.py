"""An X connection: requests, atoms, extensions and event handlers."""

import contextlib
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from Xlib import X
from Xlib.protocol import request as core

from deskbrid.backends.x11.address import Address
from deskbrid.backends.x11.messages import Message
from deskbrid.backends.x11.transport import Refused, Transport
from deskbrid.protocol.errors import NotSupported

_CLIENT_MESSAGE, _EVENT_MASK = struct.Struct("=BBHII5I"), 1 << 11


class Extension(NamedTuple):
    opcode: int
    first_event: int


class Connection(Transport):
    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self.root = self.setup.root
        self._atoms: dict[str, int] = {}
        self._atom_names: dict[int, str] = {}
        self._extensions: dict[str, Message] = {}
        self._handlers: dict[int, list[tuple[Any, Callable[[Any], None]]]] = {}

    def __enter__(self) -> Self:
        super().__enter__()
        self.refusals.clear()
        return self

    def sync(self) -> None:
        self.ask(core.GetInputFocus)

    def sync_checked(self) -> None:
        self.sync()
        if self.refusals:
            raise self.refusals.pop()

    @contextlib.contextmanager
    def server_grabbed(self) -> Iterator[None]:
        """The server serves no other client during the block."""
        self.send(core.GrabServer)
        try:
            yield
        finally:
            self.send(core.UngrabServer)
            self.flush()

    def atom(self, name: str) -> int:
        if name not in self._atoms:
            atom = self.ask(core.InternAtom, name=name.encode(), only_if_exists=False).atom
            self._atoms[name], self._atom_names[atom] = atom, name
        return self._atoms[name]

    def atom_name(self, atom: int) -> str:
        """Empty for a number that is no atom, as other programs' properties may hold."""
        if atom not in self._atom_names:
            try:
                name = self.ask(core.GetAtomName, atom=atom).name
            except Refused:
                return ""
            self._atom_names[atom] = as_text(name)
        return self._atom_names[atom]

    def extension(self, name: str) -> Extension:
        if name not in self._extensions:
            self._extensions[name] = self.ask(core.QueryExtension, name=name)
        found = self._extensions[name]
        if not found.present:
            raise NotSupported(f"The X server lacks the {name} extension. Start it with that on.")
        return Extension(found.major_opcode, found.first_event)

    def has_extension(self, name: str) -> bool:
        with contextlib.suppress(NotSupported):
            return bool(self.extension(name))
        return False

    def select_events(self, window: int, mask: int) -> None:
        self.send_encoded(struct.pack("=BxHIII", 2, 4, window, _EVENT_MASK, mask))

    def create_window(self, mask: int = 0) -> int:
        """An invisible window, to own things and receive events."""
        window = self.new_id()
        self.send(
            core.CreateWindow,
            depth=0,
            wid=window,
            parent=self.root,
            x=0,
            y=0,
            width=1,
            height=1,
            border_width=0,
            window_class=X.InputOnly,
            visual=X.CopyFromParent,
            attrs={"event_mask": mask},
        )
        return window

    def send_event(self, destination: int, event: bytes, mask: int = 0) -> None:
        self.send_encoded(struct.pack("=BBHII32s", 25, False, 11, destination, mask, event))

    def client_message(self, window: int, name: str, values: Sequence[int]) -> bytes:
        words = [value & 0xFFFFFFFF for value in (*values, 0, 0, 0, 0, 0)][:5]
        return _CLIENT_MESSAGE.pack(X.ClientMessage, 32, 0, window, self.atom(name), *words)

    def on(self, code: int, parser: Any, handler: Callable[[Any], None]) -> None:
        """Handle events with this code, parsed by a python-xlib class, or raw without one."""
        self._handlers.setdefault(code, []).append((parser, handler))

    def _dispatch(self, event: bytes) -> None:
        for parser, handler in self._handlers.get(event[0] & 0x7F, ()):
            handler(Message(parser._fields, event) if parser else event)


def as_text(name: str) -> str:
    """python-xlib takes every name for Latin-1, and programs write UTF-8."""
    return name.encode("latin-1").decode(errors="replace")
