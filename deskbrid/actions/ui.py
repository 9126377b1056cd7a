"""Acting by meaning. The work is in `deskbrid.ui`, which is loaded on first use."""

import os
from typing import TYPE_CHECKING, Annotated, Literal, NotRequired, TypedDict

from deskbrid.actions.common import Overwrite, WindowId
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Windows
from deskbrid.control.events import EventHub
from deskbrid.control.gestures import Gestures
from deskbrid.host.bus.buses import JEEPNEY
from deskbrid.protocol import limits
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.phrases import did_you_mean, nearest, quote
from deskbrid.protocol.records import Element
from deskbrid.ui.roles import ROLES
from deskbrid.ui.service import Accessibility

if TYPE_CHECKING:
    from deskbrid.ui.acting.hands import Hands

_NAME_HELP = "The element's text or visible label, or the start of some of its words"
Name = Annotated[str, Param(_NAME_HELP)]
BareName = Annotated[str, Param(_NAME_HELP, positional=True)]
Ref = Annotated[str, Param("A ref from ui.snapshot or ui.find, instead of name and role")]
RoleName = Annotated[str, Param("Its role in snapshots, such as button, textbox or menuitem")]
Nth = Annotated[
    int, Param("Which of several matches: 0 is the first, -1 the last", range=(-99999, 99999))
]


class Snapshot(TypedDict):
    snapshot_id: str
    window_id: str
    source: Literal["accessibility", "ocr"]
    truncated: bool
    text: NotRequired[str]
    elements: NotRequired[list[Element]]
    removed: NotRequired[list[str]]


class ElementText(TypedDict):
    text: str
    source: Literal["accessibility", "ocr"]
    truncated: NotRequired[bool]


class ChosenFile(TypedDict):
    path: str
    dialog: str


def check_locator(**given: object) -> None:
    """For any action that takes ref, name, role, nth and window_id."""
    if "ref" in given and given.keys() & {"name", "role", "nth"}:
        raise InvalidParams("A ref names one element. Leave out name, role and nth.")
    if not given.keys() & {"ref", "name", "role"}:
        raise InvalidParams("Say which element: give name, role or ref.")
    if (role := given.get("role", "button")) not in ROLES:
        hint = did_you_mean(nearest(str(role), ROLES)[:1], f"The roles are {', '.join(ROLES)}.")
        raise InvalidParams(f"There is no role {quote(role)}. {hint}")
    if str(given.get("name")).isspace():
        raise InvalidParams("name must hold more than white space.")


@action("ui.snapshot", effect="read", example={"window_id": "mousepad"}, modules=JEEPNEY)
def snapshot(
    desktop: Desktop,
    _: Windows,
    accessibility: Accessibility,
    /,
    *,
    window_id: Annotated[
        str | None, Param("A window's id, app id or title; by default the focused", positional=True)
    ] = None,
    max_nodes: Annotated[
        int, Param("List at most this many elements", range=(1, limits.ELEMENTS))
    ] = 400,
    since: Annotated[str | None, Param("Give only what changed since this snapshot_id")] = None,
    format: Annotated[
        Literal["text", "json"], Param("An indented tree, or a list of elements with bounds")
    ] = "text",
) -> Snapshot:
    """Describe a window's elements, as an indented tree with refs.

    A line is: role "name" [ref] states = "value". A ref works in any ui action for as long as
    its element lives. With since, + marks what is new, ~ what changed and - what has gone; if
    another window has the focus by then, that is given whole. A window with no accessibility
    tree is read by OCR. Passwords never appear.
    """
    from deskbrid.ui.seeing import elements, scene, snapshot

    taken = snapshot.take(scene.Scene(desktop, accessibility), window_id, max_nodes, since)
    result: Snapshot = {
        "snapshot_id": taken.snapshot_id,
        "window_id": taken.view.window["id"],
        "source": taken.view.source,
        "truncated": bool(taken.notes),
    }
    if format == "text":
        return {**result, "text": taken.text()}
    result["elements"] = elements.elements_of(taken.view, [entry.node for entry in taken.entries])
    return {**result, "removed": taken.gone} if taken.before is not None else result


@action("ui.find", effect="read", example={"role": "button"}, modules=JEEPNEY, check=check_locator)
def find(
    desktop: Desktop,
    _: Windows,
    accessibility: Accessibility,
    /,
    *,
    name: BareName | None = None,
    role: RoleName | None = None,
    nth: Nth | None = None,
    ref: Ref | None = None,
    window_id: WindowId | None = None,
) -> list[Element]:
    """Wait for elements, and list every match, disabled ones too.

    Without window_id the focused window is tried, then all. An exact name beats a partial one,
    and a field beats the label that names it. It waits 5 seconds unless timeout_ms says otherwise.
    """
    from deskbrid.ui.seeing import elements, locator, scene

    wanted = locator.Locator(ref, name, role, nth, window_id)
    found = locator.wait_for(scene.Scene(desktop, accessibility), wanted, locator.Need(), many=True)
    return elements.as_elements(found.matches)


@action(
    "ui.get_text", effect="read", example={"name": "Email"}, modules=JEEPNEY, check=check_locator
)
def get_text(
    desktop: Desktop,
    _: Windows,
    accessibility: Accessibility,
    /,
    *,
    name: BareName | None = None,
    role: RoleName | None = None,
    nth: Nth | None = None,
    ref: Ref | None = None,
    window_id: WindowId | None = None,
) -> ElementText:
    """Get the whole text of a field, or the text in and below any other element.

    It finds the element as ui.click does. A password field is refused. truncated is there if
    only part was read, as of a long list.
    """
    from deskbrid.ui.seeing import contents, locator, scene

    wanted = locator.Locator(ref, name, role, nth, window_id)
    view, node = locator.one(scene.Scene(desktop, accessibility), wanted, locator.Need())
    result: ElementText = {"text": contents.text_of(view, node), "source": view.source}
    return {**result, "truncated": True} if any(each.unread for each in node.walk()) else result


def _hands(
    desktop: Desktop, accessibility: Accessibility, gestures: Gestures, hub: EventHub
) -> "Hands":
    from deskbrid.ui.acting import hands
    from deskbrid.ui.seeing import scene

    return hands.Hands(scene.Scene(desktop, accessibility), gestures, hub)


@action("ui.click", effect="change", example={"name": "Save"}, modules=JEEPNEY, check=check_locator)
def click(
    desktop: Desktop,
    _: Windows,
    accessibility: Accessibility,
    gestures: Gestures,
    hub: EventHub,
    /,
    *,
    name: BareName | None = None,
    role: RoleName | None = None,
    nth: Nth | None = None,
    ref: Ref | None = None,
    window_id: WindowId | None = None,
) -> Element:
    """Click a button, menu, link or any other element, by its name.

    It waits, 5 seconds unless timeout_ms says otherwise, for exactly one visible, enabled match,
    also in a window that has yet to open. Without window_id the focused window is tried, then
    all. It uses the element's own action if there is one, and otherwise the pointer. In a window
    with no accessibility tree, OCR finds the text, and source says so.
    """
    from deskbrid.ui.acting import clicking
    from deskbrid.ui.seeing import locator

    hands = _hands(desktop, accessibility, gestures, hub)
    wanted = locator.Locator(ref, name, role, nth, window_id)
    return hands.act_on(*locator.one(hands.scene, wanted, locator.ANY_INPUT), clicking.click)


def _check_text(text: str, **given: object) -> None:
    check_locator(**given)
    if "\0" in text:
        raise InvalidParams("text must not hold a NUL character.")
    if len(text) > limits.ELEMENT_CHARACTERS:
        raise InvalidParams(f"text is past the limit of {limits.ELEMENT_CHARACTERS} characters.")


@action(
    "ui.set_text",
    effect="change",
    example={"text": "ada@example.org", "name": "Email"},
    modules=JEEPNEY,
    check=_check_text,
)
def set_text(
    desktop: Desktop,
    _: Windows,
    accessibility: Accessibility,
    gestures: Gestures,
    hub: EventHub,
    /,
    *,
    text: Annotated[str, Param("What the field is to hold", "text")],
    name: Name | None = None,
    role: RoleName | None = None,
    nth: Nth | None = None,
    ref: Ref | None = None,
    window_id: WindowId | None = None,
) -> Element:
    """Replace the text of a field, found by its visible label, and read it back.

    It finds the element as ui.click does. A spin button or slider takes a number. If the app
    then holds something else, that is an error.
    """
    from deskbrid.ui.acting import texts
    from deskbrid.ui.seeing import locator

    hands = _hands(desktop, accessibility, gestures, hub)
    wanted = locator.Locator(ref, name, role, nth, window_id)
    return hands.act_on(*locator.one(hands.scene, wanted, texts.TAKES_TEXT), texts.set_text, text)


@action(
    "ui.select",
    effect="change",
    example={"option": "Large", "name": "Size"},
    modules=JEEPNEY,
    check=check_locator,
)
def select(
    desktop: Desktop,
    _: Windows,
    accessibility: Accessibility,
    gestures: Gestures,
    hub: EventHub,
    /,
    *,
    option: Annotated[str, Param("The option's text")],
    name: Name | None = None,
    role: RoleName | None = None,
    nth: Nth | None = None,
    ref: Ref | None = None,
    window_id: WindowId | None = None,
) -> Element:
    """Choose an option of a combobox, list, table or tablist.

    It finds the list as ui.click does. The reply is the list, with the option as its value.
    """
    from deskbrid.ui.acting import selecting
    from deskbrid.ui.seeing import locator

    hands = _hands(desktop, accessibility, gestures, hub)
    wanted = locator.Locator(ref, name, role, nth, window_id)
    found = locator.one(hands.scene, wanted, selecting.HAS_OPTIONS)
    return hands.act_on(*found, selecting.select, option)


def _check_path(path: str, **_: object) -> None:
    if not path.isprintable():
        raise InvalidParams("path holds a control character, which a dialog's field cannot take.")


@action(
    "ui.choose_file",
    effect="change",
    example={"path": "/tmp/notes.txt"},
    modules=JEEPNEY,
    check=_check_path,
)
def choose_file(
    desktop: Desktop,
    _: Windows,
    accessibility: Accessibility,
    gestures: Gestures,
    hub: EventHub,
    /,
    *,
    path: Annotated[str, Param("The file to open, or to save as", "path")],
    overwrite: Overwrite = False,
    window_id: WindowId | None = None,
) -> ChosenFile:
    """Wait for an open or save dialog, and complete it with a path.

    It returns once the dialog has closed. Saving over a file takes overwrite, which also
    answers the app's question about that.
    """
    from deskbrid.ui.acting import file_dialogs

    hands = _hands(desktop, accessibility, gestures, hub)
    dialog = file_dialogs.choose(hands, path := os.path.normpath(path), window_id, overwrite)
    return {"path": path, "dialog": dialog["title"]}
