"""Acting on an element as one gesture, and the real input that this may take."""

from collections.abc import Callable
from functools import partial

from deskbrid.backends.ports import Clipboard, Keyboard, Monitors, Pointer
from deskbrid.control import windows as control
from deskbrid.control.events import EventHub
from deskbrid.control.gestures import Gestures
from deskbrid.control.matching import label
from deskbrid.control.paste import paste
from deskbrid.control.typist import let_app_read, type_text
from deskbrid.keyboard import keysyms
from deskbrid.protocol.errors import BackendError, NotFound
from deskbrid.protocol.geometry import overlap
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import Element, Rect, Window
from deskbrid.ui.node import Node, View
from deskbrid.ui.seeing.elements import elements_of
from deskbrid.ui.seeing.scene import Scene

_LONGEST_TYPED = 200


class Hands:
    def __init__(self, scene: Scene, gestures: Gestures, hub: EventHub) -> None:
        self.scene, self.gestures, self._hub = scene, gestures, hub
        self._desktop = scene.desktop

    def act_on(self, view: View, node: Node, act: Callable[..., None], *arguments: str) -> Element:
        """The element as it is afterwards, or as it last was."""
        (element,) = elements_of(view, [node])
        with self.gestures:
            # Another client's input may have come between finding it and our turn.
            if not view.refresh(node) or not node.is_enabled:
                raise NotFound(f"The {node.role} {quote(node.name)} is now gone or disabled.")
            act(self, view, node, *arguments)
        element["role"], element["bounds"] = node.role, node.bounds
        return {**element, "value": node.value, "states": node.states()}

    def focus(self, window: Window) -> Window:
        """Focusing it again would close its open menu."""
        now = control.present(self.scene.windows_port, window)
        return now if now["is_focused"] else control.focus(self.scene.windows_port, now)

    def click(self, area: Rect, times: int = 1) -> None:
        monitors = [each for each in self._desktop.part(Monitors).monitors() if each["enabled"]]
        parts = [part for monitor in monitors if (part := overlap(area, monitor))]
        if not parts:
            raise BackendError("The element is on no monitor. Move its window, or make it smaller.")
        part = max(parts, key=lambda each: each["width"] * each["height"])
        pointer = self._desktop.part(Pointer)
        x, y = part["x"] + part["width"] // 2, part["y"] + part["height"] // 2
        if (place := pointer.move(x, y)) != {"x": x, "y": y}:
            raise BackendError("The pointer cannot reach the element. An app is confining it.")
        for _ in range(times):
            with self.gestures.pressing("left", partial(pointer.set_button, "left")):
                pass
        self._hub.publish("input.mouse", {"action": "click", **place})

    def press(self, window: Window, *combos: str) -> None:
        keyboard = self._desktop.part(Keyboard)
        with keyboard.aimed_at(window, is_strict=False):
            for combo in combos:
                keyboard.tap(keysyms.of_combo(combo.split("+")))
            let_app_read(keyboard)
        self._hub.publish("input.keyboard", {"action": "combo", "typed": 0})

    def enter(
        self,
        window: Window,
        text: str,
        *,
        is_prose: bool = False,
        wait_for_text: Callable[[], object] = tuple,
    ) -> None:
        """Return and Tab would leave a field, and a word processor corrects what is typed."""
        keyboard = self._desktop.part(Keyboard)

        def check_focus() -> None:
            self.gestures.check_unlocked()
            if not control.present(self.scene.windows_port, window)["is_focused"]:
                raise BackendError(f"{label(window)} lost the focus.")

        def paste_text(part: str) -> None:
            paste(keyboard, self._desktop.part(Clipboard), window, part, check_focus, wait_for_text)

        with keyboard.aimed_at(window, is_strict=False):
            if is_prose or len(text) > _LONGEST_TYPED or not text.isprintable():
                paste_text(text)
            else:
                type_text(keyboard, window["pid"], text, 0, check_focus, paste_text)
        self._hub.publish("input.keyboard", {"action": "type", "typed": len(text)})
