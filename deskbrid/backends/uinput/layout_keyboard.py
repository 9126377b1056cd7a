"""A keyboard that sends key codes, which the desktop reads with the user's own keymap."""

import contextlib
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from deskbrid.backends.ports import Keyboard
from deskbrid.backends.uinput import codes
from deskbrid.backends.uinput.key_sender import KeySender
from deskbrid.backends.uinput.outlet import Outlet, Reader
from deskbrid.backends.uinput.spelling import Passage, Speller
from deskbrid.keyboard import keysyms
from deskbrid.keyboard.keymap import KeyChange, Keymap, Stroke, one_after_another, together
from deskbrid.protocol.errors import BackendError, DeskbridError
from deskbrid.protocol.records import Window

T = TypeVar("T")

_BLANK_KEY = Stroke(codes.KEY_UNKNOWN + codes.XKB_OFFSET)


class LayoutKeyboard(Keyboard):
    def __init__(self, outlet: Outlet, reader: Reader) -> None:
        self._outlet, self._reader = outlet, reader
        self._sender = KeySender(outlet, reader)
        #: The keycode behind each keysym that `set_key` holds down.
        self._held: dict[int, int] = {}
        self._own_keymap: Keymap | None = None

    @contextlib.contextmanager
    def aimed_at(self, window: Window | None, *, is_strict: bool) -> Iterator[None]:
        self._reader.begin()
        yield

    def check_text(self, text: str) -> None:
        self._await_device()
        # Ours may have changed unseen, while another keyboard's was on show.
        self._own_keymap = None
        keymap = self._reader.keymap() or self._learn_keymap()
        self._speller(keymap).text("".join(dict.fromkeys(text)))

    def type(self, text: str) -> None:
        speller, passages = self._plan(lambda speller: speller.text(text))
        self._held = {sym: key for sym, key in self._held.items() if keysyms.is_modifier(sym)}
        try:
            self._sender.keep_only(())
            with self._caps_lock_aside(speller):
                self._play(speller, passages, one_after_another)
        finally:
            if self._held:
                self._sender.send([KeyChange(key, True) for key in self._held.values()])

    def tap(self, keys: Sequence[int]) -> None:
        speller, chord = self._plan(lambda speller: speller.chord(keys, list(self._held)))
        last = chord.strokes[-1].keycode
        if last in self._sender.down:
            # The kernel ignores a press of a key that is down.
            self._held = {sym: key for sym, key in self._held.items() if key != last}
            self._sender.keep_only(self._held.values())
        with self._caps_lock_aside(speller, keys):
            self._play(speller, [chord], lambda strokes: together(strokes, self._sender.down))

    def set_key(self, keysym: int, pressed: bool) -> None:
        if pressed:
            return self._press(keysym)
        keycode = self._held.get(keysym)
        if keycode is None and self._held and self._own_keymap:
            # a and A are one key.
            stroke = self._speller(self._own_keymap).key(keysym)
            keycode = stroke.keycode if stroke else None
        if keycode in self._held.values():
            self._held = {sym: key for sym, key in self._held.items() if key != keycode}
            self._sender.keep_only(self._held.values())
            self._reader.catch_up()

    def wait_until_read(self, deadline: float) -> bool:
        return self._reader.wait_until_read(deadline)

    def close(self) -> None:
        with contextlib.suppress(DeskbridError):
            self._sender.keep_only(())
        self._outlet.close()

    def _press(self, keysym: int) -> None:
        speller, chord = self._plan(lambda speller: speller.chord([keysym], list(self._held)))
        keycode = self._held[keysym] = chord.strokes[0].keycode
        changes = [c for c in together(chord.strokes, self._sender.down) if c != (keycode, False)]
        try:
            with self._caps_lock_aside(speller, [keysym]):
                self._play(speller, [chord], lambda _: changes)
        except DeskbridError:
            del self._held[keysym]
            self._sender.keep_only(self._held.values())
            raise

    def _plan(self, spell: Callable[[Speller], T]) -> tuple[Speller, T]:
        """Raises, with nothing typed, unless the keys would arrive and mean what they should."""
        self._await_device()
        keymap = self._reader.keymap() or self._learn_keymap()
        plan = spell(speller := self._speller(keymap))
        self._await_free_modifiers(speller)
        self._reader.before_keys()
        # A failed outlet may not have taken the last releases.
        self._sender.keep_only(self._held.values())
        if keymap is not self._own_keymap:
            plan = spell(speller := self._speller(self._learn_keymap()))
        return speller, plan

    def _await_device(self) -> None:
        # A stopped ydotoold would keep our keys, and press them whenever it woke.
        self._outlet.write([])
        self._reader.await_device(self._outlet)

    def _learn_keymap(self) -> Keymap:
        """Each keyboard may have its own. A key with no meaning makes the desktop show ours."""
        if self._reader.has_keymap_per_device:
            self._sender.send(one_after_another([_BLANK_KEY]))
        if not (keymap := self._reader.keymap()):
            raise BackendError("The desktop has not told its keymap. Check its keyboard settings.")
        self._own_keymap = keymap
        return keymap

    def _speller(self, keymap: Keymap) -> Speller:
        return Speller(keymap, self._reader, num_lock=self._is_lit("numlock"))

    @abstractmethod
    def _is_lit(self, led: str) -> bool:
        """capslock or numlock."""

    @abstractmethod
    def _await_free_modifiers(self, speller: Speller) -> None:
        """Returns once no other keyboard's modifier would alter our keys."""

    @contextlib.contextmanager
    def _caps_lock_aside(self, speller: Speller, keys: Sequence[int] = ()) -> Iterator[None]:
        # It does nothing to function keys, and one of those is Caps Lock itself.
        matters = not keys or not all(map(keysyms.is_function_key, keys))
        caps_lock = keysyms.of_name("Caps_Lock")
        stroke = matters and caps_lock not in keys and speller.key(caps_lock)
        if not stroke or not self._is_lit("capslock"):
            yield
            return
        try:
            self._sender.send(together([stroke], self._sender.down))
            yield
        finally:
            self._sender.keep_only(self._held.values())
            self._sender.send(together([stroke], self._sender.down))

    def _play(
        self,
        speller: Speller,
        passages: Sequence[Passage],
        arrange: Callable[[list[Stroke]], list[KeyChange]],
    ) -> None:
        present = speller.active
        try:
            for layout, strokes in passages:
                if layout is not None and layout != present:
                    present = layout
                    self._reader.set_layout(layout)
                self._sender.send(arrange(strokes))
        finally:
            self._sender.keep_only(self._held.values())
            if speller.active is not None and present != speller.active:
                self._reader.set_layout(speller.active)
