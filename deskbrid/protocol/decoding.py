"""A client's line as a request: JSON, and stricter than `json` is by itself."""

import json
import math
from typing import Any

from deskbrid.protocol import limits
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.phrases import quote

_EXAMPLE = 'Send one JSON object a line, such as {"type": "ping"}.'


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise InvalidParams(f"The key {quote(key)} is given twice. Keep one.")
            seen.add(key)
    return members


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise InvalidParams(f"{quote(text)} is not a finite number.")
    return number


STRICT_JSON = json.JSONDecoder(
    object_pairs_hook=_unique_keys, parse_float=_finite, parse_constant=_finite
)


def _too_deep() -> InvalidParams:
    return InvalidParams(
        f"The request is nested deeper than the limit of {limits.JSON_DEPTH} levels.",
        limit="json_depth",
        value=limits.JSON_DEPTH,
    )


def _check_depth(request: dict[str, Any]) -> None:
    level: list[Any] = [request]
    for _ in range(limits.JSON_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    raise _too_deep()


def decode(line: bytearray) -> dict[str, Any]:
    """The line must not begin with white space."""
    try:
        request, end = STRICT_JSON.raw_decode(text := line.decode())
        if text[end:].strip():
            raise json.JSONDecodeError("Extra data", text, end)
    except UnicodeDecodeError as error:
        raise InvalidParams(f"The request is not UTF-8, at byte {error.start}.") from None
    except json.JSONDecodeError as error:
        raise InvalidParams(
            f"The request is not JSON: {error.msg} (character {error.pos + 1}). {_EXAMPLE}"
        ) from None
    except ValueError:
        raise InvalidParams("The request holds a number with too many digits.") from None
    except RecursionError:
        raise _too_deep() from None
    if not isinstance(request, dict):
        raise InvalidParams(f"The request is {quote(request)}, not an object. {_EXAMPLE}")
    if len(line) > 2 * limits.JSON_DEPTH:
        _check_depth(request)
    return request


def salvage_id(line: bytearray) -> str | int | None:
    """The id of a line that `decode` refused, if ordinary JSON parsing finds one."""
    try:
        found = json.loads(line)["id"]
    except (ValueError, RecursionError, LookupError, TypeError):
        return None
    return found if type(found) in (str, int) else None
