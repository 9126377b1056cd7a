"""Records that several actions and events share. They are plain dicts on both sides."""

from typing import Any, Literal, TypedDict

Button = Literal["left", "middle", "right", "back", "forward"]
Selection = Literal["clipboard", "primary"]
Rotation = Literal["normal", "left", "inverted", "right"]


class Point(TypedDict):
    """A place on the desktop, in global logical pixels."""

    x: int
    y: int


class Rect(Point):
    """An area of the desktop."""

    width: int
    height: int


class Window(TypedDict):
    """An app's window. Its geometry is its visible frame: with decorations, without shadows.

    workspace_id is null for a window that is on every workspace, or on none. native_id is the
    desktop's own name for the window, for use with other tools.
    """

    id: str
    title: str
    app_id: str
    pid: int | None
    workspace_id: int | None
    monitor: str | None
    geometry: Rect
    is_focused: bool
    is_minimized: bool
    is_maximized: bool
    is_fullscreen: bool
    native_id: str


class Element(TypedDict):
    """Something in a window: from its accessibility tree, or text that OCR found.

    value is a field's content, cut at 500 characters, and null for a password. bounds is null
    where the desktop does not tell where windows are.
    """

    ref: str
    role: str
    name: str
    value: str | None
    states: list[str]
    bounds: Rect | None
    actions: list[str]
    window_id: str
    source: Literal["accessibility", "ocr"]


class Workspace(TypedDict):
    """A virtual desktop."""

    id: int
    name: str
    is_active: bool


class Mode(TypedDict):
    """A resolution that a monitor offers."""

    width: int
    height: int
    refresh_rate: float


class Monitor(Rect):
    """A monitor and the area of the desktop that it shows, which is empty while it is disabled."""

    id: int
    name: str
    scale: float
    rotation: Rotation
    refresh_rate: float
    primary: bool
    enabled: bool
    modes: list[Mode]


class KeyboardLayout(TypedDict):
    """One of the keyboard layouts that the user has set up."""

    index: int
    name: str
    description: str
    is_active: bool


class HistoryEntry(TypedDict):
    """A text that was copied."""

    text: str
    timestamp: float


class Event(TypedDict):
    """Something that happened. seq rises across all of a daemon's events."""

    type: str
    event: str
    data: dict[str, Any]
    seq: int
    timestamp: float
