"""Conditions on what the screen shows. No desktop has an event for these."""

import contextlib
from collections.abc import Iterator
from time import monotonic
from typing import TYPE_CHECKING, Annotated

from deskbrid.actions.common import MonitorName, Region, WindowId
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Capture
from deskbrid.control.targets import check_target, find_target
from deskbrid.protocol.action import condition
from deskbrid.protocol.errors import NotFound
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.records import Rect
from deskbrid.running.waits import Attempts, after
from deskbrid.vision.reading import ScreenReader

if TYPE_CHECKING:
    from deskbrid.vision.stills import Still

_LOOK_SECONDS = 0.05


def _stills(
    desktop: Desktop, monitor: str | None, region: Rect | None, window_id: str | None
) -> "Iterator[Still]":
    from deskbrid.vision.stills import take_still

    while True:
        target = find_target(desktop, monitor, region, window_id)
        # A change of title must not lose the window.
        window_id = target.window["id"] if target.window else None
        yield take_still(desktop.part(Capture), target.region)


@condition("text_visible", acts_as="screenshot.ocr", check=check_target, modules=("PIL",))
def text_visible(
    desktop: Desktop,
    capture: Capture,
    reader: ScreenReader,
    /,
    *,
    text: Annotated[str, Param("The text, in any case and spacing")],
    monitor: MonitorName | None = None,
    region: Region | None = None,
    window_id: WindowId | None = None,
    language: Annotated[str, Param("As for screenshot.ocr")] = "eng",
) -> Attempts:
    """OCR finds the text, also in a window that has yet to open. The value is its Rect and text."""
    from deskbrid.vision.text import find_text

    reader.check_language(language)
    while True:
        with contextlib.suppress(*(NotFound,) * bool(window_id)):
            shown = find_target(desktop, monitor, region, window_id).region
            if found := find_text(reader.read(capture, shown, language=language), text):
                best = max(found, key=lambda match: (match.exact, match.whole_words))
                return {**best.box, "text": best.text}
        yield after(2 * _LOOK_SECONDS)


@condition("screenshot_stable", acts_as="screenshot", check=check_target, modules=("PIL",))
def screenshot_stable(
    desktop: Desktop,
    _: Capture,
    /,
    *,
    stable_ms: Annotated[int, Param("For how long", range=(1, 86400000))] = 300,
    monitor: MonitorName | None = None,
    region: Region | None = None,
    window_id: WindowId | None = None,
) -> Attempts:
    """No pixel has changed for a while. The value is the Rect that was watched."""
    stills = _stills(desktop, monitor, region, window_id)
    last, since = next(stills), monotonic()
    while True:
        yield after(min(_LOOK_SECONDS, stable_ms / 1000))
        looked = monotonic()
        if (still := next(stills)).differs_from(last):
            last, since = still, monotonic()
        elif looked - since >= stable_ms / 1000:
            return still.region


@condition("screenshot_changed", acts_as="screenshot", check=check_target, modules=("PIL",))
def screenshot_changed(
    desktop: Desktop,
    _: Capture,
    /,
    *,
    monitor: MonitorName | None = None,
    region: Region | None = None,
    window_id: WindowId | None = None,
) -> Attempts:
    """A pixel differs from when the wait began. The value is the Rect that was watched."""
    stills = _stills(desktop, monitor, region, window_id)
    first = next(stills)
    while True:
        yield after(_LOOK_SECONDS)
        if (still := next(stills)).differs_from(first):
            return still.region
