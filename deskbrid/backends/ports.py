"""The small interfaces that a desktop is made of.

A method that changes something asks for the change and returns. Checking that it happened is
done once, in `control`. Every method gives up at `waiting.deadline()`.
"""

import itertools
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from deskbrid.protocol.records import (
    Button,
    KeyboardLayout,
    Mode,
    Monitor,
    Point,
    Rect,
    Rotation,
    Selection,
    Window,
    Workspace,
)

TEXT = "text/plain;charset=utf-8"
#: The names that apps know plain text by, best first.
TEXT_NAMES = ("UTF8_STRING", TEXT, "text/plain", "STRING", "TEXT")
#: Password managers offer this type beside a secret, and clipboard histories honour it.
SECRET_HINT = "x-kde-passwordManagerHint"

WINDOW_ID = re.compile(r"w[0-9a-f]{8}", re.IGNORECASE)
# The random start keeps an id from an earlier daemon from naming another window.
_window_numbers = itertools.count(int.from_bytes(os.urandom(4)) >> 1)


def new_window_id() -> str:
    return f"w{next(_window_numbers):08x}"


class Port(ABC):
    #: How the part does its work, for system.capabilities.
    mechanism: str
    #: What the part does worse than the contract asks, if anything.
    degraded: str | None = None


class Windows(Port):
    @abstractmethod
    def windows(self) -> Sequence[Window]:
        """Every window as it is now, most recently used first. Callers must not alter them."""

    @abstractmethod
    def focus(self, window: Window) -> None:
        """Show the window, wherever it is hidden, and give it the keyboard."""

    @abstractmethod
    def close(self, window: Window) -> None: ...


class WindowStates(Port):
    @abstractmethod
    def minimize(self, window: Window) -> None: ...

    @abstractmethod
    def maximize(self, window: Window) -> None: ...

    @abstractmethod
    def fullscreen(self, window: Window) -> None: ...

    @abstractmethod
    def restore(self, window: Window) -> None:
        """Leave the minimised, maximised and full-screen states."""


class WindowPlacement(Port):
    @abstractmethod
    def move_resize(self, window: Window, frame: Rect) -> None:
        """Place the visible frame of a restored window, floating it if it is tiled."""

    def size_step(self, window: Window) -> int:
        """By how much the app may round a size, as a terminal does to whole characters."""
        return 32

    @abstractmethod
    def work_area(self, monitor: Monitor) -> Rect:
        """The part of the monitor that panels leave free."""


@dataclass(frozen=True)
class Surface:
    """The part of a window that its app draws, in desktop coordinates."""

    #: Without the app's shadows, and without decorations that the desktop draws.
    content: Rect
    #: The same with the app's shadows.
    buffer: Rect
    #: Whether it keeps input from its app's other windows. None if the desktop does not tell.
    is_modal: bool | None = None


class Surfaces(Port):
    @abstractmethod
    def surface(self, window: Window) -> Surface:
        """Wayland apps know their elements' places only relative to this."""


class Workspaces(Port):
    @abstractmethod
    def workspaces(self) -> Sequence[Workspace]: ...

    def can_create(self, workspace_id: int) -> bool:
        """Whether using this id makes a workspace that is not listed."""
        return False

    @abstractmethod
    def switch(self, workspace_id: int) -> None: ...

    @abstractmethod
    def move_window(self, window: Window, workspace_id: int) -> None: ...


class Monitors(Port):
    @abstractmethod
    def monitors(self) -> Sequence[Monitor]: ...

    def last_known(self) -> Sequence[Monitor]:
        """As `monitors`, but it may save a round trip and miss a change of this very moment."""
        return self.monitors()


@dataclass(frozen=True)
class MonitorChange:
    """What to alter; None keeps the present value."""

    enabled: bool | None = None
    primary: bool | None = None
    mode: Mode | None = None
    scale: float | None = None
    rotation: Rotation | None = None
    position: Point | None = None


class MonitorSettings(Port):
    def takes_any_mode(self, monitor: Monitor) -> bool:
        """Whether it is virtual, and can have a size that it does not list."""
        return False

    @abstractmethod
    def configure(self, monitor: Monitor, change: MonitorChange) -> None:
        """Returns once `monitors` shows the change. A failure leaves everything as it was."""


class Keyboard(Port):
    """Keys are XKB keysyms. The caller holds the gesture lock."""

    def aimed_at(self, window: Window | None, *, is_strict: bool) -> AbstractContextManager[None]:
        """Within the block, refuse keys that are known to go elsewhere than the window.

        `is_strict` also refuses those that a menu would take, or that nothing would.
        """
        return nullcontext()

    def check_text(self, text: str) -> None:
        """Refuse text that `type` could not finish, before any of it is sent."""

    def must_paste(self, text: str) -> bool:
        """Whether the text has characters that no key gives, and that `type` must not get."""
        return False

    def holds_aside(self) -> AbstractContextManager[None]:
        """Within the block, keys that `set_key` holds do not alter a shortcut."""
        return nullcontext()

    def gives_receipts(self) -> bool:
        """Whether True from `wait_until_read` is knowledge, and not the lack of it."""
        return False

    @abstractmethod
    def type(self, text: str) -> None:
        """Send a short run of text exactly, whatever the layout, locks and held keys.

        An error midway has the characters that were sent as `details["typed"]`.
        """

    @abstractmethod
    def tap(self, keys: Sequence[int]) -> None:
        """Press the keys in order and release them in reverse."""

    @abstractmethod
    def set_key(self, keysym: int, pressed: bool) -> None: ...

    @abstractmethod
    def wait_until_read(self, deadline: float) -> bool:
        """False only if the focused app is known to be behind with its keys at the deadline."""


class KeyboardLayouts(Port):
    @abstractmethod
    def layouts(self) -> Sequence[KeyboardLayout]: ...

    @abstractmethod
    def set_layout(self, index: int) -> None: ...


class Pointer(Port):
    """The caller holds the gesture lock."""

    @abstractmethod
    def position(self) -> Point: ...

    @abstractmethod
    def move(self, x: int, y: int) -> Point:
        """Returns where the pointer really is."""

    @abstractmethod
    def set_button(self, button: Button, pressed: bool) -> None: ...

    @abstractmethod
    def scroll(self, dx: int, dy: int) -> None:
        """In notches of the wheel; positive is right and down."""


@dataclass(frozen=True)
class Frame:
    """Captured pixels. `layout` is the name of a Pillow raw mode, such as BGRX."""

    width: int
    height: int
    stride: int
    layout: str
    pixels: memoryview


class Capture(Port):
    @abstractmethod
    def capture(self, region: Rect) -> AbstractContextManager[Frame]:
        """The region lies within the monitors' bounds. The pixels last until the block ends.

        On a scaled monitor the frame has more pixels than the region.
        """


class Visibility(Port):
    @abstractmethod
    def is_showing(self, window: Window) -> bool:
        """False for a window that is minimised, behind a tab or on a hidden workspace."""

    @abstractmethod
    def is_covered(self, window: Window) -> bool:
        """Whether a capture of the window's frame would show anything that lies above it."""


#: Told the pid of each app that has read offered content, where the desktop reveals it.
OnRead = Callable[[int | None], None]


class Clipboard(Port):
    """Plain text always goes by the type TEXT, whatever the desktop calls it."""

    @abstractmethod
    def mime_types(self, selection: Selection) -> list[str]: ...

    @abstractmethod
    def read(self, selection: Selection, mime_type: str) -> bytes | None:
        """None if the owner refuses that type."""

    @abstractmethod
    def write(
        self, selection: Selection, content: Mapping[str, bytes], on_read: OnRead | None = None
    ) -> None:
        """Own the selection and offer these types. No content empties it."""


class Idle(Port):
    @abstractmethod
    def idle_seconds(self) -> float: ...


class ScreenLock(Port):
    #: If not, screen savers and logind are asked as well.
    sees_every_lock = True

    @abstractmethod
    def is_locked(self) -> bool:
        """Asked before each input and capture, and between runs of typed text."""
