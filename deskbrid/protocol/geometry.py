"""Arithmetic on rectangles."""

from collections.abc import Iterable

from deskbrid.protocol.records import Monitor, Point, Rect


def rect(x: int, y: int, width: int, height: int) -> Rect:
    return {"x": x, "y": y, "width": width, "height": height}


def from_edges(left: int, top: int, right: int, bottom: int) -> Rect:
    return rect(left, top, right - left, bottom - top)


def edges(area: Rect) -> tuple[int, int, int, int]:
    return area["x"], area["y"], area["x"] + area["width"], area["y"] + area["height"]


def contains(area: Rect, x: int, y: int) -> bool:
    return 0 <= x - area["x"] < area["width"] and 0 <= y - area["y"] < area["height"]


def overlap(first: Rect, second: Rect) -> Rect | None:
    a, b = edges(first), edges(second)
    shared = from_edges(max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3]))
    return shared if shared["width"] > 0 and shared["height"] > 0 else None


def bounds(areas: Iterable[Rect]) -> Rect:
    lefts, tops, rights, bottoms = zip(*map(edges, areas), strict=True)
    return from_edges(min(lefts), min(tops), max(rights), max(bottoms))


def monitor_showing(area: Rect, monitors: Iterable[Monitor]) -> str | None:
    """The name of the monitor that shows most of the area."""
    shares = {
        monitor["name"]: shared["width"] * shared["height"]
        for monitor in monitors
        if (shared := overlap(area, monitor))
    }
    return max(shares, key=shares.__getitem__, default=None)


def edge_to_edge(neighbour: Rect, old: Rect, new: Rect) -> Point:
    """Where a neighbour goes when a monitor changes size: those right of it or below it follow."""
    (*_, right, bottom), (*_, new_right, new_bottom) = edges(old), edges(new)
    x, y = neighbour["x"], neighbour["y"]
    return {
        "x": x + (new_right - right) * (x >= right),
        "y": y + (new_bottom - bottom) * (y >= bottom),
    }


def describe(area: Rect) -> str:
    return f"{area['width']}x{area['height']} at {area['x']},{area['y']}"


def plain_monitor(number: int, name: str, area: Rect) -> Monitor:
    """A monitor of which only the area is known."""
    return {
        "id": number,
        "name": name,
        "x": area["x"],
        "y": area["y"],
        "width": area["width"],
        "height": area["height"],
        "scale": 1.0,
        "rotation": "normal",
        "refresh_rate": 0.0,
        "primary": False,
        "enabled": True,
        "modes": [],
    }
