"""Key changes, sent no faster than their reader takes them."""

import time
from collections.abc import Iterable, Iterator, Sequence

from deskbrid import waiting
from deskbrid.backends.uinput import codes
from deskbrid.backends.uinput.outlet import Outlet, Reader
from deskbrid.keyboard.keymap import KeyChange

# The kernel keeps 63 events for a reader and drops them all at the next. A change takes two, and
# room must be left for the lights and for letting go after a failure.
_BURST = 20


class KeySender:
    def __init__(self, outlet: Outlet, reader: Reader) -> None:
        self._outlet, self._reader = outlet, reader
        #: The keycodes that may be down.
        self.down: set[int] = set()

    def send(self, changes: Sequence[KeyChange]) -> None:
        for burst in _bursts(changes):
            next_burst = time.monotonic() + len(burst) * self._outlet.seconds_a_change
            self.write(burst)
            self._reader.catch_up()
            time.sleep(waiting.remaining(next_burst))

    def write(self, changes: Sequence[KeyChange]) -> None:
        """Without waiting for the reader, which may be what has failed."""
        self.down.update(key for key, pressed in changes if pressed)
        self._outlet.write(
            [[codes.Event(codes.EV_KEY, key - codes.XKB_OFFSET, down)] for key, down in changes]
        )
        self.down.difference_update(key for key, pressed in dict(changes).items() if not pressed)

    def keep_only(self, keycodes: Iterable[int]) -> None:
        if stray := self.down.difference(keycodes):
            self.write([KeyChange(key, False) for key in stray])


def _bursts(changes: Sequence[KeyChange]) -> Iterator[Sequence[KeyChange]]:
    """Each ends on a release if it can, since a key that stayed down meanwhile would repeat."""
    while len(changes) > _BURST:
        end = next((n for n in range(_BURST, 0, -1) if not changes[n - 1].pressed), _BURST)
        yield changes[:end]
        changes = changes[end:]
    if changes:
        yield changes
