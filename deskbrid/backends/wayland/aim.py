"""Keeping keys to their window and to its app's pace, on any compositor."""

import contextlib
import itertools
import time
from abc import abstractmethod
from collections.abc import Iterator

from deskbrid import waiting
from deskbrid.backends.ports import Keyboard
from deskbrid.backends.wayland.backlog import AppQueues
from deskbrid.backends.wayland.seat import Focus, Seat
from deskbrid.keyboard import keysyms
from deskbrid.protocol.errors import BackendError, DeskbridError, timed_out
from deskbrid.protocol.records import Window

_BEYOND_16_BITS = "\U00010000"
_APP_PATIENCE, _LEAST_APP_PATIENCE = 10, 1
_MOST_KEYS_AWAITED = 256


class AimedKeyboard(Keyboard):
    #: The pace where the kernel does not show the apps' sockets.
    blind_seconds_per_key = 0.0

    def __init__(self, seat: Seat, queues: AppQueues) -> None:
        self._seat, self._queues = seat, queues
        self._target: Window | None = None
        self._last_focus: Focus | None = None
        self._last_keys = self._keys_on_this_keymap = 0
        self._may_have_closed_it = False

    @contextlib.contextmanager
    def aimed_at(self, window: Window | None, *, is_strict: bool) -> Iterator[None]:
        if (focus := self._seat.focus()) != self._last_focus:
            self._last_focus = focus
            self._queues.focus_moved()
            if focus.is_xwayland:
                self._seat.xwayland.catch_up(waiting.deadline(at_least=_LEAST_APP_PATIENCE))
        self._queues.begin()
        self._target = window
        try:
            yield
        finally:
            self._target = None

    def gives_receipts(self) -> bool:
        return not self._seat.focus().is_xwayland and self._queues.can_be_seen()

    def type(self, text: str) -> None:
        numbered, typed = self._to_type_by_number(text), 0
        try:
            while typed < len(text):
                if typed:
                    self._await_app()
                    waiting.checkpoint()
                    self._check_focus()
                if keyed := "".join(itertools.takewhile(lambda c: c not in numbered, text[typed:])):
                    typed += self._type_keys(keyed)
                else:
                    self._type_number(text[typed])
                    typed += 1
        except DeskbridError as error:
            error.details["typed"] = typed
            raise
        self._may_have_closed_it = text.endswith("\n")

    def wait_until_read(self, deadline: float) -> bool:
        has_read = self._await_backlog(deadline)
        if has_read and self._target and self._may_have_closed_it:
            self._seat.let_it_close(self._target)
        return has_read

    @abstractmethod
    def _type_keys(self, text: str) -> int:
        """Send as much of the start as can go at once, and tell how many characters that is."""

    def _to_type_by_number(self, text: str) -> set[str]:
        """Chromium cuts a key's character to 16 bits."""
        wide = {character for character in text if character >= _BEYOND_16_BITS}
        return wide if wide and self._seat.focus().is_chromium else set()

    def _type_number(self, character: str) -> None:
        """Chromium takes any character so, whereas a page can refuse a paste unseen."""
        with self.holds_aside():
            self.tap(keysyms.of_combo(["ctrl", "shift", "u"]))
            self._type_digits(f"{ord(character):x} ")

    def _type_digits(self, digits: str) -> None:
        while digits:
            digits = digits[self._type_keys(digits) :]

    def _check_focus(self) -> None:
        if self._target and self._seat.focus() != self._last_focus:
            raise BackendError("The window lost the focus.")

    def _count(self, keys: int) -> None:
        """So many keys are about to go out."""
        self._last_keys = keys
        self._keys_on_this_keymap += keys

    def _await_backlog(self, until: float) -> bool:
        if not self._queues.can_be_seen():
            time.sleep(min(self._last_keys * self.blind_seconds_per_key, waiting.remaining(until)))
        return self._queues.wait_until_read(until)

    def _await_app(self) -> None:
        if not self._await_backlog(waiting.deadline(_APP_PATIENCE, at_least=_LEAST_APP_PATIENCE)):
            raise _stopped_reading()

    def _before_new_keymap(self) -> None:
        """Wayland apps get a keymap in order with the keys. X apps fetch it when they please."""
        keys, self._keys_on_this_keymap = min(self._keys_on_this_keymap, _MOST_KEYS_AWAITED), 0
        if keys and self._seat.focus().is_xwayland:
            until = waiting.deadline(_APP_PATIENCE, at_least=_LEAST_APP_PATIENCE)
            if not (self._await_backlog(until) and self._seat.await_x_app(keys, until)):
                raise _stopped_reading()


def _stopped_reading() -> BackendError:
    return timed_out("The focused app stopped reading its keys.")
