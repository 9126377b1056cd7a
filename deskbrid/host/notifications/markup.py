"""A notification's body is markup on most servers, and text to our clients."""

import re

#: Marks a body that we sent unescaped, because the server reads no markup.
PLAIN_HINT = "x-deskbrid-plain"

_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_MARKUP = r"</?(?:[biu]|(?:a|img|span)(?:\s[^<>]*)?)/?>|&(\w+|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});"


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def as_text(body: str) -> str:
    """What the user sees. Anything that is not well-formed stays as it is."""
    return re.sub(_MARKUP, _shown, body) if "<" in body or "&" in body else body


def _shown(found: re.Match[str]) -> str:
    if not (entity := found[1]):
        return ""
    if not entity.startswith("#"):
        return _ENTITIES.get(entity, found[0])
    code = int(entity[2:], 16) if entity[1] == "x" else int(entity[1:])
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code < 0x110000 else found[0]
