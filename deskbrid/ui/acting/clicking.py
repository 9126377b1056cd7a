"""Clicking an element: by its own action where that does what a click would, else for real."""

import contextlib
from dataclasses import replace

from deskbrid import waiting
from deskbrid.control import windows as control
from deskbrid.control.matching import label
from deskbrid.host import quiet
from deskbrid.protocol.errors import BackendError, NotSupported
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import Rect, Window
from deskbrid.ui import roles
from deskbrid.ui.acting.hands import Hands
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.apps import App, Silent
from deskbrid.ui.node import Node, View
from deskbrid.ui.tree import padding, placement

_CLICKS = ("click", "press", "toggle", "check", "uncheck", "jump", "open", "showmenu", "select")
# A cell's own action is a double click, and a field's is Return.
_WITH_OWN_CLICK = ("button", "checkbox", "combobox", "link", "menu", "menuitem", "radio", "tab")
# GTK 4 shows a button pressed for 250 ms before it acts.
_GTK4_PRESS_SECONDS = 0.27
_EFFECT_SECONDS = 1.0
_ANYWHERE = 6


def click(hands: Hands, view: View, node: Node) -> None:
    before = node.bits
    if (
        not view.app
        or _needs_a_hand(hands, view, node)
        or not _click_by_action(view.app, view, node)
    ):
        click_for_real(hands, view, node)
    # A slow reply is no failure: the app is busy with the click.
    with contextlib.suppress(Silent):
        if node.role == "checkbox" or (node.role == "radio" and not before & atspi.CHECKED):
            _see_it_change(hands, view, node, before)
        elif view.app and view.app.toolkit.is_qt and node.role == "button":
            # Qt, too, acts only once it has shown the button pressed.
            waiting.wait_until(
                lambda: not view.refresh(node) or not node.bits & atspi.PRESSED,
                waiting.briefly(_EFFECT_SECONDS),
            )
        settle(view)
        if not view.refresh(node):
            node.bits = before


def _see_it_change(hands: Hands, view: View, box: Node, before: int) -> None:
    """An app may ask a question first."""
    known = {window["id"] for window in hands.scene.windows}

    def has_effect() -> bool:
        if not view.refresh(box) or (box.bits ^ before) & (atspi.CHECKED | atspi.INDETERMINATE):
            return True
        now = hands.scene.windows_port.windows()
        return any(each["id"] not in known and each["pid"] == view.window["pid"] for each in now)

    # Early GTK 4 calls a radio button a checkbox, and that stays checked.
    may_stay = view.reachable_app.toolkit.is_gtk4 and before & atspi.CHECKED
    seconds = _EFFECT_SECONDS if may_stay else waiting.PATIENCE
    if not (waiting.wait_until(has_effect, waiting.briefly(seconds)) or may_stay):
        state = "checked" if before & atspi.CHECKED else "not checked"
        raise BackendError(
            f"The {box.role} {quote(box.name)} was clicked, but is still {state}. "
            "ui.snapshot may show why."
        )


def settle(view: View) -> None:
    """Let the app finish, so that a dialog which it opens is there for the next request."""
    quiet.let_app_settle(view.window["pid"])


def _needs_a_hand(hands: Hands, view: View, node: Node) -> bool:
    """A Wayland compositor may dismiss a popup that no real input has led to."""
    pops_up = node.role in ("menu", "combobox") or node.bits & atspi.HAS_POPUP
    is_wayland = hands.scene.desktop.session_type == "wayland"
    return bool(pops_up and is_wayland and view.mapping and not node.is_in_popup)


def _click_by_action(app: App, view: View, node: Node) -> bool:
    if app.toolkit.is_gtk4 and node.role == "combobox":
        face = app.ask_one(node.path, atspi.child_at(0))
        is_button = face and app.ask_one(face[1], atspi.ROLE) == roles.TOGGLE
        node = Node(face[1], 0, "button") if is_button else node
    has_own = node.role in _WITH_OWN_CLICK and node.role_number != roles.CELL
    # Qt's toggle ticks a box without telling the app of a click, and many listen only for that.
    shunned = "toggle" if app.toolkit.is_qt and view.mapping else ""
    wanted = [name for name in _CLICKS if name != shunned]
    if (has_own or (node.in_document and not node.is_editable)) and app.perform(node, wanted):
        if app.toolkit.is_gtk4 and node.role == "button":
            waiting.pause(_GTK4_PRESS_SECONDS)
        return True
    return node.role == "tab" and select_child(app, node)


def select_child(app: App, node: Node, holder: Node | None = None) -> bool:
    """Have its parent, or the combobox above that, select it."""
    holder = holder or node.parent
    if not (holder and app.implements(holder.path, "Selection")):
        return False
    index = app.ask_one(node.path, atspi.INDEX)
    return index is not None and app.tell(
        holder.path, atspi.method("Selection.SelectChild", "i", index)
    )


def click_for_real(hands: Hands, view: View, node: Node, times: int = 1) -> None:
    scene = hands.scene
    window = hands.focus(view.window)
    if not node.is_in_popup and scene.is_covered(window):
        window = control.focus(scene.windows_port, window)
    if not view.mapping and view.app:
        raise NotSupported(
            f"The {node.role} {quote(node.name)} has no action of its own, and this desktop does "
            "not tell where its window is. Use the keyboard."
        )
    # A new window, or one that was just shown, may still be finding its place.
    settle(view)
    window = control.present(scene.windows_port, window)
    if view.app:
        if view.areas != placement.areas_of(scene.desktop, window):
            view, moved = scene.again(replace(view, window=window), node) or (view, node)
            node.bounds, node.parent, node.shift = moved.bounds, moved.parent, moved.shift
        bring_into_view(view, node)
    if not (target := view.visible_part(node)):
        raise BackendError(
            f"The {node.role} {quote(node.name)} is scrolled out of view, and {label(window)} does "
            "not bring it back. Scroll with input.mouse."
        )
    if view.app and view.app.toolkit.omits_padding:
        return hands.click(_sure_target(hands, window, node), times)
    was, now = view.window["geometry"], window["geometry"]
    x, y = target["x"] + now["x"] - was["x"], target["y"] + now["y"] - was["y"]
    hands.click({**target, "x": x, "y": y}, times)


def _sure_target(hands: Hands, window: Window, node: Node) -> Rect:
    scene, problem = hands.scene, ""

    def find() -> Rect | None:
        nonlocal problem
        view = scene.tree(control.present(scene.windows_port, window))
        if not (view and (now := view.by_key.get(node.key))):
            return None
        if part := padding.sure_part(view, now):
            return part
        seen = scene.pixels(view.window)
        problem = "" if seen.reading else "OCR is not available: see deskbrid doctor. "
        return padding.sure_part(view, now, seen.reading)

    # The window may have yet to be painted.
    if not (target := waiting.wait_until(find, waiting.briefly(waiting.PATIENCE))):
        raise NotSupported(
            f"GTK does not tell exactly where the {node.role} {quote(node.name)} is, and no text "
            f"near it shows that, so nothing was clicked. {problem}"
            "Use the keyboard, or a screenshot and input.mouse."
        )
    return target


def bring_into_view(view: View, node: Node) -> None:
    """And wait until it has stopped moving."""
    app = view.reachable_app

    def has_moved() -> bool:
        before = node.bounds
        extents = atspi.area(app.ask_one(node.path, node.run_extents or app.extents))
        node.bounds = placement.to_desktop(placement.to_desktop(extents, node.shift), view.mapping)
        return node.bounds != before

    def has_come_to_rest() -> bool:
        settle(view)
        return not has_moved() and bool(view.visible_part(node))

    is_moving = has_moved()
    if node.is_offscreen or not view.visible_part(node):
        is_moving, node.is_offscreen = True, False
        if not app.tell(node.path, atspi.method("Component.ScrollTo", "u", _ANYWHERE)):
            app.tell(node.path, atspi.GRAB_FOCUS)
    if is_moving:
        waiting.wait_until(has_come_to_rest, waiting.briefly(2 * waiting.PATIENCE))
