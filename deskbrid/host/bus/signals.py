"""Handing each of a connection's signals to those who listen for it."""

import contextlib
from collections.abc import Callable
from typing import Self

from deskbrid.host.bus.errors import tolerating
from deskbrid.host.bus.remote import THE_BUS, Heard, Remote


class Listener:
    """Lasts as long as its connection, or its `with` block."""

    def __init__(
        self, rule: str, hear: Callable[[Heard], None], end: Callable[["Listener"], None]
    ) -> None:
        self.rule, self.hear, self._end = rule, hear, end

    def close(self) -> None:
        self._end(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Signals:
    def __init__(self, bus: Remote) -> None:
        self._bus = bus
        self._listeners: list[Listener] = []
        # A signal carries its sender's unique name, never the well-known one.
        self._owners = {THE_BUS.name: THE_BUS.name}

    def listen(
        self,
        source: Remote,
        member: str,
        handler: Callable[[Heard], object],
        below: bool,
        arg0: str,
    ) -> Listener:
        name, folder = source.peer.name, source.path.rstrip("/") + "/"
        if name not in self._owners and not name.startswith(":"):
            self._follow_owner(name)

        def hear(signal: Heard) -> None:
            if (
                (signal.member, signal.interface) == (member, source.interface)
                and (signal.path == source.path or (below and signal.path.startswith(folder)))
                and signal.sender == self._owners.get(name, name)
                and (not arg0 or signal.body[:1] == (arg0,))
            ):
                handler(signal)

        terms = {
            "type": "signal",
            "sender": name,
            "interface": source.interface,
            "member": member,
            "path_namespace" if below else "path": source.path,
            "arg0": arg0.replace("'", r"'\''"),
        }
        rule = ",".join(f"{key}='{value}'" for key, value in terms.items() if value)
        return self.listen_by_rule(rule, hear)

    def listen_by_rule(self, rule: str, hear: Callable[[Heard], None]) -> Listener:
        """`hear` gets every signal that comes, by this match rule or another."""
        listener = Listener(rule, hear, self._remove)
        self._listeners.append(listener)
        try:
            self._bus.call("AddMatch", "s", rule)
        except BaseException:
            listener.close()
            raise
        return listener

    def _follow_owner(self, name: str) -> None:
        def changed(signal: Heard) -> None:
            self._owners[name] = signal.body[2]

        self._bus.listen("NameOwnerChanged", changed, arg0=name)
        owner = ""
        with tolerating("NameHasNoOwner"):
            (owner,) = self._bus.call("GetNameOwner", "s", name)
        # A signal that came meanwhile is at least as new.
        self._owners.setdefault(name, owner)

    def _remove(self, listener: Listener) -> None:
        with contextlib.suppress(ValueError):
            self._listeners.remove(listener)
            self._bus.tell("RemoveMatch", "s", listener.rule)

    def deliver(self, message: Heard) -> None:
        if message.kind == "signal":
            for listener in self._listeners.copy():
                listener.hear(message)
