"""Windows through wlr-foreign-toplevel-management, which tells neither places nor pids."""

from collections.abc import Sequence
from functools import partial

from deskbrid.backends.desktop import Observer
from deskbrid.backends.ports import Windows, WindowStates, new_window_id
from deskbrid.backends.wayland.connection import Proxy
from deskbrid.backends.wayland.outputs import WaylandMonitors
from deskbrid.backends.wayland.seat import Focus
from deskbrid.protocol.errors import NotFound
from deskbrid.protocol.geometry import rect
from deskbrid.protocol.records import Window

_MAXIMIZED, _MINIMIZED, _ACTIVATED, _FULLSCREEN = range(4)


class ForeignToplevels(Windows, WindowStates):
    mechanism = "wlr-foreign-toplevel"
    degraded = "The compositor tells neither geometry, which reads as zero, nor pid or workspace."

    def __init__(self, monitors: WaylandMonitors, seat: Proxy, observer: Observer) -> None:
        self._monitors, self._wayland = monitors, monitors.wayland
        self._seat, self._observer = seat, observer
        #: Least recently used first.
        self._records: dict[Proxy, Window] = {}
        self._wayland.bind("zwlr_foreign_toplevel_manager_v1", 2).on(toplevel=self._on_toplevel)

    def windows(self) -> Sequence[Window]:
        with self._wayland:
            self._wayland.catch_up()
            return list(reversed(self._records.values()))

    def focused_app(self, known: Focus) -> Focus:
        window = next((each for each in self.windows() if each["is_focused"]), None)
        return known._replace(app_id=window["app_id"], window=window["id"]) if window else known

    def focus(self, window: Window) -> None:
        self._ask(window, ("unset_minimized",), ("activate", self._seat))

    def close(self, window: Window) -> None:
        self._ask(window, ("close",))

    def minimize(self, window: Window) -> None:
        self._ask(window, ("set_minimized",))

    def maximize(self, window: Window) -> None:
        self._ask(window, ("set_maximized",))

    def fullscreen(self, window: Window) -> None:
        self._ask(window, ("set_fullscreen", None))

    def restore(self, window: Window) -> None:
        self._ask(window, ("unset_minimized",), ("unset_fullscreen",), ("unset_maximized",))

    def _ask(self, window: Window, *requests: tuple[str] | tuple[str, Proxy | None]) -> None:
        with self._wayland:
            handle = next(
                (h for h, each in self._records.items() if each["id"] == window["id"]), None
            )
            if handle is None:
                raise NotFound(f"The window {window['id']} has closed.")
            for request in requests:
                handle.send(*request)
            self._wayland.catch_up()

    def _on_toplevel(self, handle: Proxy) -> None:
        outputs: set[Proxy] = set()
        handle.on(
            output_enter=outputs.add,
            output_leave=outputs.discard,
            done=partial(self._on_done, handle, new_window_id(), outputs),
            closed=partial(self._on_closed, handle),
        )

    def _on_done(self, handle: Proxy, window_id: str, outputs: set[Proxy]) -> None:
        states = memoryview(handle.value("state", b"")).cast("I").tolist()
        is_focused = _ACTIVATED in states and _MINIMIZED not in states
        output = next((each for each in self._monitors.outputs if each.proxy in outputs), None)
        if is_focused:
            self._records.pop(handle, None)
        self._records[handle] = {
            "id": window_id,
            "title": handle.value("title", ""),
            "app_id": handle.value("app_id", ""),
            "pid": None,
            "workspace_id": None,
            "monitor": output.name if output else None,
            "geometry": output.area if output and _FULLSCREEN in states else rect(0, 0, 0, 0),
            "is_focused": is_focused,
            "is_minimized": _MINIMIZED in states,
            "is_maximized": _MAXIMIZED in states,
            "is_fullscreen": _FULLSCREEN in states,
            "native_id": "",
        }
        self._report()

    def _on_closed(self, handle: Proxy) -> None:
        self._records.pop(handle, None)
        handle.send("destroy")
        self._report()

    def _report(self) -> None:
        windows = list(reversed(self._records.values()))
        self._wayland.announce(partial(self._observer.windows_are, windows))
