"""Ports that show and reach only the apps of a profile."""

import contextlib
import math
import re
from collections.abc import Callable, Iterator, Sequence

from deskbrid.backends import ports
from deskbrid.backends.desktop import Desktop
from deskbrid.control.gestures import Gestures
from deskbrid.keyboard import keysyms
from deskbrid.policy.rights import Rights
from deskbrid.protocol.geometry import contains, edges, overlap
from deskbrid.protocol.records import Button, Point, Rect, Window

_SAFE_MODIFIERS = ("Shift_L", "Shift_R", "Control_L", "Control_R")
_DESKTOPS_OWN = re.compile(r"(Super|Hyper|Meta)_[LR]|XF86.*|Print|Sys_Req|Terminate_Server")
_APPS_WITH_ALT = re.compile(r"[^\W_]|Return|Left|Right|Up|Down|Home|End|BackSpace|Shift_[LR]")


class _Scene:
    """Where the profile's apps show. The desktop does not say which window is on top, so a
    covered window gives up every part that another app's window shares."""

    def __init__(self, desktop: Desktop, rights: Rights) -> None:
        visibility = desktop.part(ports.Visibility)
        shown = [w for w in desktop.part(ports.Windows).windows() if visibility.is_showing(w)]
        others = [w["geometry"] for w in shown if not rights.sees(w["app_id"])]
        placement, monitors = desktop.part(ports.WindowPlacement), desktop.part(ports.Monitors)
        # Panels are no windows, and can lie over one.
        free = [placement.work_area(each) for each in monitors.monitors() if each["enabled"]]
        #: Areas, each with the holes in it.
        self.areas: list[tuple[Rect, list[Rect]]] = []
        for window in shown:
            if rights.sees(window["app_id"]):
                frame, holes = window["geometry"], others if visibility.is_covered(window) else []
                parts = [frame] if window["is_fullscreen"] else [overlap(frame, a) for a in free]
                self.areas += [(part, holes) for part in parts if part]

    def holds(self, x: int, y: int) -> bool:
        return any(
            contains(area, x, y) and not any(contains(hole, x, y) for hole in holes)
            for area, holes in self.areas
        )


class _Windows(ports.Windows):
    def __init__(self, desktop: Desktop, rights: Rights) -> None:
        self._real, self._rights = desktop.part(ports.Windows), rights

    def windows(self) -> Sequence[Window]:
        return [window for window in self._real.windows() if self._rights.sees(window["app_id"])]

    def focus(self, window: Window) -> None:
        self._real.focus(window)

    def close(self, window: Window) -> None:
        self._real.close(window)


class _Keyboard(ports.Keyboard):
    def __init__(self, desktop: Desktop, rights: Rights, gestures: Gestures) -> None:
        self._real, self._rights = desktop.part(ports.Keyboard), rights
        self._windows, self._gestures = _Windows(desktop, rights), gestures

    @contextlib.contextmanager
    def aimed_at(self, window: Window | None, *, is_strict: bool) -> Iterator[None]:
        with self._real.aimed_at(window or self._focused(), is_strict=is_strict):
            yield

    def check_text(self, text: str) -> None:
        self._real.check_text(text)

    def must_paste(self, text: str) -> bool:
        return self._real.must_paste(text)

    def holds_aside(self) -> contextlib.AbstractContextManager[None]:
        return self._real.holds_aside()

    def gives_receipts(self) -> bool:
        return self._real.gives_receipts()

    def wait_until_read(self, deadline: float) -> bool:
        return self._real.wait_until_read(deadline)

    def type(self, text: str) -> None:
        self._focused()
        self._real.type(text)

    def tap(self, keys: Sequence[int]) -> None:
        held = (key for key in self._gestures.held() if isinstance(key, int))
        names = {keysyms.name_of(key) for key in (*held, *keys)}
        alts = names & {"Alt_L", "Alt_R"}
        if any(map(_DESKTOPS_OWN.fullmatch, names)) or (
            alts and not all(map(_APPS_WITH_ALT.fullmatch, names - alts))
        ):
            raise self._rights.out_of_bounds("the desktop may take these keys for a shortcut")
        self._focused()
        self._real.tap(keys)

    def set_key(self, keysym: int, pressed: bool) -> None:
        if pressed and keysyms.name_of(keysym) not in _SAFE_MODIFIERS:
            raise self._rights.out_of_bounds("a key that stays down could reach another")
        self._real.set_key(keysym, pressed)

    def _focused(self) -> Window:
        if window := next((w for w in self._windows.windows() if w["is_focused"]), None):
            return window
        raise self._rights.out_of_bounds("none of them has the focus")


class _Pointer(ports.Pointer):
    def __init__(self, desktop: Desktop, rights: Rights) -> None:
        self._real, self._desktop, self._rights = desktop.part(ports.Pointer), desktop, rights

    def position(self) -> Point:
        return self._real.position()

    def move(self, x: int, y: int) -> Point:
        self._check(x, y)
        return self._real.move(x, y)

    def set_button(self, button: Button, pressed: bool) -> None:
        if pressed:
            self._check(**self.position())
        self._real.set_button(button, pressed)

    def scroll(self, dx: int, dy: int) -> None:
        self._check(**self.position())
        self._real.scroll(dx, dy)

    def _check(self, x: int, y: int) -> None:
        if not _Scene(self._desktop, self._rights).holds(x, y):
            raise self._rights.out_of_bounds(f"none of them is sure to be on top at {x},{y}")


class _Capture(ports.Capture):
    def __init__(self, desktop: Desktop, rights: Rights) -> None:
        self._real, self._desktop, self._rights = desktop.part(ports.Capture), desktop, rights

    @contextlib.contextmanager
    def capture(self, region: Rect) -> Iterator[ports.Frame]:
        """All else is black. A window may move or open meanwhile, so both scenes must agree."""
        from deskbrid.vision.images import to_image

        before = _Scene(self._desktop, self._rights)
        with self._real.capture(region) as frame:
            image = to_image(frame)
        scale = image.width / region["width"]

        def box(area: Rect, outward: bool) -> tuple[int, int, int, int]:
            near, far = (math.floor, math.ceil) if outward else (math.ceil, math.floor)
            origin = (region["x"], region["y"]) * 2
            left, top, right, bottom = (
                (edge - start) * scale for edge, start in zip(edges(area), origin, strict=True)
            )
            return near(left), near(top), far(right), far(bottom)

        for scene in (before, _Scene(self._desktop, self._rights)):
            source, image = image, image.copy()
            image.paste(0, (0, 0, *image.size))
            for area, holes in scene.areas:
                if shown := overlap(area, region):
                    image.paste(source.crop(kept := box(shown, False)), kept)
                    for hole in filter(None, (overlap(shown, hole) for hole in holes)):
                        image.paste(0, box(hole, True))
        yield ports.Frame(*image.size, image.width * 3, "RGB", memoryview(image.tobytes()))


_CONFINED: dict[type, Callable[..., ports.Port]] = {
    ports.Windows: _Windows,
    ports.Keyboard: _Keyboard,
    ports.Pointer: _Pointer,
    ports.Capture: _Capture,
}


def confine(port: type, desktop: Desktop, rights: Rights, gestures: Gestures) -> ports.Port:
    """The other ports act only on a window that the caller has, or on none."""
    if port is ports.Keyboard:
        return _Keyboard(desktop, rights, gestures)
    return _CONFINED[port](desktop, rights) if port in _CONFINED else desktop.part(port)
