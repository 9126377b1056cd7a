"""COMPOUND_TEXT, the ISO 2022 encoding in which xterm and other Xlib apps give their titles."""

import re

_PIECE = re.compile(
    rb"\x1b%G(.*?)(?:\x1b%@|\Z)|\x1b([ -/]+)([0-~])|([^\x1b\x80-\xff]+|[\x80-\xff]+)", re.S
)
_ISO_8859_PARTS = dict(zip(b"ABCDLGFHMVTY_bf", (*range(1, 12), *range(13, 17)), strict=True))
_TWO_BYTE_SETS = {b"A": "gb2312", b"B": "euc_jp", b"C": "euc_kr"}
_SET_HIGH_BIT = bytes(byte | 0x80 if byte > 0x20 else byte for byte in range(256))


def decode(data: bytes) -> str:
    # The codec for bytes below 128, and for those above. Escapes switch each.
    halves, text = ["ascii", "latin-1"], []
    for utf8, kind, final, run in _PIECE.findall(data):
        if kind == b"-":
            halves[1] = f"iso8859-{_ISO_8859_PARTS.get(final[0], 1)}"
        elif kind.startswith(b"$"):
            halves[kind.endswith(b")")] = _TWO_BYTE_SETS.get(final, "utf-8")
        elif kind:
            halves[kind == b")"] = "shift_jis" if kind == b")" else "ascii"
        elif utf8:
            text.append(utf8.decode(errors="replace"))
        elif run:
            codec = halves[run[0] >> 7]
            text.append(
                (run if codec == "ascii" else run.translate(_SET_HIGH_BIT)).decode(codec, "replace")
            )
    return "".join(text)
