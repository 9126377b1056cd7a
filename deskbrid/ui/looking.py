"""Taking a snapshot."""

from typing import NamedTuple

from deskbrid import waiting
from deskbrid.control.matching import find_window, label
from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import Window
from deskbrid.ui import snapshot
from deskbrid.ui.memory import MEMORY
from deskbrid.ui.node import View
from deskbrid.ui.scene import Scene
from deskbrid.ui.snapshot import Entry


class Taken(NamedTuple):
    snapshot_id: str
    view: View
    entries: list[Entry]
    #: What the snapshot lacks, and why.
    notes: list[str]
    #: The lines of the earlier snapshot, if `entries` has only what changed since.
    before: dict[str, str] | None
    gone: list[str]

    def text(self) -> str:
        if self.before is None:
            lines = snapshot.as_text(self.entries)
        else:
            lines = snapshot.changes_as_text(self.before, self.entries, self.gone)
        notes = list(self.notes)
        if self.view.blocked_by is not None:
            notes.append(f"The dialog {quote(self.view.blocked_by)} keeps input from this window.")
        if self.view.reading:
            notes.append("Read by OCR, since the window has no accessibility tree.")
        return "\n".join([*(lines or ["(No change.)"]), *(f"({note})" for note in notes)])


def view_of(scene: Scene, window: Window) -> View:
    def tree() -> View | None:
        scene.refresh()
        return scene.tree(window)

    view = scene.tree(window) or waiting.wait_until(
        tree, waiting.briefly(waiting.remaining(scene.waking_until))
    )
    return view or scene.pixels(window)


def take(scene: Scene, window_id: str | None, max_nodes: int, since: str | None) -> Taken:
    earlier_id, before = MEMORY.snapshot(since) if since else ("", None)
    scene.refresh()
    window = find_window(scene.windows_port, window_id or "focused")
    view = view_of(scene, window)
    if not (view.app or view.reading):
        raise NotSupported(f"{label(window)} cannot be read. {view.problem}")
    entries, left_out = snapshot.entries_of(view, max_nodes)
    notes = [view.problem] if view.problem else []
    if left_out:
        notes.append(f"{left_out} more elements. Raise max_nodes, or use ui.find.")
    snapshot_id = MEMORY.keep_snapshot(window["id"], {entry.ref: entry.line for entry in entries})
    if before is None or earlier_id != window["id"] or view.is_silent:
        return Taken(snapshot_id, view, entries, notes, None, list(before or ()))
    entries, gone = snapshot.changes(before, entries)
    return Taken(snapshot_id, view, entries, notes, before, gone)
