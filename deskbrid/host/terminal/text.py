"""From what a program sends to a terminal to plain text, however the stream is cut."""

import re

_STRING = r"[\]PX^_][^\x07\x1b\n]*"
#: The rest of an escape sequence. A string that lacks its terminator ends with its line.
AFTER_ESCAPE = rf"(?:\[[0-?]*[ -/]*[@-~]|{_STRING}(?:\x07|\x1b\\)?|[ -/]*[0-~])"

_WHOLE = re.compile(rf"\x1b{AFTER_ESCAPE}".encode())
_UNFINISHED = re.compile(rf"\x1b(?:\[[0-?]*[ -/]*|{_STRING}\x1b?|[ -/]*)\Z".encode())
_PART_OF_CHARACTER = re.compile(
    rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z"
)
_CONTINUATION = re.compile(rb"[\x80-\xbf]{0,3}")
_ALL_BUT_LEFT = re.compile(rf"\x1b(?!\[[0-9]{{0,4}}D){AFTER_ESCAPE}?".encode())
_BACK = re.compile(r"\x08|\x1b\[([0-9]*)D")
_INVISIBLE = bytes([*range(8), 11, 12, *range(14, 27), *range(28, 32), 127])
_RETURNS = re.compile(r"\r\r*")

#: What `plain` needs to know of the text before: a line has just begun, or is under way.
LINE_START, _MID_LINE = "\n", "\0"


def whole_length(data: bytes | bytearray) -> int:
    """The length without a last character or escape sequence that has yet to be completed."""
    last = data.rfind(b"\x1b")
    if last >= 0:
        # A final escape can be the first half of a string's terminator.
        first = max(0, data.rfind(b"\x1b", 0, last)) if last == len(data) - 1 else last
        if unfinished := _UNFINISHED.search(data, first):
            return unfinished.start()
    part = _PART_OF_CHARACTER.search(data, max(0, len(data) - 3))
    return part.start() if part else len(data)


def next_boundary(data: bytes | bytearray, offset: int) -> int:
    """The first place from the offset on that is inside no character or escape sequence."""
    escape = data.rfind(b"\x1b", 0, offset)
    if escape >= 0 and (sequence := _WHOLE.match(data, escape)):
        offset = max(offset, sequence.end())
    rest = _CONTINUATION.match(data, offset)
    return rest.end() if rest else offset


def plain(data: bytes | bytearray, context: str) -> tuple[str, str]:
    """The text, and the context for the data that follows.

    What has been read cannot be taken back, so a line that is redrawn comes again as a new one.
    """
    if b"\x1b" in data:
        data = _ALL_BUT_LEFT.sub(b"", data.replace(b"\b\x1b[K", b"\b \b"))
    text = (context + data.translate(None, _INVISIBLE).decode(errors="replace")).replace(
        "\r\n", "\n"
    )
    pending = ""
    if "\r" in text:
        text = _RETURNS.sub("\r", text).replace("\r\n", "\n").replace("\n\r", "\n")
        pending = "\r" if text.endswith("\r") else ""
        text = text.removesuffix("\r").replace("\r", "\n")
    context = (LINE_START if text.endswith("\n") else _MID_LINE) + pending
    text = text[1:]
    return (_retyped(text) if "\b" in text or "\x1b" in text else text), context


def _retyped(text: str) -> str:
    """What is printed after the cursor has moved left replaces the rest of its line."""
    first, *others = _BACK.split(text)
    kept, back = list(first), 0
    for steps, part in zip(others[::2], others[1::2], strict=True):
        back += int(steps or 0) or 1
        if part:
            while back and kept and "\n" not in (kept[-1], part[0]):
                kept.pop()
                back -= 1
            kept += part
            back = 0
    return "".join(kept)
