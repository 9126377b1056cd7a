"""What is known of one window that the window manager manages."""

from collections.abc import Iterator

from Xlib import X, Xutil
from Xlib.protocol import request as core

from deskbrid.backends.ports import new_window_id
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.messages import Message
from deskbrid.backends.x11.properties import Properties, pid_in, post_owner
from deskbrid.protocol.geometry import edges, from_edges, rect
from deskbrid.protocol.records import Rect, Window

ALL_DESKTOPS = 0xFFFFFFFF
_PROPERTIES = (
    "WM_NAME",
    "WM_CLASS",
    "WM_STATE",
    "WM_NORMAL_HINTS",
    "_NET_WM_NAME",
    "_NET_WM_PID",
    "_NET_WM_STATE",
    "_NET_WM_DESKTOP",
    "_NET_WM_WINDOW_TYPE",
    "_NET_FRAME_EXTENTS",
    "_GTK_FRAME_EXTENTS",
)
# A change of these can move a window inside its frame.
_SHAPING = ("_NET_WM_STATE", "_NET_FRAME_EXTENTS")


def xid_of(window: Window) -> int:
    return int(window["native_id"], 16)


def area_of(geometry: Message) -> Rect:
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
        self._owner = post_owner(x, xid)
        self._pid: int | None = None
        #: The ancestor just below the root: the manager's frame, or the window itself.
        self.frame = xid
        self.was_reparented = self.has_moved = True
        #: The frame is too small for the window, as it is while a manager animates it.
        self.in_motion = False
        self.client_area: Rect = rect(0, 0, 0, 0)
        self._frame_area = self.client_area
        #: None for furniture.
        self.record: Window | None = None

    def refresh(self) -> Iterator[None]:
        """Fetch what is stale. Raises Refused if the window has gone.

        It yields before each wait, so that many windows can share their round trips.
        """
        x = self._x
        if self.was_reparented:
            parent = self.xid
            while parent not in (X.NONE, x.root):
                self.frame, tree = parent, x.post(core.QueryTree, window=parent)
                yield
                parent = x.wait(tree).parent
            self.was_reparented, self.has_moved = False, True
        self.has_moved |= not self.properties.stale.isdisjoint(map(x.atom, _SHAPING))
        self.properties.post()
        places = self._post_places() if self.has_moved else ()
        yield
        self.properties.collect()
        if self._owner:
            self._pid, self._owner = pid_in(x, self._owner), None
        if places:
            origin, size, frame = map(x.wait, places)
            self.in_motion = frame.height < size.height and not self.is_in("SHADED")
            if not self.in_motion or not self.client_area["width"]:
                self.client_area = rect(origin.x, origin.y, size.width, size.height)
                self._frame_area = area_of(frame)
            self.has_moved = False

    def _post_places(self) -> tuple[Message, ...]:
        x = self._x
        return (
            x.post(core.TranslateCoords, src_wid=self.xid, dst_wid=x.root, src_x=0, src_y=0),
            x.post(core.GetGeometry, drawable=self.xid),
            x.post(core.GetGeometry, drawable=self.frame),
        )

    def is_in(self, state: str) -> bool:
        return self.properties["_NET_WM_STATE"].has(f"_NET_WM_STATE_{state}")

    @property
    def is_furniture(self) -> bool:
        """A panel, or the wallpaper and its icons."""
        kinds = self.properties["_NET_WM_WINDOW_TYPE"]
        return kinds.has("_NET_WM_WINDOW_TYPE_DOCK") or kinds.has("_NET_WM_WINDOW_TYPE_DESKTOP")

    @property
    def title(self) -> str:
        return self.properties["_NET_WM_NAME"].text or self.properties["WM_NAME"].text

    @property
    def app_id(self) -> str:
        return self.properties["WM_CLASS"].text.rpartition("\0")[2]

    @property
    def pid(self) -> int | None:
        return self._pid or self.properties["_NET_WM_PID"].number

    @property
    def size_step(self) -> int:
        hints = self.properties["WM_NORMAL_HINTS"].numbers
        return max(hints[9:11], default=0) if hints and hints[0] & Xutil.PResizeInc else 0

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
        extents = self.properties[name].numbers
        return list(extents) if len(extents) == 4 else None


def _grow(area: Rect, by: list[int]) -> Rect:
    left, top, right, bottom = edges(area)
    return from_edges(left - by[0], top - by[2], right + by[1], bottom + by[3])
