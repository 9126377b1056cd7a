"""The pointer."""

import contextlib
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, Literal

from deskbrid import waiting
from deskbrid.actions.common import X, Y
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Keyboard, Monitors, Pointer
from deskbrid.control.events import EventHub
from deskbrid.control.gestures import Gestures
from deskbrid.keyboard import keysyms
from deskbrid.protocol import limits
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import BackendError, InvalidParams
from deskbrid.protocol.geometry import contains, describe
from deskbrid.protocol.parameters import COORDINATE_RANGE, Param
from deskbrid.protocol.records import Button, Point
from deskbrid.vision.screenshots import Screenshots

_LONGEST_MS = limits.HOLD_SECONDS * 1000
_NOTCHES = (-1000, 1000)
_DRAG_STEP_MS = 10
# Toolkits start a drag only after some motion, and drop only after some more.
_FEWEST_DRAG_STEPS = 4

ScreenshotId = Annotated[str, Param("Take the coordinates as pixels of this screenshot")]
Modifiers = Annotated[list[str], Param("Keys to hold meanwhile, such as ctrl+shift", "keys")]
ButtonName = Annotated[Button, Param("Which button")]


def _on_desktop(
    monitors: Monitors, shots: Screenshots, screenshot_id: str | None, x: int, y: int
) -> tuple[int, int]:
    """The desktop would stop the pointer at the edge, and the click would hit something else."""
    if screenshot_id:
        x, y = shots.view(screenshot_id).to_desktop(x, y)
    # If that monitor has just gone, `_go_to` finds the pointer stopped short.
    if any(contains(monitor, x, y) for monitor in monitors.last_known()):
        return x, y
    listed = monitors.monitors()
    if not any(contains(monitor, x, y) for monitor in listed):
        areas = "; ".join(describe(monitor) for monitor in listed if monitor["enabled"])
        raise InvalidParams(f"{x},{y} is on no monitor. They cover {areas}.")
    return x, y


def _go_to(pointer: Pointer, x: int, y: int) -> Point:
    if (reached := pointer.move(x, y)) != {"x": x, "y": y}:
        raise BackendError(
            f"The pointer stopped at {reached['x']},{reached['y']}, short of {x},{y}. "
            "An app is confining it."
        )
    return reached


@contextlib.contextmanager
def _holding(desktop: Desktop, gestures: Gestures, keys: list[int]) -> Iterator[None]:
    with contextlib.ExitStack() as held:
        for key in keys:
            if not gestures.is_held(key):
                set_key = partial(desktop.part(Keyboard).set_key, key)
                held.enter_context(gestures.pressing(key, set_key))
        yield


def _check_modifiers(modifiers: list[str] | None = None, **_: object) -> None:
    keysyms.of_combo(modifiers or [])


def _check_use(action: str, **given: Any) -> None:
    if action == "scroll" and not (given.get("dx") or given.get("dy")):
        raise InvalidParams("To scroll, give dy or dx: the notches to turn the wheel by.")
    place = given.keys() & {"x", "y"}
    if len(place) < 2 and (place or action == "move" or "screenshot_id" in given):
        raise InvalidParams("input.mouse needs both x and y here.")
    _check_modifiers(**given)


@action(
    "input.mouse",
    effect="change",
    example={"action": "click", "x": 640, "y": 360},
    check=_check_use,
)
def use_mouse(
    desktop: Desktop,
    pointer: Pointer,
    monitors: Monitors,
    gestures: Gestures,
    shots: Screenshots,
    hub: EventHub,
    /,
    *,
    action: Annotated[
        Literal["move", "click", "double_click", "down", "up", "scroll"], Param("What to do")
    ],
    x: Annotated[
        int | None, Param("Where, from the left", range=COORDINATE_RANGE, positional=True)
    ] = None,
    y: Annotated[
        int | None, Param("Where, from the top", range=COORDINATE_RANGE, positional=True)
    ] = None,
    button: ButtonName = "left",
    dx: Annotated[
        int,
        Param("Notches to the right, or left if negative", range=_NOTCHES, only_for=("scroll",)),
    ] = 0,
    dy: Annotated[
        int, Param("Notches down, or up if negative", range=_NOTCHES, only_for=("scroll",))
    ] = 0,
    hold_ms: Annotated[
        int, Param("How long the button stays down", range=(0, _LONGEST_MS), only_for=("click",))
    ] = 0,
    modifiers: Modifiers | None = None,
    screenshot_id: ScreenshotId | None = None,
) -> Point:
    """Move, click or scroll, at a point or where the pointer is.

    A point that is on no monitor is refused. A button pressed with down stays so until up, or
    for 30 seconds.
    """
    keys = keysyms.of_combo(modifiers or [])
    target = None if x is None or y is None else _on_desktop(monitors, shots, screenshot_id, x, y)
    set_button = partial(pointer.set_button, button)
    with gestures, _holding(desktop, gestures, keys):
        place = _go_to(pointer, *target) if target else pointer.position()
        if action == "scroll":
            pointer.scroll(dx, dy)
        elif action == "down":
            gestures.hold(button, set_button)
        elif action == "up":
            gestures.let_go(button, set_button)
        elif action != "move":
            for _ in range(1 if action == "click" else 2):
                with gestures.pressing(button, set_button):
                    waiting.pause(hold_ms / 1000)
    hub.publish("input.mouse", {"action": action, **place})
    return place


@action(
    "input.mouse.drag",
    effect="change",
    example={"from_x": 200, "from_y": 200, "to_x": 400, "to_y": 300},
    check=_check_modifiers,
)
def drag(
    desktop: Desktop,
    pointer: Pointer,
    monitors: Monitors,
    gestures: Gestures,
    shots: Screenshots,
    hub: EventHub,
    /,
    *,
    from_x: X,
    from_y: Y,
    to_x: X,
    to_y: Y,
    button: ButtonName = "left",
    duration_ms: Annotated[int, Param("How long the way takes", range=(0, _LONGEST_MS))] = 200,
    modifiers: Modifiers | None = None,
    screenshot_id: ScreenshotId | None = None,
) -> Point:
    """Press a button at one point, move in a straight line, and release it at another."""
    keys = keysyms.of_combo(modifiers or [])
    start = _on_desktop(monitors, shots, screenshot_id, from_x, from_y)
    end = _on_desktop(monitors, shots, screenshot_id, to_x, to_y)
    steps = max(_FEWEST_DRAG_STEPS, duration_ms // _DRAG_STEP_MS)
    with gestures, _holding(desktop, gestures, keys):
        _go_to(pointer, *start)
        with gestures.pressing(button, partial(pointer.set_button, button)):
            for step in range(1, steps + 1):
                x, y = (a + round((b - a) * step / steps) for a, b in zip(start, end, strict=True))
                place = pointer.move(x, y)
                waiting.pause(duration_ms / 1000 / steps)
    hub.publish("input.mouse", {"action": "drag", **place})
    return place


@action("input.mouse.position", effect="read")
def position(pointer: Pointer, /) -> Point:
    """Get the pointer's position."""
    return pointer.position()
