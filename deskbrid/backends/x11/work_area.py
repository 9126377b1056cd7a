"""The part of a monitor that panels leave free."""

import contextlib
from collections.abc import Iterable, Sequence

from Xlib.protocol import request as core

from deskbrid.backends.x11 import properties
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.transport import Refused
from deskbrid.protocol.geometry import edges, from_edges, overlap, rect
from deskbrid.protocol.records import Monitor, Rect

_STRUTS = ("_NET_WM_STRUT_PARTIAL", "_NET_WM_STRUT")


def work_area(x: Connection, windows: Iterable[int], monitor: Monitor) -> Rect:
    size = x.ask(core.GetGeometry, drawable=x.root)
    area = from_edges(*edges(monitor))
    desktop = properties.get(x, x.root, "_NET_CURRENT_DESKTOP").number or 0
    # _NET_WORKAREA is one rectangle for all monitors, so it is right only for a sole one.
    # Mutter, whose panels are not windows, lists a rectangle for each.
    is_sole = area == rect(0, 0, size.width, size.height)
    name = "_NET_WORKAREA" if is_sole else f"_GTK_WORKAREAS_D{desktop}"
    values = properties.get(x, x.root, name).numbers
    listed = [rect(*values[start : start + 4]) for start in range(0, len(values) - 3, 4)]
    if is_sole:
        listed = listed[desktop:]
    if stated := next(filter(None, (overlap(area, each) for each in listed)), None):
        return stated
    struts = [properties.Properties(x, window, _STRUTS) for window in windows]
    for strut in struts:
        strut.post()
    for strut in struts:
        with contextlib.suppress(Refused):
            strut.collect()
            if reserved := strut[_STRUTS[0]].numbers or strut[_STRUTS[1]].numbers:
                area = _without(area, reserved, size.width, size.height)
    return area


def _without(area: Rect, strut: Sequence[int], width: int, height: int) -> Rect:
    """Struts are measured from the edges of the whole screen, each along a stretch of its edge."""
    whole_edges = (0, 0, 0, 0, 0, height, 0, height, 0, width, 0, width)
    values = (*strut, *whole_edges[len(strut) :])
    left, top, right, bottom = edges(area)

    def meets(stretch: int, start: int, end: int) -> bool:
        return values[4 + 2 * stretch] < end and values[5 + 2 * stretch] >= start

    free = from_edges(
        max(left, values[0] * meets(0, top, bottom)),
        max(top, values[2] * meets(2, left, right)),
        min(right, width - values[1] * meets(1, top, bottom)),
        min(bottom, height - values[3] * meets(3, left, right)),
    )
    # A panel on an inner edge of another monitor reserves all of this one, in name only.
    return overlap(area, free) or area
