"""An element as it was read, and the window that it was read from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.geometry import overlap
from deskbrid.protocol.records import Rect, Window
from deskbrid.ui import roles
from deskbrid.ui.bus import atspi

if TYPE_CHECKING:
    from deskbrid.ui.bus.apps import App
    from deskbrid.ui.bus.pipeline import Query
    from deskbrid.vision.text import Reading

#: The least and the most.
Span = tuple[int, int]

_STATE_WORDS = {
    "focused": atspi.FOCUSED,
    "checked": atspi.CHECKED,
    "mixed": atspi.INDETERMINATE,
    "pressed": atspi.PRESSED,
    "selected": atspi.SELECTED,
    "expanded": atspi.EXPANDED,
    "required": atspi.REQUIRED,
    "invalid": atspi.INVALID,
    "modal": atspi.MODAL,
}


@dataclass(slots=True, eq=False)
class Node:
    #: Its D-Bus path; or, for text that OCR found, something as lasting.
    path: str
    bits: int
    role: str = "label"
    role_number: int = 0
    name: str = ""
    #: The app's own name for a field that goes by its label.
    alias: str = ""
    value: str | None = None
    #: In the app's coordinates while the tree is read, and the desktop's afterwards.
    bounds: Rect | None = None
    #: What the app's own extents are off by, as a mapping.
    shift: tuple[float, float, float] = (1, 0, 0)
    #: How far its children may be from their bounds, in the app's pixels along x and y.
    play: tuple[Span, Span] = ((0, 0), (0, 0))
    #: As the app has it, which pruning does not change.
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)
    #: How many of its children were not read.
    unread: int = 0
    #: The paths of the labels that the app has tied to it.
    labelled_by: tuple[str, ...] = ()
    #: It is a label, and some field goes by it.
    names_a_field: bool = False
    #: What its ref stands for, where its path does not last.
    lasting_path: str = ""
    #: How to ask for its extents, if it is only a run of the text at its path.
    run_extents: "Query | None" = None
    is_sheet: bool = False
    #: `value` has only the start of its text.
    is_abridged: bool = False
    is_labelled: bool = False
    is_password: bool = False
    is_offscreen: bool = False
    in_document: bool = False
    #: The document is a web page.
    in_page: bool = False
    in_scroller: bool = False

    @property
    def key(self) -> str:
        return self.lasting_path or self.path

    @property
    def is_in_sheet(self) -> bool:
        return bool(self.parent and self.parent.is_sheet)

    @property
    def is_enabled(self) -> bool:
        # Chromium does not call a read-only field enabled.
        is_read_only = (
            self.role == "textbox"
            and self.bits & atspi.READ_ONLY
            and self.bits & atspi.FOCUSABLE
            and self.in_document
        )
        return bool(self.bits & (atspi.ENABLED | atspi.SENSITIVE) or is_read_only)

    @property
    def is_editable(self) -> bool:
        return self.bits & (atspi.EDITABLE | atspi.READ_ONLY) == atspi.EDITABLE

    @property
    def is_scroller(self) -> bool:
        return self.role_number == roles.SCROLL_PANE or self.role == "document"

    @property
    def is_popup(self) -> bool:
        """What is in it may reach out of its window."""
        return self.role in ("menu", "combobox") or self.role_number == roles.POPUP

    @property
    def is_in_popup(self) -> bool:
        return self.role != "textbox" and any(above.is_popup for above in self.ancestors())

    @property
    def entry(self) -> "Node":
        """The textbox inside a combobox, or else the element itself."""
        inside = self.children if self.role == "combobox" else ()
        return next((child for child in inside if child.role == "textbox"), self)

    def ancestors(self) -> Iterator["Node"]:
        above = self.parent
        while above:
            yield above
            above = above.parent

    def states(self) -> list[str]:
        words = [word for word, bit in _STATE_WORDS.items() if self.bits & bit]
        is_text = self.role in ("textbox", "spinbutton")
        others = {
            "disabled": not self.is_enabled and self.role in roles.CONTROLS,
            # Only some toolkits say so of a combobox, which is closed as a rule.
            "collapsed": self.role != "combobox"
            and self.bits & (atspi.EXPANDABLE | atspi.EXPANDED) == atspi.EXPANDABLE,
            "readonly": self.role == "textbox" and not self.is_editable,
            "editable": self.role in ("document", "paragraph") and self.is_editable,
            "multiline": is_text and self.bits & atspi.MULTI_LINE,
            "password": self.is_password,
            "offscreen": self.is_offscreen,
        }
        return words + [word for word, holds in others.items() if holds]

    def walk(self) -> Iterator["Node"]:
        """It and all below it, in reading order."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)


@dataclass(eq=False)
class View:
    window: Window
    root: Node
    #: None if OCR read the window, or nothing could.
    app: "App | None" = None
    #: From the app's coordinates to the desktop's: a scale, then an offset.
    mapping: tuple[float, float, float] | None = None
    #: Where the desktop had the window when `mapping` was worked out.
    areas: list[Rect] = field(default_factory=list)
    #: Why the window was not read in full, in whole sentences.
    problem: str = ""
    has_gtk_chooser: bool = False
    #: The app and the desktop disagree on its size, so its elements are about to move.
    is_resizing: bool = False
    is_silent: bool = False
    reading: "Reading | None" = None
    #: The title of a modal dialog that keeps input from it.
    blocked_by: str | None = None
    #: The same for single elements, where a page has a modal dialog inside it.
    shielded: dict[Node, str] = field(default_factory=dict)
    #: Every element, with those that were pruned.
    by_key: dict[str, Node] = field(default_factory=dict)

    def find(self, key: str) -> Node | None:
        return next((node for node in self.root.walk() if node.key == key), None)

    def blocker_of(self, node: Node) -> str | None:
        return self.shielded.get(node, self.blocked_by)

    @property
    def source(self) -> Literal["accessibility", "ocr"]:
        return "accessibility" if self.app else "ocr"

    @property
    def reachable_app(self) -> "App":
        if not self.app:
            raise NotSupported("This needs an accessibility tree, and the window has none.")
        return self.app

    def visible_part(self, node: Node) -> Rect | None:
        """Of an element, what its window and the panes that scroll it leave to be seen."""
        area = node.bounds
        for above in node.ancestors():
            if above.is_popup:
                return area
            if area and above.is_scroller and above.bounds:
                area = overlap(area, above.bounds)
        return area and overlap(area, self.window["geometry"])

    def refresh(self, node: Node) -> bool:
        """Read an element's states again. False if it has gone."""
        if self.app:
            bits = atspi.state_bits(self.app.ask_one(node.path, atspi.STATE))
            if bits & atspi.DEFUNCT:
                return False
            node.bits = bits
        return True
