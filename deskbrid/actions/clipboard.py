"""The clipboard and its history."""

import base64
import contextlib
from typing import Annotated, NotRequired, TypedDict

from deskbrid.backends.ports import SECRET_HINT, TEXT, Clipboard
from deskbrid.control.history import ClipboardHistory
from deskbrid.protocol import limits
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import InvalidParams, NotFound
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import HistoryEntry, Selection

WhichSelection = Annotated[Selection, Param("primary is what a middle click pastes")]


class Content(TypedDict):
    text: NotRequired[str]
    data: NotRequired[str]
    mime_types: list[str]


class Written(TypedDict):
    bytes: int


class History(TypedDict):
    entries: list[HistoryEntry]


class Cleared(TypedDict):
    cleared: int


def _normalised(mime_type: str | None) -> str:
    is_plain_text = (mime_type or TEXT).lower().replace(" ", "") in ("text/plain", TEXT)
    return TEXT if is_plain_text or not mime_type else mime_type


@action("clipboard.read", effect="read")
def read(
    clipboard: Clipboard,
    /,
    *,
    mime_type: Annotated[str | None, Param("The type to read; by default plain text")] = None,
    selection: WhichSelection = "clipboard",
) -> Content:
    """Read the clipboard, byte for byte.

    Text comes as text; other types, and text that is not UTF-8, come as data in base64.
    mime_types lists all that is on offer. An empty clipboard reads as empty text.
    """
    wanted, offered = _normalised(mime_type), clipboard.mime_types(selection)
    if not offered and wanted == TEXT:
        return {"text": "", "mime_types": []}
    data = clipboard.read(selection, wanted) if wanted in offered else None
    if data is None:
        raise NotFound(
            f"The {selection} holds no {quote(mime_type) if mime_type else 'text'}. "
            f"Its types, for mime_type, are: {', '.join(offered) or 'none'}.",
            mime_types=offered,
        )
    if wanted.startswith("text/"):
        with contextlib.suppress(UnicodeDecodeError):
            return {"text": data.decode(), "mime_types": offered}
    return {"data": base64.b64encode(data).decode(), "mime_types": offered}


def _check_content(mime_type: str = "", **given: object) -> None:
    if ("text" in given) == ("data" in given) or ("data" in given and not mime_type):
        raise InvalidParams("clipboard.write needs either text, or data with its mime_type.")
    if mime_type and "/" not in mime_type:
        raise InvalidParams(f"mime_type must look like image/png, not {quote(mime_type)}.")


@action("clipboard.write", effect="change", example={"text": "Hello!"}, check=_check_content)
def write(
    clipboard: Clipboard,
    kept: ClipboardHistory,
    /,
    *,
    text: Annotated[str | None, Param("The text to copy", "text", positional=True)] = None,
    data: Annotated[bytes | None, Param("Or any bytes, in base64, with mime_type")] = None,
    mime_type: Annotated[str | None, Param("The content's type; by default plain text")] = None,
    selection: WhichSelection = "clipboard",
    secret: Annotated[bool, Param("Keep it out of every clipboard history")] = False,
) -> Written:
    """Copy text or data.

    It stays until something else is copied or the daemon ends.
    """
    payload = (data or b"") if text is None else text.encode()
    content = {_normalised(mime_type): payload, **({SECRET_HINT: b"secret"} if secret else {})}
    clipboard.write(selection, content)
    if selection == "clipboard":
        kept.copied(list(content), lambda: payload)
    return {"bytes": len(payload)}


@action("clipboard.history", effect="read", example={"limit": 5})
def history(
    kept: ClipboardHistory,
    /,
    *,
    limit: Annotated[
        int, Param("The most entries to return", range=(1, 1000000))
    ] = limits.HISTORY_ENTRIES,
    query: Annotated[str, Param("Only entries that hold this, in any case", "text")] = "",
) -> History:
    """List the texts that any app has copied, newest first.

    The history is in memory only, and never holds what a password manager marked as secret.
    """
    kept.check()
    wanted = query.casefold()
    return {"entries": [e for e in kept.entries() if wanted in e["text"].casefold()][:limit]}


@action("clipboard.history.clear", effect="change")
def clear_history(kept: ClipboardHistory, /) -> Cleared:
    """Forget the clipboard's history."""
    return {"cleared": kept.clear()}
