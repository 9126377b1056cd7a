"""What every desktop's clipboard has in common."""

import contextlib
import logging
import os
import queue
import select
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from deskbrid import waiting
from deskbrid.backends.desktop import Observer
from deskbrid.backends.ports import SECRET_HINT, TEXT, TEXT_NAMES, Clipboard, OnRead
from deskbrid.protocol import limits
from deskbrid.protocol.errors import BackendError, DeskbridError, InvalidParams, timed_out

log = logging.getLogger(__name__)

PIPE_BYTES = 1 << 20
_ABANDONED_MS = 30000
# Requests to an X app, and other spellings of the text, which are not content of their own.
_NOT_CONTENT = {
    *("", "TARGETS", "MULTIPLE", "TIMESTAMP", "SAVE_TARGETS", "DELETE", "INSERT_SELECTION"),
    *("INSERT_PROPERTY", "LENGTH", "LIST_LENGTH", "COMPOUND_TEXT", *TEXT_NAMES),
    # Klipper's word to KWin, which would drop a copy of ours that repeated it.
    "application/x-kde-onlyReplaceEmpty",
}


def content_types(offered: Iterable[str]) -> list[str]:
    """What an app offers, as the Clipboard port lists it."""
    names = dict.fromkeys(offered)
    text = [TEXT] if names.keys() & TEXT_NAMES else []
    return text + [name for name in names if name not in _NOT_CONTENT]


def name_to_ask_for(mime_type: str, offered: Iterable[str]) -> str:
    names = set(offered) if mime_type == TEXT else ()
    return next((name for name in TEXT_NAMES if name in names), mime_type)


def names_to_offer(content: Mapping[str, bytes]) -> list[str]:
    return list(dict.fromkeys((*(TEXT_NAMES if TEXT in content else ()), *content)))


def owner_stalled() -> BackendError:
    return timed_out("The app that owns the clipboard did not answer in time. It may be stopped.")


def too_large() -> InvalidParams:
    return InvalidParams(
        f"The clipboard holds more than the limit of {limits.CLIPBOARD_BYTES >> 20} MiB.",
        limit="clipboard_bytes",
        value=limits.CLIPBOARD_BYTES,
    )


def drain(pipe: int) -> bytes:
    data, readable = bytearray(), select.poll()
    readable.register(pipe, select.POLLIN)
    while readable.poll(waiting.remaining(waiting.deadline(at_least=0.2)) * 1000):
        if not (piece := os.read(pipe, PIPE_BYTES)):
            return bytes(data)
        data += piece
        if len(data) > limits.CLIPBOARD_BYTES:
            raise too_large()
    raise owner_stalled()


def serve(
    pipe: int,
    content: Mapping[str, bytes],
    name: str,
    on_read: OnRead | None,
    reader: int | None = None,
) -> None:
    """Give a reader the content that goes by this name, and close the pipe."""
    data = content.get(name if name in content else TEXT, b"")
    rest, writable = memoryview(data), select.poll()
    writable.register(pipe, select.POLLOUT)
    with contextlib.suppress(OSError):
        os.set_blocking(pipe, False)
        while rest and writable.poll(_ABANDONED_MS):
            rest = rest[os.write(pipe, rest) :]
    os.close(pipe)
    if on_read and name != SECRET_HINT and not rest:
        on_read(reader)


class CopyReporter:
    """Tells the observer of other apps' copies, on a thread that may wait for those apps."""

    def __init__(
        self,
        clipboard: Clipboard,
        observer: Observer,
        catch_up: Callable[[], object],
        is_harmless_to_read: Callable[[], bool] = lambda: True,
    ) -> None:
        self._clipboard, self._observer, self._catch_up = clipboard, observer, catch_up
        self._is_harmless_to_read = is_harmless_to_read
        self._changes = 0
        self._foreign: queue.SimpleQueue[int | None] = queue.SimpleQueue()

    def start(self) -> None:
        threading.Thread(target=self._report, name="copies", daemon=True).start()

    def changed(self, *, is_ours: bool) -> None:
        self._changes += 1
        if not is_ours:
            self._foreign.put(self._changes)

    def stop(self) -> None:
        self._foreign.put(None)

    def _report(self) -> None:
        while (number := self._foreign.get()) is not None:
            try:
                if number == self._changes:
                    offered = self._clipboard.mime_types("clipboard")
                    if self._is_latest(number):
                        self._observer.copied(offered, partial(self._read, number))
            except DeskbridError as error:
                log.debug("A copy could not be read: %s", error.message)

    def _read(self, number: int) -> bytes | None:
        text = self._clipboard.read("clipboard", TEXT) if self._is_harmless_to_read() else None
        # The text of a newer copy, which may be a secret, must not pass for this one's.
        return text if self._is_latest(number) else None

    def _is_latest(self, number: int) -> bool:
        self._catch_up()
        return number == self._changes
