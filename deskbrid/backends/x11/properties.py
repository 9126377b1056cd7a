"""Window properties, fetched in batches and kept until an event makes them stale."""

import array
import struct
from collections.abc import Iterable, Sequence

from Xlib import X, Xatom
from Xlib.ext import res
from Xlib.protocol import request as core

from deskbrid.backends.x11 import compound_text
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.messages import Message
from deskbrid.backends.x11.transport import Refused

_MOST_WORDS = 1 << 16
_REPLY = struct.Struct("=xB6x3I12x")


class Value:
    """A property's content. One that is absent has no `kind` and is empty."""

    __slots__ = ("_x", "data", "is_whole", "kind", "numbers")

    def __init__(self, x: Connection, asked: Message) -> None:
        """Waits for the reply. Raises Refused if the window has gone."""
        reply = x.wait(asked).packet
        bits, kind, left_over, count = _REPLY.unpack_from(reply)
        self._x, self.is_whole = x, not left_over
        self.kind: int = kind
        self.data = reply[_REPLY.size : _REPLY.size + count * bits // 8]
        self.numbers: Sequence[int] = array.array("I", self.data) if bits == 32 else ()

    @property
    def number(self) -> int | None:
        return self.numbers[0] if self.numbers else None

    @property
    def text(self) -> str:
        return decode(self._x, self.kind, self.data.rstrip(b"\0"))

    def has(self, atom_name: str) -> bool:
        return self._x.atom(atom_name) in self.numbers


def decode(x: Connection, kind: int, data: bytes) -> str:
    """A text's type names its encoding."""
    if kind == x.atom("COMPOUND_TEXT"):
        return compound_text.decode(data)
    return data.decode("latin-1" if kind == Xatom.STRING else "utf-8", "replace")


def post_get(
    x: Connection, window: int, atom: int, *, words: int = _MOST_WORDS, delete: bool = False
) -> Message:
    """One request for the whole value: a second could meet a value that has shrunk."""
    return x.post(
        core.GetProperty,
        delete=delete,
        window=window,
        property=atom,
        type=X.AnyPropertyType,
        long_offset=0,
        long_length=words,
    )


def get(x: Connection, window: int, name: str) -> Value:
    return Value(x, post_get(x, window, x.atom(name)))


class Properties(dict[str, Value]):
    def __init__(self, x: Connection, window: int, names: Iterable[str]) -> None:
        self._x, self._window = x, window
        self._names = {x.atom(name): name for name in names}
        self._posted: dict[str, Message] = {}
        self.stale = set(self._names)

    def changed(self, atom: int) -> bool:
        """Note a change, and say whether it is to a property that we keep."""
        if atom in self._names:
            self.stale.add(atom)
        return atom in self._names

    def post(self) -> None:
        x, window = self._x, self._window
        self._posted = {self._names[atom]: post_get(x, window, atom) for atom in self.stale}

    def collect(self) -> set[str]:
        """The names that were fetched. Raises Refused if the window has gone."""
        posted, self._posted = self._posted, {}
        self.update({name: Value(self._x, asked) for name, asked in posted.items()})
        self.stale.clear()
        return set(posted)


def post_owner(x: Connection, window: int) -> Message | None:
    """Ask for the pid as the server sees it. _NET_WM_PID is optional, and wrong in a sandbox."""
    if not x.has_extension("X-Resource"):
        return None
    specs = [{"client": window, "mask": res.LocalClientPIDMask}]
    return x.post(res.QueryClientIds, opcode=x.extension("X-Resource").opcode, specs=specs)


def pid_in(x: Connection, asked: Message | None) -> int | None:
    try:
        found = x.wait(asked).ids if asked else ()
    except Refused:
        return None
    return next((entry.value[0] for entry in found if entry.value), None) or None


def owner_pid(x: Connection, window: int) -> int | None:
    return pid_in(x, post_owner(x, window))
