"""Taking a snapshot."""

from time import monotonic
from typing import NamedTuple

from deskbrid import waiting
from deskbrid.control.matching import find_window, label
from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import Window
from deskbrid.ui import snapshot
from deskbrid.ui.memory import MEMORY
from deskbrid.ui.node import View
from deskbrid.ui.scene import PATIENCE, Scene
from deskbrid.ui.snapshot import Entry

_PAGE_SECONDS = 2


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


def _lacks_page(view: View) -> bool:
    """Chromium starts on a page's tree only when it is first asked."""
    app = view.app
    if not app or app.toolkit != "Chromium" or monotonic() - app.first_asked_at > _PAGE_SECONDS:
        return False
    return not any(node.role == "document" and node.children for node in view.root.walk())


def view_of(scene: Scene, window: Window) -> View:
    def read() -> View | None:
        view = scene.tree(window)
        if not ((not view or _lacks_page(view)) and scene.is_tree_due(window)):
            return view or scene.pixels(window)
        waiting.checkpoint()
        scene.refresh()
        return None

    return waiting.wait_until(read, waiting.deadline(PATIENCE)) or scene.pixels(window)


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
        return Taken(snapshot_id, view, entries, notes, None, [])
    changed = [entry for entry in entries if before.get(entry.ref) != entry.line]
    return Taken(snapshot_id, view, changed, notes, before, snapshot.gone_from(view, before))
