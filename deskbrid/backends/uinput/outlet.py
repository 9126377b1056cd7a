"""The two ends of injected input: where it enters the kernel, and who reads it there."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from deskbrid.backends.uinput.codes import Report
from deskbrid.backends.uinput.nodes import Node
from deskbrid.keyboard.keymap import Keymap


class Outlet(ABC):
    mechanism: str
    #: About as fast as a text field takes keys, for readers whose queue cannot be seen.
    seconds_a_change = 0.0005

    @abstractmethod
    def node(self) -> Node | None:
        """The device that the events come from, if it can be told."""

    @abstractmethod
    def write(self, reports: Sequence[Report]) -> None:
        """Returns once the kernel has the events."""

    @abstractmethod
    def close(self) -> None: ...


class Reader(ABC):
    """A compositor, or the kernel's own console."""

    #: What limits typing here.
    caveats: tuple[str, ...]
    #: What to do about a character that the layout lacks.
    missing_remedy: str
    #: What to do when there is no telling which of several layouts is active.
    layouts_remedy: str
    #: Dead keys give the characters below this code point.
    composes_below: int
    has_keymap_per_device: bool

    @abstractmethod
    def await_device(self, outlet: Outlet) -> None:
        """Returns once events from the device would be read, and raises if they would not."""

    @abstractmethod
    def catch_up(self) -> None:
        """Returns once every event that the kernel has was read."""

    @abstractmethod
    def begin(self) -> None:
        """A request starts."""

    @abstractmethod
    def before_keys(self) -> None:
        """Raises if more keys would harm the app."""

    @abstractmethod
    def wait_until_read(self, deadline: float) -> bool:
        """False only if the app is known to be behind with its keys at the deadline."""

    @abstractmethod
    def keymap(self) -> Keymap | None:
        """The keymap of the keyboard used last. It is the same object until that changes."""

    @abstractmethod
    def active_layout(self) -> int | None:
        """None if there is no telling."""

    @abstractmethod
    def set_layout(self, index: int) -> None:
        """Only for a reader that tells its active layout. Returns once it has switched."""
