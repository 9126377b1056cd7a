"""What is known of one window that the window manager manages."""

from typing import Any

from Xlib import X
from Xlib.protocol import request as core

from deskbrid.backends.ports import new_window_id
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.properties import Properties, owner_pid
from deskbrid.protocol.geometry import edges, from_edges, rect
from deskbrid.protocol.records import Rect

ALL_DESKTOPS = 0xFFFFFFFF
_PROPERTIES = (
    "WM_NAME",
    "WM_CLASS",
    "WM_STATE",
    "_NET_WM_NAME",
    "_NET_WM_PID",
    "_NET_WM_STATE",
    "_NET_WM_DESKTOP",
    "_NET_WM_WINDOW_TYPE",
    "_NET_FRAME_EXTENTS",
    "_GTK_FRAME_EXTENTS",
)


def area_of(geometry: Any) -> Rect:
    """A GetGeometry reply as a rectangle that includes the border."""
    border = 2 * geometry.border_width
    return rect(geometry.x, geometry.y, geometry.width + border, geometry.height + border)


class ManagedWindow:
    def __init__(self, x: Connection, xid: int) -> None:
        self._x = x
        self.xid = xid
        self.id = new_window_id()
        x.select_events(xid, X.PropertyChangeMask | X.StructureNotifyMask)
        self.properties = Properties(x, xid, _PROPERTIES)
        self._pid = owner_pid(x, xid)
        #: The ancestor just below the root: the manager's frame, or the window itself.
        self.frame = self._find_frame()
        self.reparented = False
        #: The frame is too small for the window, as it is while a manager animates it.
        self.in_motion = False
        self.client_area: Rect = rect(0, 0, 0, 0)
        self._frame_area = self.client_area
        self._posted: tuple[Any, ...] = ()

    def _find_frame(self) -> int:
        window = self.xid
        while (parent := self._x.ask(core.QueryTree, window=window).parent) not in (
            0,
            self._x.root,
        ):
            window = parent
        return window

    def post_refresh(self) -> None:
        x = self._x
        if self.reparented:
            self.frame, self.reparented = self._find_frame(), False
        self.properties.post()
        self._posted = (
            x.post(core.TranslateCoords, src_wid=self.xid, dst_wid=x.root, src_x=0, src_y=0),
            x.post(core.GetGeometry, drawable=self.xid),
            x.post(core.GetGeometry, drawable=self.frame),
        )

    def collect_refresh(self) -> None:
        """Raises Refused if the window has gone."""
        self.properties.collect()
        origin, size, frame = map(self._x.wait, self._posted)
        self._posted = ()
        self.in_motion = frame.height < size.height and not self.is_in("SHADED")
        if not self.in_motion or not self.client_area["width"]:
            self.client_area = rect(origin.x, origin.y, size.width, size.height)
            self._frame_area = area_of(frame)

    def is_in(self, state: str) -> bool:
        return self.properties.has("_NET_WM_STATE", f"_NET_WM_STATE_{state}")

    @property
    def is_furniture(self) -> bool:
        """A panel, or the wallpaper and its icons."""
        return any(
            self.properties.has("_NET_WM_WINDOW_TYPE", f"_NET_WM_WINDOW_TYPE_{kind}")
            for kind in ("DOCK", "DESKTOP")
        )

    @property
    def title(self) -> str:
        return self.properties.text("_NET_WM_NAME") or self.properties.text("WM_NAME")

    @property
    def app_id(self) -> str:
        return self.properties.text("WM_CLASS").rpartition("\0")[2]

    @property
    def pid(self) -> int | None:
        return self._pid or self.properties.number("_NET_WM_PID")

    def visible_frame(self, *, manager_sets_extents: bool) -> Rect:
        area, borders = self._frame_area, self._extents("_NET_FRAME_EXTENTS")
        # The frame window can be larger than what shows: some managers hide grab borders in it.
        if borders and manager_sets_extents and not self.is_in("SHADED"):
            area = _grow(self.client_area, borders)
        return _grow(area, [-side for side in self.shadow])

    @property
    def content_area(self) -> Rect:
        return _grow(self.client_area, [-side for side in self.shadow])

    @property
    def shadow(self) -> list[int]:
        """The left, right, top and bottom margins of an app that draws its own frame."""
        return self._extents("_GTK_FRAME_EXTENTS") or [0, 0, 0, 0]

    def _extents(self, name: str) -> list[int] | None:
        extents = self.properties.numbers(name)
        return list(extents) if len(extents) == 4 else None


def _grow(area: Rect, by: list[int]) -> Rect:
    left, top, right, bottom = edges(area)
    return from_edges(left - by[0], top - by[2], right + by[1], bottom + by[3])
