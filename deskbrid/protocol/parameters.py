"""The closed list of wire types, and how a parameter of each is checked and described."""

import binascii
import contextlib
import os.path
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from deskbrid.protocol import limits
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.phrases import did_you_mean, nearest, quote
from deskbrid.protocol.records import Rect

COORDINATE_RANGE = (-32767, 32767)
SIZE_RANGE = (1, 32767)


@dataclass(frozen=True)
class Param:
    """Describes a parameter, as in `x: Annotated[int, Param("Left edge")]`."""

    help: str
    #: A key of KINDS; by default, the one for the annotated type.
    kind: str = ""
    range: tuple[float, float] | None = None
    #: The command line takes it as a bare word although it is optional.
    positional: bool = False
    #: The values of the `action` parameter that it goes with.
    only_for: tuple[str, ...] = ()
    #: The same, where those actions cannot do without it.
    required_for: tuple[str, ...] = ()
    #: The action whose work giving it amounts to. A profile must allow that one too.
    implies: str = ""
    # The rest comes from the signature.
    name: str = ""
    required: bool = False
    default: Any = None
    choices: tuple[Any, ...] = ()

    def check(self, value: Any) -> Any:
        """The value as the handler takes it."""
        try:
            checked = KINDS[self.kind].check(value)
        except _WrongType:
            expected = KINDS[self.kind].expected
            raise InvalidParams(f"{self.name} must be {expected}, not {quote(value)}.") from None
        except ValueError as error:
            raise InvalidParams(f"{self.name} {error}.") from None
        if self.choices and (checked := checked.lower().replace("-", "_")) not in self.choices:
            names = [str(choice) for choice in self.choices]
            hint = did_you_mean(nearest(str(checked), names)[:1], "")
            raise InvalidParams(
                f"{self.name} must be one of {', '.join(names)}, not {quote(value)}. {hint}".strip()
            )
        if self.range and not self.range[0] <= checked <= self.range[1]:
            raise InvalidParams(f"{self.name} must be from {self.range[0]} to {self.range[1]}.")
        return checked

    def schema(self) -> dict[str, Any]:
        schema = {**KINDS[self.kind].schema, "description": self.help}
        if self.choices:
            schema["enum"] = list(self.choices)
        if self.range:
            schema["minimum"], schema["maximum"] = self.range
        if self.default not in (None, ""):
            schema["default"] = self.default
        return schema


def declare(name: str, annotation: Any, *, required: bool = False, default: Any = None) -> Param:
    """Complete the Param inside an annotation from what the signature says."""
    param = None
    while (origin := get_origin(annotation)) in (Annotated, Union, UnionType):
        if origin is Annotated:
            param = param or annotation.__metadata__[-1]
        annotation = next(inner for inner in get_args(annotation) if inner is not NoneType)
    if not isinstance(param, Param):
        raise TypeError(f"{name} needs Annotated[..., Param(...)]")
    choices = get_args(annotation) if origin is Literal else ()
    kind = param.kind or _KIND_OF_TYPE[type(choices[0]) if choices else annotation]
    return replace(param, name=name, kind=kind, required=required, default=default, choices=choices)


class _WrongType(Exception):
    pass


def _exactly(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise _WrongType
    return value


def _integer(value: Any) -> Any:
    # Many JSON writers have only one kind of number.
    return int(value) if type(value) is float and value.is_integer() else _exactly(int, value)


def _number(value: Any) -> Any:
    return value if type(value) is int else _exactly(float, value)


def _text(value: Any) -> Any:
    try:
        if not _exactly(str, value).isascii():
            value.encode("utf-16")  # It refuses what UTF-8 does, in a third of the time.
    except UnicodeEncodeError as error:
        raise ValueError(f"is not valid Unicode, at character {error.start + 1}") from None
    return value


def _word(value: Any) -> Any:
    if "\0" in _text(value):
        raise ValueError("must not hold a NUL character")
    return value


def _name(value: Any) -> Any:
    value = str(value) if type(value) is int else _word(value)
    if not value:
        raise ValueError("must not be empty")
    if len(value) > limits.NAME_CHARACTERS:
        raise ValueError(f"is longer than the limit of {limits.NAME_CHARACTERS} characters")
    return value


def _path(value: Any) -> Any:
    path = os.path.expanduser(_name(_text(value)))
    if not os.path.isabs(path):
        raise ValueError(f"must be an absolute path or start with ~, not {quote(value)}")
    if re.match(r"/(dev/(std(in|out|err)|fd)|proc/(thread-)?self)(/|$)", os.path.normpath(path)):
        raise ValueError("would mean the daemon's own descriptors or process, not the caller's")
    return path


def _bounded(kind: type, value: Any) -> Any:
    if len(_exactly(kind, value)) > limits.LIST_ITEMS:
        raise ValueError(f"has more than the limit of {limits.LIST_ITEMS} items")
    return value


def _items(check: Callable[[Any], Any], value: Any) -> Any:
    if not _bounded(list, value):
        raise ValueError("must not be empty")
    try:
        return [check(item) for item in value]
    except _WrongType:
        raise ValueError("must hold only strings") from None


def _names(value: Any) -> Any:
    return _items(_name, [value] if type(value) is str else value)


def _keys(value: Any) -> Any:
    # A plus that follows a plus is the key itself: "ctrl++".
    parts = [part for item in _names(value) for part in re.split(r"(?<=[^+])\+", item)]
    return _items(_name, [part.strip() or part for part in parts])


def _variables(value: Any) -> Any:
    for name, content in _bounded(dict, value).items():
        if "=" in _name(name) or type(content) is not str:
            raise ValueError(f"must map names without '=' to strings; {quote(name)} does not")
        _word(content)
    return value


def _requests(value: Any) -> Any:
    if len(_exactly(list, value)) > limits.BATCH_STEPS:
        raise InvalidParams(
            f"A batch has a limit of {limits.BATCH_STEPS} steps. Send several.",
            limit="batch_steps",
            value=limits.BATCH_STEPS,
        )
    if not value or any(type(item) is not dict for item in value):
        raise ValueError('must hold one or more requests, such as {"type": "ping"}')
    return value


def _rect(value: Any) -> Any:
    if _exactly(dict, value).keys() != _RECT_FIELDS.keys():
        raise ValueError("must have exactly the keys x, y, width and height")
    return {name: field.check(value[name]) for name, field in _RECT_FIELDS.items()}


def _bytes(value: Any) -> Any:
    with contextlib.suppress(ValueError):
        return binascii.a2b_base64(_exactly(str, value), strict_mode=True)
    try:
        # base64(1) wraps its output.
        return binascii.a2b_base64("".join(value.split()), strict_mode=True)
    except ValueError:
        raise ValueError("is not valid base64") from None


class Kind(NamedTuple):
    expected: str
    check: Callable[[Any], Any]
    schema: dict[str, Any]


_RECT_FIELDS = {
    name: Param("", "integer", span, name=f"the region's {name}")
    for name, span in (
        ("x", COORDINATE_RANGE),
        ("y", COORDINATE_RANGE),
        ("width", SIZE_RANGE),
        ("height", SIZE_RANGE),
    )
}
_STRING = {"type": "string"}
_STRINGS = {"type": "array", "items": _STRING}
KINDS = {
    "boolean": Kind("true or false", lambda value: _exactly(bool, value), {"type": "boolean"}),
    "integer": Kind("a whole number", _integer, {"type": "integer"}),
    "number": Kind("a number", _number, {"type": "number"}),
    "text": Kind("a string", _text, _STRING),
    "name": Kind("a string", _name, _STRING),
    "path": Kind("a path", _path, _STRING),
    "bytes": Kind("a base64 string", _bytes, _STRING),
    "names": Kind("a list of strings", _names, _STRINGS),
    # The command line resolves the relative paths among these.
    "locations": Kind("a list of paths or URLs", _names, _STRINGS),
    "keys": Kind('a list of keys, or a string such as "ctrl+s"', _keys, _STRINGS),
    "command": Kind(
        'a list such as ["xterm", "-e", "top"]', lambda value: _items(_word, value), _STRINGS
    ),
    "variables": Kind(
        "an object of strings", _variables, {"type": "object", "additionalProperties": _STRING}
    ),
    "requests": Kind(
        "a list of requests", _requests, {"type": "array", "items": {"type": "object"}}
    ),
    "parameters": Kind("an object", lambda value: _bounded(dict, value), {"type": "object"}),
    "rect": Kind(
        "an object with x, y, width and height",
        _rect,
        {
            "type": "object",
            "properties": {name: {"type": "integer"} for name in _RECT_FIELDS},
            "required": list(_RECT_FIELDS),
        },
    ),
}
_KIND_OF_TYPE: dict[Any, str] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "name",
    bytes: "bytes",
    list[str]: "names",
    dict[str, str]: "variables",
    Rect: "rect",
}
