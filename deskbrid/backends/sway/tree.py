"""Sway's tree of containers, read as windows."""

import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from deskbrid import waiting
from deskbrid.backends import i3ipc
from deskbrid.backends.follower import WindowIds
from deskbrid.protocol.errors import NotFound
from deskbrid.protocol.geometry import rect
from deskbrid.protocol.records import Window

_SCRATCHPAD = "__i3_scratch"
_DEFAULT_SEAT = "seat0"


class Leaf(NamedTuple):
    node: Any
    window: Window
    #: 0 if tiled, and higher for each floating container nearer the top.
    layer: int


class Tree:
    def __init__(self, ipc: i3ipc.Ipc) -> None:
        self._ipc = ipc
        self._lock = threading.Lock()
        self._ids = WindowIds()
        # Sway's commands compare digits, so that its `number 1` is not the workspace 01.
        self.workspace_ids = i3ipc.WorkspaceIds(allows_leading_zeros=False)
        self._text, self._asked_at = "", 0.0
        #: By Sway's own ids, as of the last call of `windows`.
        self.leaves: dict[int, Leaf] = {}
        self._containers: set[int] = set()
        self._windows: list[Window] = []

    def windows(self) -> Sequence[Window]:
        arrived_at = time.monotonic()
        # Under one lock, so that an older tree can never replace a newer one.
        with waiting.holding(self._lock, waiting.deadline(at_least=0.2), i3ipc.stalled):
            # Callers that have queued up share the next tree, which is slow for Sway to write.
            if self._asked_at <= arrived_at:
                asked_at = time.monotonic()
                if (text := self._ipc.ask_for_text(i3ipc.GET_TREE)) != self._text:
                    self._read(i3ipc.parse(text))
                self._text, self._asked_at = text, asked_at
            return self._windows

    def leaf(self, window: Window) -> Leaf:
        if leaf := self.leaves.get(int(window["native_id"])):
            return leaf
        raise NotFound(f"The window {window['id']} has closed.")

    def focused(self) -> Leaf | None:
        """The seat tells which it is now, for far less than the tree does."""
        seats = self._ipc.ask(i3ipc.GET_SEATS)
        wanted = next((seat["focus"] for seat in seats if seat["name"] == _DEFAULT_SEAT), 0)
        if wanted and wanted not in self._containers:
            self.windows()
        return self.leaves.get(wanted)

    def _read(self, tree: Any) -> None:
        names = [space["name"] for output in tree["nodes"] for space in output["nodes"]]
        found = []
        for output in _by_focus(tree):
            for space in _by_focus(output):
                home: tuple[int | None, str | None] = None, None
                if space["name"] != _SCRATCHPAD:
                    home = self.workspace_ids.of(space["name"], names), output["name"]
                found += [(*each, home) for each in _views_in(space)]
        ids = self._ids.renew(node["id"] for node, *_ in found)
        self.leaves = {
            node["id"]: Leaf(node, _describe(ids[node["id"]], node, title_bar, *home), layer)
            for node, title_bar, layer, home in found
        }
        self._containers = {node["id"] for node in i3ipc.descendants(tree)}
        # The tree orders the focus only within each container.
        recency = {window["id"]: index for index, window in enumerate(self._windows)}
        self._windows = sorted(
            (leaf.window for leaf in self.leaves.values()),
            key=lambda window: (not window["is_focused"], recency.get(window["id"], -1)),
        )


def _describe(
    window_id: str, node: Any, title_bar: int, workspace_id: int | None, monitor: str | None
) -> Window:
    box = node["rect"]
    return {
        "id": window_id,
        "title": node["name"] or "",
        "app_id": node["app_id"] or node.get("window_properties", {}).get("class") or "",
        "pid": node["pid"] or None,
        "workspace_id": workspace_id,
        "monitor": monitor,
        "geometry": rect(box["x"], box["y"] - title_bar, box["width"], box["height"] + title_bar),
        "is_focused": node["focused"],
        "is_minimized": workspace_id is None,
        "is_maximized": False,
        "is_fullscreen": bool(node["fullscreen_mode"]),
        "native_id": str(node["id"]),
    }


def _by_focus(node: Any) -> list[Any]:
    order = {child: index for index, child in enumerate(node.get("focus", ()))}
    children = (*node["nodes"], *node["floating_nodes"])
    return sorted(children, key=lambda child: order.get(child["id"], len(order)))


def _views_in(parent: Any, layer: int = 0) -> Iterator[tuple[Any, int, int]]:
    """Each with its layer, after the height of the title bar that lies just above its rect."""
    floating = {node["id"]: height for height, node in enumerate(parent["floating_nodes"], 1)}
    for node in _by_focus(parent):
        own_layer, title_bar = floating.get(node["id"], layer), node["deco_rect"]["height"]
        if "pid" not in node:
            yield from _views_in(node, own_layer)
            continue
        if node["id"] not in floating and parent["layout"] in ("tabbed", "stacked"):
            title_bar = 0  # It is in the parent's bar.
        elif parent["layout"] == "stacked":
            # Sway takes off a title bar for each floating window, as if they were the stack.
            excess = title_bar * (len(floating) - 1)
            node["rect"]["y"] -= excess
            node["rect"]["height"] += excess
        yield node, title_bar, own_layer
