"""The keyboard, through XTEST and XKB."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from Xlib import X
from Xlib.protocol import request as core

from deskbrid import waiting
from deskbrid.backends.ports import Keyboard, KeyboardLayouts
from deskbrid.backends.x11 import extensions, keymap, properties
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.focus import KeyboardFocus
from deskbrid.backends.x11.managed import xid_of
from deskbrid.backends.x11.messages import Message
from deskbrid.backends.x11.receipts import Receipts
from deskbrid.backends.x11.spare_keys import SpareKeys
from deskbrid.backends.x11.xtest import FakeInput
from deskbrid.keyboard import keysyms
from deskbrid.keyboard.keymap import KeyChange, Keymap, Stroke, one_after_another, together
from deskbrid.protocol.errors import BackendError, InvalidParams, NotFound
from deskbrid.protocol.records import KeyboardLayout, Window

_NUM_LOCK = X.Mod2Mask
_SLOW_AND_BOUNCE_KEYS = 0b110
_NEW_KEYBOARD_MAP_AND_NAMES = 0b1000011


@dataclass(frozen=True)
class _State:
    keymap: Keymap
    #: The locked one. What a held key adds to it ends when we release that key.
    group: int
    locks: int
    #: The accessibility controls that are on and would drop our keys.
    filters: int
    down: set[int]

    def strokes(self, group: int) -> dict[int, Stroke]:
        return self.keymap.strokes(group, self.locks & _NUM_LOCK)

    def best_group(self, wanted: Sequence[int]) -> int:
        """Shortcuts are bound to the keys of a Latin layout, even while another is active."""
        groups = (self.group, *range(len(self.keymap.layout_names)))
        return min(groups, key=lambda group: sum(key not in self.strokes(group) for key in wanted))


class XtestKeyboard(Keyboard, KeyboardLayouts):
    mechanism = "XTEST and XKB"

    def __init__(self, x: Connection, await_manager: Callable[[float], bool]) -> None:
        keymap.library()
        self._x = x
        self._input = FakeInput(x)
        self._opcode, event_code = x.extension("XKEYBOARD")
        self._keymap: Keymap | None = None
        #: The keycode behind each keysym that `set_key` holds down.
        self._held: dict[int, int] = {}
        self._focus, self._target = KeyboardFocus(x), 0
        self._receipts = Receipts(x, self._focus)
        self._await_manager = await_manager
        self._spare_keys = SpareKeys(x, self._receipts)
        x.ask(extensions.XkbUseExtension, opcode=self._opcode, major=1, minor=0)
        x.send(
            extensions.XkbSelectEvents,
            opcode=self._opcode,
            device=extensions.XTEST_KEYBOARD,
            affect=_NEW_KEYBOARD_MAP_AND_NAMES,
            clear=0,
            select_all=_NEW_KEYBOARD_MAP_AND_NAMES,
            affect_map=0xFF,
            map=0xFF,
        )
        x.on(event_code, None, self._forget_keymap)

    @contextlib.contextmanager
    def aimed_at(self, window: Window | None, *, is_strict: bool) -> Iterator[None]:
        with self._x:
            is_grabbed = is_strict and self._focus.is_grabbed()
            if is_grabbed and window:
                raise BackendError(
                    "A menu, launcher or screen lock has grabbed the keyboard, so nothing was "
                    "sent. Close it first."
                )
            if is_strict and not is_grabbed and self._focus.is_nowhere():
                raise NotFound("No window has the focus, so nothing was sent. Give a window_id.")
        self._target = xid_of(window) if window else 0
        try:
            yield
        finally:
            self._target = 0

    def gives_receipts(self) -> bool:
        with self._x:
            return self._focus.top_level()[1]

    def type(self, text: str) -> None:
        self._let_manager_catch_up()
        with self._x:
            state = self._state()
            modifiers = [key for sym, key in self._held.items() if keysyms.is_modifier(sym)]
            others = set(self._held.values()).difference(modifiers)
            self._send(KeyChange(key, False) for key in state.down - others)

            def send(strokes: list[Stroke]) -> None:
                # A held key that the text needs has to come up first.
                needed = others.intersection(stroke.keycode for stroke in strokes)
                self._send_to_target(
                    [*(KeyChange(key, False) for key in needed), *one_after_another(strokes)]
                )

            try:
                with self._unhindered(state, state.group):
                    try:
                        wanted = [keysyms.of_character(character) for character in text]
                        self._spare_keys.play(
                            state.keymap, state.strokes(state.group), wanted, send
                        )
                    finally:
                        self._send(KeyChange(key, True) for key in modifiers if key in state.down)
            finally:
                self._x.sync()

    def tap(self, keys: Sequence[int]) -> None:
        self._let_manager_catch_up()
        with self._x, self._for_shortcut(keys) as (state, strokes):
            held = state.down.intersection(self._held.values())
            self._spare_keys.play(
                state.keymap,
                strokes,
                keys,
                lambda chord: self._send_to_target(together(chord, held)),
                is_chord=True,
            )

    def set_key(self, keysym: int, pressed: bool) -> None:
        (self._press if pressed else self._release)(keysym)

    def _press(self, keysym: int) -> None:
        with self._x, self._for_shortcut([keysym]) as (state, strokes):
            if keysym not in strokes:
                raise InvalidParams(
                    f"No keyboard layout here has the key {keysyms.name_of(keysym)}, so it "
                    "cannot be held. Use action key or type."
                )
            keycode = self._held[keysym] = strokes[keysym].keycode
            changes = together([strokes[keysym]], state.down.intersection(self._held.values()))
            self._send(change for change in changes if change != (keycode, False))

    def _release(self, keysym: int) -> None:
        with self._x:
            if (keycode := self._held.pop(keysym, None)) is None:
                state = self._state()
                if not (stroke := state.strokes(state.best_group([keysym])).get(keysym)):
                    return
                keycode = stroke.keycode
            self._send([KeyChange(keycode, False)])
            self._x.sync()

    def wait_until_read(self, deadline: float) -> bool:
        with self._x:
            if self._target and not self._focus.top_level()[1]:
                # Return may be about to close it, and then the next keys would go astray.
                return self._receipts.best_available()(0, deadline)
            return self._receipts.wait_if_it_answers_pings(deadline)

    def layouts(self) -> Sequence[KeyboardLayout]:
        with self._x:
            state = self._state()
            rules = properties.get(self._x, self._x.root, "_XKB_RULES_NAMES")
            _, _, names, variants, *_ = (*rules.text.split("\0"), "", "", "")
        descriptions = state.keymap.layout_names
        # The property is only a note that setxkbmap leaves; other tools do not update it.
        short = names.split(",") if len(names.split(",")) == len(descriptions) else descriptions
        variant = dict(enumerate(variants.split(",")))
        return [
            {
                "index": index,
                "name": f"{name}({variant[index]})" if variant.get(index) else name,
                "description": descriptions[index],
                "is_active": index == state.group % len(descriptions),
            }
            for index, name in enumerate(short)
        ]

    def set_layout(self, index: int) -> None:
        with self._x:
            self._lock(lock_group=True, group=index)
            self._x.sync()

    def _let_manager_catch_up(self) -> None:
        """Openbox takes 50 ms over each change of keymap, and many in a row would freeze it."""
        if self._spare_keys.were_used:
            self._spare_keys.were_used = False
            self._await_manager(waiting.briefly(waiting.PATIENCE))

    def _state(self) -> _State:
        down = self._x.post(core.QueryKeymap)
        controls = self._post(extensions.XkbGetControls)
        state = self._x.wait(self._post(extensions.XkbGetState))
        self._x.handle_events()
        self._keymap = self._keymap or keymap.read_keymap(self._x)
        bits = int.from_bytes(self._x.wait(down).packet[8:], "little")
        pressed = {key for key in range(bits.bit_length()) if bits >> key & 1}
        filters = self._x.wait(controls).enabled & _SLOW_AND_BOUNCE_KEYS
        return _State(self._keymap, state.locked_group, state.locked_mods, filters, pressed)

    def _post(self, request: Any) -> Message:
        return self._x.post(request, opcode=self._opcode, device=extensions.XKB_CORE_KEYBOARD)

    def _forget_keymap(self, _: object) -> None:
        self._keymap = None

    @contextlib.contextmanager
    def _for_shortcut(self, keys: Sequence[int]) -> Iterator[tuple[_State, dict[int, Stroke]]]:
        """Only keys held by `set_key` take part, not the one that set off the calling script."""
        state = self._state()
        self._send(KeyChange(key, False) for key in state.down.difference(self._held.values()))
        group = state.best_group(keys)
        with self._unhindered(state, group):
            yield state, state.strokes(group)
        self._x.sync()

    @contextlib.contextmanager
    def _unhindered(self, state: _State, group: int) -> Iterator[None]:
        """Set Caps Lock, slow keys and the like aside, and use the given group, for the block."""
        locks, other_group = state.locks & ~_NUM_LOCK, group != state.group
        self._lock(affect_locks=locks, affect_latches=0xFF, lock_group=other_group, group=group)
        self._set_filters(state, 0)
        try:
            yield
        finally:
            self._set_filters(state, state.filters)
            if locks or other_group:
                after = locks
                try:
                    # If the keys themselves toggled a lock, that stands.
                    after &= ~self._x.wait(self._post(extensions.XkbGetState)).locked_mods
                finally:
                    self._lock(
                        affect_locks=locks, locks=after, lock_group=other_group, group=state.group
                    )
                    self._x.flush()

    def _set_filters(self, state: _State, enabled: int) -> None:
        if state.filters:
            self._tell(extensions.XkbSetControls, affect=state.filters, enabled=enabled)
            self._x.flush()

    def _lock(self, **fields: int) -> None:
        self._tell(extensions.XkbLatchLockState, **fields)

    def _tell(self, request: Any, **fields: int) -> None:
        self._x.send(request, opcode=self._opcode, device=extensions.XKB_CORE_KEYBOARD, **fields)

    def _send_to_target(self, changes: Iterable[KeyChange]) -> None:
        if not self._target:
            return self._send(changes)
        # Under a grab, the focus cannot move between the look and the keys.
        with self._x.server_grabbed():
            if self._target not in self._focus.ancestry():
                raise BackendError("The window lost the focus.")
            self._send(changes)

    def _send(self, changes: Iterable[KeyChange]) -> None:
        for keycode, pressed in changes:
            self._input.send(X.KeyPress if pressed else X.KeyRelease, keycode)
