"""From the words of a command line to a request. argparse alone would double the start-up time."""

import os
import sys

from deskbrid.cli.table import COMMANDS, GLOBAL_OPTIONS, Option, below, next_words, options_of
from deskbrid.generated.commands import CONDITION_KINDS
from deskbrid.locations import as_the_caller_means
from deskbrid.protocol.errors import InvalidParams

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Call:
    def __init__(self, name: str, values: "dict[str, Any]") -> None:
        self.name = name
        self.socket: str | None = values.pop("socket", None)
        self.wants_json: bool = values.pop("json", False)
        self.wants_version: bool = values.pop("version", False)
        self.wants_help: bool = values.pop("help", False) or self.wants_version
        self.values = values


def parse(words: list[str]) -> Call:
    words = words[::-1]
    values: dict[str, Any] = {}
    name = ""
    while words:
        longer = f"{name}.{words[-1]}".lstrip(".").replace("-", "_")
        if _is_flag(words[-1]) and name not in COMMANDS:
            _take_flag(words, GLOBAL_OPTIONS, values, name)
        elif words[-1] == "help" and not name:
            values["help"] = words.pop()
        elif words[-1] and (longer in COMMANDS or below(longer)):
            name = longer
            words.pop()
        elif name in COMMANDS:
            break
        else:
            raise _unknown("command", words[-1], set(next_words(name)), name)
    bare: list[tuple[str, bool]] = []
    while words:
        if words[-1] == "--":
            bare += [(word, True) for word in words[-2::-1]]
            break
        if _is_flag(words[-1]):
            _take_flag(words, options_of(name), values, name)
        else:
            bare.append((words.pop(), False))
    if not values.get("help"):
        _place(bare, name, values)
    return Call(name, values)


def _is_flag(word: str) -> bool:
    return word.startswith("--") or word == "-h"


def _take_flag(
    words: list[str], options: tuple[Option, ...], values: "dict[str, Any]", command: str
) -> None:
    word = words.pop()
    flag, is_joined, text = ("--help" if word == "-h" else word).partition("=")
    name = flag[2:].replace("-", "_")
    option = next((option for option in options if option[0] == name), None)
    if option is None:
        raise _unknown("option", flag, {flag_of(option[0]) for option in options}, command)
    kind = option[1]
    if not is_joined:
        if kind == "boolean":
            text = "true"
        elif kind != "size" or (words and not _is_flag(words[-1])):
            if not words:
                raise InvalidParams(f"{flag} needs a value: {option[3]}.")
            text = words.pop()
    value = _convert(option, text, is_literal=bool(is_joined))
    if name in values:
        if not isinstance(value, list | dict) or kind in ("rect", "command"):
            raise InvalidParams(f"{flag} is given twice.")
        value = values[name] + value if isinstance(value, list) else values[name] | value
    values[name] = value


def _place(bare: list[tuple[str, bool]], command: str, values: "dict[str, Any]") -> None:
    """Give the bare words to the positional options that no flag has filled."""
    for option in options_of(command):
        name, kind, place, _, _, verbs = option
        if place == "flag" or name in values or (verbs and values.get("action") not in verbs):
            continue
        if not bare:
            if place == "required":
                raise InvalidParams(f"{name.upper()} is missing: {option[3]}. {_see_help(command)}")
        elif kind == "command" and len(bare) > 1:
            values[name], bare = (
                [os.fsencode(word).decode(errors="surrogateescape") for word, _ in bare],
                [],
            )
        elif kind == "parameters":
            values[name] = {k: v for word in bare for k, v in _convert(option, *word).items()}
            bare = []
        elif kind in ("names", "keys", "locations", "requests"):
            values[name] = [item for word in bare for item in _convert(option, *word)]
            bare = []
        else:
            values[name] = _convert(option, *bare.pop(0))
    if bare:
        raise InvalidParams(
            f"{bare[0][0]!r} is one word too many. Put quotes around text that has spaces. "
            + _see_help(command)
        )


def _convert(option: Option, text: str, is_literal: bool) -> "Any":
    name, kind = option[:2]
    if kind == "path":
        return text if text in ("-", "") else as_the_caller_means(text)
    try:
        if text == "-" and not is_literal:
            data = sys.stdin.buffer.read()
            if kind == "bytes":
                import base64

                return base64.b64encode(data).decode()
            text = data.decode() if kind == "text" else data.decode().strip()
        else:
            # Whatever the locale says, terminals send UTF-8.
            text = os.fsencode(text).decode()
        return _PARSERS[kind][0](text) if kind in _PARSERS else text
    except UnicodeDecodeError:
        raise InvalidParams(f"{name} is not UTF-8 text.") from None
    except (ValueError, KeyError):
        raise InvalidParams(f"{name} must be {_PARSERS[kind][1]}, not {text!r}.") from None


def _command(text: str) -> list[str]:
    import shlex

    return shlex.split(text)


def _requests(text: str) -> "list[Any]":
    """A list, or objects one after another as in a file of requests."""
    import json
    import re

    found, at, word = [], int(text.startswith("\ufeff")), re.compile(r"\S")
    while start := word.search(text, at):
        value, at = json.JSONDecoder().raw_decode(text, start.start())
        found += value if isinstance(value, list) else [value]
    return found


def _parameters(text: str) -> "dict[str, Any]":
    if text.startswith("{"):
        (given,) = _requests(text)
        return dict(given)
    name, value = text.split("=", 1)
    name = name.replace("-", "_")
    return {name: _convert((name, CONDITION_KINDS.get(name, ""), "", "", (), ()), value, True)}


def _is_url(text: str) -> bool:
    scheme, colon, _ = text.partition(":")
    return bool(colon) and "/" not in scheme and not os.path.exists(text)


def _rect(text: str) -> dict[str, int]:
    # Also as slurp prints it: "10,20 300x200".
    numbers = text.replace(",", " ").replace("x", " ").split()
    if "," not in text:
        raise ValueError
    return dict(zip(("x", "y", "width", "height"), map(int, numbers), strict=True))


_PARSERS: "dict[str, tuple[Any, str]]" = {
    "boolean": ({"true": True, "false": False}.__getitem__, "true or false"),
    "integer": (int, "a whole number"),
    "number": (float, "a number"),
    "names": (lambda text: [text], ""),
    "keys": (lambda text: [text], ""),
    "locations": (lambda text: [text if _is_url(text) else as_the_caller_means(text)], ""),
    "command": (_command, "a command with its quotes closed"),
    "variables": (lambda text: dict([text.split("=", 1)]), "NAME=VALUE"),
    "requests": (_requests, "requests in JSON"),
    "parameters": (_parameters, "NAME=VALUE, or an object in JSON"),
    "rect": (_rect, "X,Y,WIDTH,HEIGHT"),
}


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def _see_help(command: str) -> str:
    return f"See: {' '.join(['deskbrid', *command.split('.'), '--help'])}".replace("  ", " ")


def _unknown(what: str, word: str, known: set[str], command: str) -> InvalidParams:
    from deskbrid.protocol.phrases import did_you_mean, nearest

    hint = did_you_mean(nearest(word, known)[:1], _see_help(command))
    return InvalidParams(f"There is no {what} {word!r}. {hint}")
