"""Completing an open or save dialog: GTK's, Qt's, KDE's or LibreOffice's."""

import contextlib
import os
import re
from collections import Counter
from typing import NamedTuple

from deskbrid import waiting
from deskbrid.control import windows as control
from deskbrid.control.matching import label, matching_windows
from deskbrid.protocol.errors import BackendError, InvalidParams, NotFound
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import Window
from deskbrid.ui.acting import clicking, texts
from deskbrid.ui.acting.hands import Hands
from deskbrid.ui.bus import atspi, processes
from deskbrid.ui.names import plain
from deskbrid.ui.node import Node, View
from deskbrid.ui.seeing import locator
from deskbrid.ui.seeing.scene import PATIENCE, Scene
from deskbrid.ui.tree import pixels

_FIELD_NAMES = ("file name", "filename", "name")
_OPENS = {"open", "choose", "select", "upload", "import", "insert"}
_SAVES = {"save", "export"}
_REPLACES = {"replace", "overwrite", "yes"}
_UNSEEN_TITLE = re.compile(r"(Open|Save) Files?")
_GTK4_COLUMNS = 4
_CLOSING_SECONDS = 10
# GTK offers completions a tenth of a second after each change.
_COMPLETION_SECONDS = 0.15


class _Dialog(NamedTuple):
    view: View
    #: Where the path goes. GTK's open dialog shows that only when asked to.
    field: Node | None
    #: In doubt it is taken to save, so that nothing is replaced unasked.
    is_surely_open: bool


def _is_gtk4_shaped(view: View, nodes: list[Node], buttons: set[str]) -> bool:
    """Later GTK 4 marks its chooser in no way. It has a list of places, and then the files."""
    holders = [node for node in nodes if node.role in ("list", "table")]
    if not (view.reachable_app.toolkit.is_gtk4 and view.root.role == "dialog" and len(holders) > 1):
        return False
    places, files = holders[:2]
    headers = [each.role for row in files.children[:1] for each in row.children]
    has_files = headers.count("label") >= _GTK4_COLUMNS or buttons & {"grid view", "list view"}
    return places.role == "list" and bool(has_files)


def _recognise(view: View) -> _Dialog | None:
    nodes = list(view.root.walk())
    counts = Counter(node.role for node in nodes)
    buttons = {plain(node.name) for node in nodes if node.role == "button"}
    fields = [node for node in nodes if texts.TAKES_TEXT.suits(node) and not node.in_document]
    named = [node for name in _FIELD_NAMES for node in fields if plain(node.name) == name]
    view.has_gtk_chooser |= _is_gtk4_shaped(view, nodes, buttons)
    if view.has_gtk_chooser:
        # A dialog that saves starts with a labelled field, in any language.
        first = next((node for node in nodes if node in fields or node.role == "list"), None)
        field = first if first in fields and first and first.is_labelled else None
        return _Dialog(view, field, field is None and not buttons & _SAVES)
    lists = counts["list"] + counts["table"] + counts["tree"]
    is_qt_shaped = lists >= 2 and counts["combobox"] >= 2 and len(fields) == 1
    is_by_words = lists and named and buttons & (_OPENS | _SAVES)
    # An address book's own window has a list, a Name and a Save too.
    if not ((is_by_words or is_qt_shaped) and view.root.role == "dialog"):
        return None
    # Qt's button for saving says Open while a folder is selected.
    saves = _SAVES & {*buttons, *plain(view.root.name).split()}
    return _Dialog(view, (named or fields)[0], bool(buttons & _OPENS) and not saves)


def _recognise_unseen(scene: Scene, window: Window) -> _Dialog | None:
    """Chromium and Electron keep GTK's dialog out of their trees. Its title must do."""
    verb = _UNSEEN_TITLE.fullmatch(window["title"])
    has_owner = sum(each["pid"] == window["pid"] for each in scene.windows) > 1
    if not (verb and has_owner and processes.has_loaded(window["pid"], rb"gtk-[34]")):
        return None
    return _Dialog(pixels.view_of(window, None), None, verb[1] == "Open")


def _wait_for_dialog(scene: Scene, window_id: str | None) -> _Dialog:
    for _ in locator.looks(scene, waiting.deadline(PATIENCE)):
        windows = scene.refresh()
        for window in matching_windows(windows, window_id) if window_id else windows:
            with contextlib.suppress(NotFound):  # It has just closed.
                if not scene.is_showing(window):
                    continue
                view = scene.tree(window, locator.APP_PATIENCE)
                dialog = _recognise(view) if view else _recognise_unseen(scene, window)
                if dialog and dialog.view.blocked_by is None:
                    return dialog
    raise NotFound(
        "No open or save dialog appeared. Open one first.",
        timed_out=True,
    )


def choose(hands: Hands, path: str, window_id: str | None, overwrite: bool) -> Window:
    """Returns the dialog once it has closed."""
    dialog = _wait_for_dialog(hands.scene, window_id)
    if dialog.is_surely_open and not os.path.exists(path):
        raise NotFound(f"{path} does not exist, so the dialog cannot open it.")
    if not os.path.isdir(folder := os.path.dirname(path)):
        raise NotFound(f"The folder {folder} does not exist. Make it with files.mkdir.")
    if os.path.lexists(path) and not (overwrite or dialog.is_surely_open or os.path.isdir(path)):
        raise InvalidParams(f"{path} exists. Pass overwrite to replace it.")
    with hands.gestures:
        window = hands.focus(dialog.view.window)
        known = {each["id"] for each in hands.scene.windows}
        if dialog.view.app:
            _enter(hands, dialog, path)
        else:
            _enter_unseen(hands, dialog, path)
        _see_it_close(hands, dialog, known, overwrite)
        clicking.settle(dialog.view)
    return window


def _location(hands: Hands, view: View) -> tuple[View, Node]:
    """Ctrl+L would hide the field again if it were showing; a slash only ever shows it."""

    def field() -> tuple[View, Node] | None:
        now = hands.scene.tree(view.window)
        for node in now.root.walk() if now else ():
            # Later GTK 4 may drop the slash itself.
            is_new = node.value == "" and node.bits & atspi.FOCUSED
            if now and node.role == "textbox" and (is_new or (node.value or "").endswith("/")):
                return now, node
        return None

    clicking.settle(view)
    hands.press(view.window, "slash")
    if found := waiting.wait_until(field, waiting.deadline()):
        return found
    raise BackendError(f"{label(view.window)} shows no field for a path.")


def _enter_unseen(hands: Hands, dialog: _Dialog, path: str) -> None:
    window = dialog.view.window
    for keys in ("slash", "ctrl+a"):
        clicking.settle(dialog.view)
        hands.press(window, keys)
    hands.enter(window, path, is_prose=True)
    # Delete removes a completion and Left closes their list. Return would cancel Chromium's dialog.
    for keys in ("Delete", "Left", "alt+o" if dialog.is_surely_open else "alt+s"):
        clicking.settle(dialog.view)
        waiting.pause(_COMPLETION_SECONDS)
        hands.press(window, keys)


def _enter(hands: Hands, dialog: _Dialog, path: str) -> None:
    """GTK completes a name that starts another file's, and selects what it has added."""
    view, field = (dialog.view, dialog.field) if dialog.field else _location(hands, dialog.view)
    texts.give_focus(hands, view, field)
    texts.put_text(hands, view, field, path)
    clicking.settle(view)
    if view.has_gtk_chooser and texts.held(hands, view, field) != path:
        hands.press(view.window, "Delete")
    texts.read_back(hands, view, field, path)
    if not hands.scene.is_chromiums(view.window):
        return hands.press(view.window, "Return")
    # There Return would cancel.
    for node in view.root.walk():
        if node.role == "button" and plain(node.name) in _OPENS | _SAVES:
            return clicking.click(hands, view, node)
    raise BackendError("The path is entered, but no button says Open or Save. Use ui.click.")


def _see_it_close(hands: Hands, found: _Dialog, known: set[str], overwrite: bool) -> None:
    scene, dialog = hands.scene, found.view.window
    for _ in locator.looks(scene, waiting.deadline(_CLOSING_SECONDS)):
        for window in scene.refresh():
            is_new = window["id"] not in known and window["pid"] == dialog["pid"]
            view = scene.tree(window) if is_new else None
            # What comes after the dialog has closed is the app's own business.
            if view and not view.is_silent and control.look_up(scene.windows_port, dialog):
                known.add(window["id"])
                _answer(hands, view, overwrite)
            elif is_new and overwrite and not (found.view.app or found.is_surely_open):
                known.add(window["id"])
                clicking.settle(found.view)
                hands.press(hands.focus(window), "alt+r")
        if not control.look_up(scene.windows_port, dialog):
            return
    raise BackendError(
        f"{label(dialog)} did not take the path, and is still open. ui.snapshot may show why.",
        timed_out=True,
    )


def _answer(hands: Hands, question: View, overwrite: bool) -> None:
    nodes = list(question.root.walk())
    replace = [node for node in nodes if node.role == "button" and plain(node.name) in _REPLACES]
    if replace and overwrite:
        return clicking.click(hands, question, replace[0])
    words = " ".join(" ".join(node.name.split()) for node in nodes if node.role == "label")
    if replace:
        hands.press(hands.focus(question.window), "Escape")
        raise InvalidParams(f"The app asks: {quote(words)} Pass overwrite to replace the file.")
    raise BackendError(f"{label(question.window)} is in the way: {quote(words)}", text=words)
