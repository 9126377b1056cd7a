"""The keyboard, as one more device of the kernel."""

from deskbrid import waiting
from deskbrid.backends.uinput import codes, nodes
from deskbrid.backends.uinput.layout_keyboard import LayoutKeyboard
from deskbrid.backends.uinput.outlet import Outlet, Reader
from deskbrid.backends.uinput.physical import PhysicalDevices, check_readable
from deskbrid.backends.uinput.spelling import Speller
from deskbrid.protocol.errors import NotSupported, timed_out


class KernelKeyboard(LayoutKeyboard):
    def __init__(self, outlet: Outlet, reader: Reader) -> None:
        super().__init__(outlet, reader)
        self._others: PhysicalDevices | None = None
        caveats = list(reader.caveats)
        try:
            check_readable()
            self._others = PhysicalDevices()
        except NotSupported:
            caveats.append("A modifier that a person holds alters the keys: evdev cannot see it.")
        if not (node := outlet.node()) or node.is_lit("capslock") is None:
            caveats.append("Caps Lock is known only from the lights of other keyboards.")
        caveats.append("It types only what the keyboard layout has, and refuses other text.")
        self.mechanism, self.degraded = outlet.mechanism, " ".join(caveats)

    def close(self) -> None:
        super().close()
        if self._others:
            self._others.close()

    def _is_lit(self, led: str) -> bool:
        if (own := self._outlet.node()) and (lit := own.is_lit(led)) is not None:
            return lit
        return any(node.is_lit(led) for node in nodes.present())

    def _await_free_modifiers(self, speller: Speller) -> None:
        """One device cannot release another's keys, such as those that set off a script."""
        if not (others := self._others):
            return
        modifiers = {keycode - codes.XKB_OFFSET for keycode in speller.modifier_keycodes()}
        if not others.held_keys() & modifiers:
            return
        if not waiting.wait_until(lambda: not others.held_keys() & modifiers, waiting.deadline()):
            raise timed_out("A modifier is held on another keyboard. Let go of it.")
        self._reader.catch_up()
