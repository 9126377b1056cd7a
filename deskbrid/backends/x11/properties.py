"""Window properties, fetched in batches and kept until an event makes them stale."""

from collections.abc import Iterable, Sequence
from typing import Any

from Xlib import X, Xatom
from Xlib.ext import res
from Xlib.protocol import request as core

from deskbrid.backends.x11 import compound_text
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.transport import Refused

_MOST_WORDS = 1 << 16


def post_get(
    x: Connection, window: int, atom: int, *, words: int = _MOST_WORDS, delete: bool = False
) -> Any:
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


def numbers_in(reply: Any) -> Sequence[int]:
    return reply.value[1] if reply.value and reply.value[0] == 32 else ()


def bytes_in(reply: Any) -> bytes:
    return bytes(reply.value[1]) if reply.value else b""


class Properties:
    def __init__(self, x: Connection, window: int, names: Iterable[str]) -> None:
        self._x, self._window = x, window
        self._names = {x.atom(name): name for name in names}
        self._replies: dict[str, Any] = {}
        self._posted: dict[int, Any] = {}
        self.stale = set(self._names)

    def changed(self, atom: int) -> bool:
        """Note a change, and say whether it is to a property that we keep."""
        if atom in self._names:
            self.stale.add(atom)
        return atom in self._names

    def post(self) -> None:
        self._posted = {atom: post_get(self._x, self._window, atom) for atom in self.stale}

    def collect(self) -> set[str]:
        """The names that were fetched. Raises Refused if the window has gone."""
        fresh = {self._names[atom]: self._x.wait(asked) for atom, asked in self._posted.items()}
        self._replies.update(fresh)
        self.stale.clear()
        return set(fresh)

    def fetch(self) -> "Properties":
        self.post()
        self.collect()
        return self

    def numbers(self, name: str) -> Sequence[int]:
        return numbers_in(self._replies[name])

    def number(self, name: str) -> int | None:
        return next(iter(self.numbers(name)), None)

    def has(self, name: str, atom_name: str) -> bool:
        return self._x.atom(atom_name) in self.numbers(name)

    def text(self, name: str) -> str:
        reply = self._replies[name]
        data, kind = bytes_in(reply).rstrip(b"\0"), reply.property_type
        if kind == self._x.atom("COMPOUND_TEXT"):
            return compound_text.decode(data)
        return data.decode("latin-1" if kind == Xatom.STRING else "utf-8", "replace")


def owner_pid(x: Connection, window: int) -> int | None:
    """The pid as the server sees it. _NET_WM_PID is optional, and wrong inside a sandbox."""
    if not x.has_extension("X-Resource"):
        return None
    specs = [{"client": window, "mask": res.LocalClientPIDMask}]
    try:
        found = x.ask(res.QueryClientIds, opcode=x.extension("X-Resource").opcode, specs=specs).ids
    except Refused:
        return None
    return next((entry.value[0] for entry in found if entry.value), None) or None
