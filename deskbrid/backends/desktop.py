"""A desktop is a recipe of parts, and tells an observer what happens on it."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from deskbrid.backends.ports import Port
from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.records import Monitor, Window, Workspace

P = TypeVar("P", bound=Port)


class Observer(ABC):
    """Backends call this with no connection's lock held. It works out the events."""

    @abstractmethod
    def windows_are(self, windows: Sequence[Window]) -> None: ...

    @abstractmethod
    def workspaces_are(self, workspaces: Sequence[Workspace]) -> None: ...

    @abstractmethod
    def monitors_are(self, monitors: Sequence[Monitor]) -> None: ...

    @abstractmethod
    def copied(self, mime_types: list[str], read_text: Callable[[], bytes | None]) -> None:
        """Another app has copied. `read_text` is called at once or never."""

    @abstractmethod
    def happened(self, event: str, data: Mapping[str, object]) -> None: ...

    @abstractmethod
    def follow_geometry(self, on_change: Callable[[bool], None]) -> None:
        """For desktops that must poll for moves: say now, and at each change, if anyone cares."""

    @abstractmethod
    def lost(self) -> None:
        """The desktop has gone."""


@dataclass(frozen=True)
class Options:
    """The settings that backends honour."""

    idle_seconds: float
    raw_input_events: bool
    #: Use uinput even where the compositor has virtual input protocols.
    prefers_uinput: bool = False


@dataclass
class Desktop:
    name: str
    version: str
    session_type: str
    #: The variables that make an app appear on this desktop.
    environment: Mapping[str, str]
    close: Callable[[], None]
    #: Why a port, or one action, is unavailable. A backend may change this while it runs.
    gaps: dict[type | str, str] = field(default_factory=dict)
    #: Further fields for system.info.
    details: dict[str, Any] = field(default_factory=dict)
    #: For desktops with no connection whose loss would tell.
    is_alive: Callable[[], bool] = lambda: True
    parts: dict[type, Port] = field(default_factory=dict)

    def add(self, part: Port) -> None:
        """Use the part for each port that it implements and no earlier part does."""
        for port in Port.__subclasses__():
            if isinstance(part, port):
                self.parts.setdefault(port, part)

    def try_to_add(self, ports: Iterable[type], build: Callable[[], Port]) -> None:
        """Add a part, or keep the reason why there is none."""
        try:
            self.add(build())
        except NotSupported as error:
            self.gaps.update(dict.fromkeys(ports, error.message))

    def part(self, port: Callable[..., P]) -> P:
        """The part behind a port. (`type[P]` would not admit an abstract class.)"""
        key = cast(type, port)
        if reason := self.gaps.get(key):
            raise NotSupported(reason)
        if key not in self.parts:
            raise NotSupported(f"The {self.name} desktop offers no {key.__name__} interface.")
        return cast(P, self.parts[key])


class DesktopSource(ABC):
    @abstractmethod
    def current(self) -> Desktop:
        """The desktop, attached now if need be. With none, NotSupported says why."""

    @abstractmethod
    def environment(self) -> Mapping[str, str]:
        """The variables that lead to the desktop, if any. This never waits for it to answer."""


def provide(desktop: Desktop, action_name: str, needs: tuple[type, ...]) -> dict[type, Any]:
    """What an action needs of the desktop; or NotSupported, with the reason."""
    provided: dict[type, Any] = {}
    for need in of_desktop(needs):
        provided[need] = desktop if need is Desktop else desktop.part(need)
    if reason := desktop.gaps.get(action_name):
        raise NotSupported(reason)
    return provided


@functools.cache
def of_desktop(needs: tuple[type, ...]) -> list[type]:
    return [need for need in needs if need is Desktop or Port in need.__bases__]
