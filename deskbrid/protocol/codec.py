"""Messages to lines of JSON, and a stream of bytes to lines. Every command loads this."""

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

#: How an event's line begins, and what stands around the data of a reply that is ok.
EVENT = b'{"type":"event"'
_OK, _AFTER_DATA = '{"type":"response","status":"ok","data":', ',"request_id":'

_LONG_TEXT = 4096
# A piece stays in the processor's cache, and other threads get their turn between two.
_PIECE, _RECORDS_A_PIECE = 1 << 16, 256
# It never leaves the process, so no text can hold it.
_MARK = os.urandom(16).hex()
#: Other lists hold records, which are many and short.
_LISTS_OF_MESSAGES = ("steps", "results", "content")
_ESCAPES = {
    bytes([code]): json.dumps(chr(code))[1:-1].encode() for code in (*b'\\"', *range(ord(" ")))
}
_PLAIN = bytes(range(256)).translate(None, b"".join(_ESCAPES))

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def encode(message: object) -> bytes:
    return b"".join(pieces(message))


def pieces(message: object, before: str = "", after: str = "") -> "Iterable[bytes]":
    """Its line, to be sent while the rest is made. A short line is one piece.

    `json` escapes a character at a time and lets no other thread run. So long texts and lists are
    set aside, and encoded a piece at a time.
    """
    aside: list[Iterable[bytes]] = []
    frame = _utf8(f"{before}{to_json(_set_aside(message, aside))}{after}\n")
    return _filled(frame, aside) if aside else (frame,)


def _utf8(text: str) -> bytes:
    # A lone surrogate, which a client can put in its id, travels as a JSON escape.
    return text.encode("utf-8", "backslashreplace")


def _set_aside(message: "Any", aside: "list[Iterable[bytes]]") -> "Any":
    if type(message) is not dict:
        return message
    frame = message.copy()
    for key, value in frame.items():
        if (kind := type(value)) is str:
            if len(value) > _LONG_TEXT:
                frame[key] = _MARK
                aside.append(_text_pieces(value))
        elif kind is dict:
            frame[key] = _set_aside(value, aside)
        elif kind is list and len(value) > _RECORDS_A_PIECE:
            frame[key] = _MARK
            # Now, since this can fail, and half a line must not have been sent by then.
            aside.append(list(_list_pieces(value)))
        elif kind is list and key in _LISTS_OF_MESSAGES:
            frame[key] = [_set_aside(item, aside) for item in value]
    return frame


def _filled(frame: bytes, aside: "list[Iterable[bytes]]") -> "Iterator[bytes]":
    piece, *gaps = frame.split(f'"{_MARK}"'.encode())
    for parts, gap in zip(aside, gaps, strict=True):
        for part in parts:
            if len(piece) >= _PIECE:
                yield piece
                piece = b""
            piece += part
        piece += gap
    yield piece


def _list_pieces(items: "list[Any]") -> "Iterator[bytes]":
    for start in range(0, len(items), _RECORDS_A_PIECE):
        yield b"," if start else b"["
        yield _utf8(to_json(items[start : start + _RECORDS_A_PIECE])[1:-1])
    yield b"]"


def _text_pieces(text: str) -> "Iterator[bytes]":
    yield b'"'
    for start in range(0, len(text), _PIECE):
        yield _escaped(text[start : start + _PIECE])
    yield b'"'


def _escaped(text: str) -> bytes:
    try:
        data = text.encode()
    except UnicodeEncodeError:
        return _utf8(to_json(text)[1:-1])
    if special := data.translate(None, _PLAIN):
        for character, escape in _ESCAPES.items():
            if character in special:
                data = data.replace(character, escape)
    return data


def with_envelope(data: object, made_id: str) -> "Iterable[bytes]":
    """The usual reply: it is ok, and its request had no id."""
    return pieces(data, _OK, f'{_AFTER_DATA}"{made_id}"}}')


def bare_data(reply: bytearray) -> memoryview | None:
    """The JSON of such a reply's data, not parsed. None if it is an error."""
    if reply.startswith(_OK.encode()):
        return memoryview(reply)[len(_OK) : reply.rindex(_AFTER_DATA.encode())]
    return None


class Unread:
    """What has come from a stream. A long line is searched once and never copied."""

    def __init__(self) -> None:
        self.data = bytearray()
        self._searched = 0

    def line(self, received: bytes = b"") -> bytearray | None:
        """Adds what was received. Takes the next line, with its newline, if all of it has come."""
        data = self.data
        data += received
        if not (end := data.find(b"\n", self._searched) + 1):
            self._searched = len(data)
            return None
        self._searched = 0
        if 2 * end < len(data):
            line = data[:end]
            del data[:end]
            return line
        self.data = data[end:]
        del data[end:]
        return data

    def rest(self) -> bytearray:
        rest, self.data, self._searched = self.data, bytearray(), 0
        return rest
