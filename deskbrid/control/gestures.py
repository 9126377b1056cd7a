"""One gesture at a time, and no key or button left down."""

import contextlib
import logging
import threading
from collections.abc import Callable, Hashable, Iterator

from deskbrid import waiting
from deskbrid.control.screen_lock import LockGuard
from deskbrid.protocol import limits
from deskbrid.protocol.errors import BackendError, DeskbridError, PermissionDenied, timed_out
from deskbrid.services import Service

log = logging.getLogger(__name__)

# Long enough for another client to type some pages.
_QUEUE_PATIENCE = 120
_STOP_PATIENCE = 12
_RETRY_SECONDS = _LOCK_CHECK_SECONDS = 0.2


class Gestures(Service):
    """`with gestures:` is a turn at the keyboard and pointer. Turns can nest."""

    def __init__(self, guard: LockGuard, hold_seconds: float = limits.HOLD_SECONDS) -> None:
        self._guard, self._hold_seconds = guard, hold_seconds
        self._lock = threading.RLock()
        self._holds: dict[Hashable, tuple[threading.Timer, Callable[[bool], None]]] = {}
        #: The releases that a stalled desktop has yet to confirm, oldest first.
        self._owed: dict[Hashable, Callable[[bool], None]] = {}
        self._retry = waiting.Lull(_RETRY_SECONDS, self._settle_unasked)
        self._lookout = waiting.Lull(_LOCK_CHECK_SECONDS, self._let_go_if_locked)
        self._stopped = False

    def __enter__(self) -> None:
        self._take_turn()
        try:
            # A pause stops even a first key. The request of a client that has left is still done.
            with contextlib.suppress(BackendError):
                waiting.stop_if_interrupted()
            self._settle()
            self.check_unlocked()
        except BaseException:
            self._lock.release()
            raise

    def check_unlocked(self) -> None:
        """Call inside a gesture. A key that stayed down would repeat into the password prompt."""
        try:
            self._guard.refuse_if_locked()
        except PermissionDenied:
            self.release(*self._holds)
            raise

    def _let_go_if_locked(self) -> None:
        with self._lock:
            if self._holds:
                self._lookout.poke()
                with contextlib.suppress(DeskbridError):
                    self.check_unlocked()

    @contextlib.contextmanager
    def series(self) -> Iterator[Callable[[], set[Hashable]]]:
        """Keep the turn between several gestures. What it gives tells what they have left held."""
        self._take_turn()
        before = self.held()
        try:
            yield lambda: self.held() - before
        finally:
            self._lock.release()

    def _take_turn(self) -> None:
        if not self._lock.acquire(blocking=False):
            self._wait_for_turn()
        if self._stopped:
            self._lock.release()
            raise BackendError("The daemon is stopping. Nothing was sent.")

    def _wait_for_turn(self) -> None:
        """A client that gives up in the queue must not have its input sent later."""
        for step in waiting.steps(waiting.deadline(_QUEUE_PATIENCE)):
            has_turn = self._lock.acquire(timeout=waiting.remaining(step))
            try:
                waiting.checkpoint()
            except DeskbridError:
                if has_turn:
                    self._lock.release()
                raise
            if has_turn:
                return
        raise timed_out("Another client's input did not finish in time. Nothing was sent.")

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def hold(self, what: Hashable, set_pressed: Callable[[bool], None]) -> None:
        """Press something until `let_go`, the time limit, a screen lock or shutdown."""

        def expire() -> None:
            with self._lock:
                if what in self._holds and self._holds[what][0] is timer:
                    self.release(what)

        self._forget(what)
        timer = threading.Timer(self._hold_seconds, expire)
        timer.daemon = True
        self._holds[what] = timer, set_pressed
        timer.start()
        self._lookout.poke()
        try:
            set_pressed(True)
        except DeskbridError:
            self.release(what)
            raise

    def let_go(self, what: Hashable, set_pressed: Callable[[bool], None]) -> None:
        self._forget(what)
        self._owed.pop(what, None)
        try:
            set_pressed(False)
        except DeskbridError as error:
            if error.details.get("timed_out"):
                self._owed[what] = set_pressed
                self._retry.poke()
            raise

    def _settle(self) -> None:
        """No input may follow a key that is still down by mistake."""
        for what, set_pressed in list(self._owed.items()):
            try:
                self.let_go(what, set_pressed)
            except DeskbridError:
                # Otherwise the desktop has gone, and the key with it.
                if what in self._owed:
                    raise

    def _settle_unasked(self) -> None:
        with self._lock, contextlib.suppress(DeskbridError):
            self._settle()

    @contextlib.contextmanager
    def pressing(self, what: Hashable, set_pressed: Callable[[bool], None]) -> Iterator[None]:
        """Keep something pressed for the block, and release it however the block ends."""
        try:
            set_pressed(True)
            yield
        finally:
            self.let_go(what, set_pressed)

    def is_held(self, what: Hashable) -> bool:
        return what in self._holds

    def held(self) -> set[Hashable]:
        """Keysyms, and the names of buttons. Call inside a gesture."""
        return set(self._holds)

    def release_all(self) -> bool:
        """After the gesture in flight. False if that did not end in time."""
        if has_turn := self._lock.acquire(timeout=_STOP_PATIENCE):
            self.release(*self._holds)
            self._lock.release()
        return has_turn

    def stop(self) -> None:
        self._stopped = True
        self.release_all()

    def _forget(self, what: Hashable) -> None:
        if what in self._holds:
            self._holds.pop(what)[0].cancel()

    def release(self, *held: Hashable) -> None:
        """Call inside a gesture. It does not fail."""
        for what in held:
            try:
                with waiting.apart():
                    self.let_go(what, self._holds[what][1])
            except DeskbridError as error:
                log.warning("A held key or button was not released: %s", error.message)
