"""The command table and the client's methods."""

import json
import pprint
import shlex
import textwrap
from typing import Any

from deskbrid.generator.shapes import spell
from deskbrid.protocol import records as shared
from deskbrid.protocol.action import ACTIONS, ASYNC, CONDITIONS, ENVELOPE, Action
from deskbrid.protocol.parameters import Param

NOTICE = '"""Written by `make generate`. Change the action, not this file."""\n'
# Subscriptions and watches end with their connection: see `events` and `files watch`.
_NEED_A_CONNECTION = ("events.subscribe", "events.unsubscribe", "files.unwatch", "profile.use")
_PYTHON_TYPES = {
    "boolean": "bool",
    "integer": "int",
    "number": "float",
    "text": "str",
    "name": "str | int",
    "path": "str | PathLike[str]",
    "bytes": "bytes",
    "names": "list[str]",
    "locations": "list[str]",
    "keys": "str | list[str]",
    "command": "list[str]",
    "variables": "dict[str, str]",
    "requests": "list[dict[str, Any]]",
    "parameters": "dict[str, Any]",
    "rect": "Rect",
}


def help_text(param: Param) -> str:
    has_default = param.default not in (None, "", 0)
    return f"{param.help} (default {param.default})" if has_default else param.help


def _place(param: Param) -> str:
    if param.required or param.required_for:
        return "required"
    return "positional" if param.positional else "flag"


def _option(param: Param) -> tuple[object, ...]:
    verbs = param.required_for or param.only_for
    return param.name, param.kind, _place(param), help_text(param), param.choices, verbs


def command_example(action: Action) -> str:
    words = ["deskbrid", *action.name.split(".")]
    for name, param in action.params.items():
        if name in action.example:
            value = action.example[name]
            words += [] if _place(param) != "flag" else ["--" + name.replace("_", "-")]
            words += _words(param, value)
    return shlex.join(words)


def _words(param: Param, value: Any) -> list[str]:
    if param.kind == "requests":
        return list(map(json.dumps, value))
    if param.kind == "command" and _place(param) == "flag":
        return [shlex.join(value)]
    if param.kind == "parameters":
        return [f"{name}={each}" for name, each in value.items()]
    return value if isinstance(value, list) else [str(value)]


def commands() -> str:
    table = {
        name: (
            action.description,
            tuple(map(_option, action.params.values())),
            command_example(action),
        )
        for name, action in sorted(ACTIONS.items())
        if name not in _NEED_A_CONNECTION
    }
    kinds = {name: p.kind for each in CONDITIONS.values() for name, p in each.params.items()}
    return (
        f"{NOTICE}\nENVELOPE = {pprint.pformat(tuple(map(_option, ENVELOPE)), width=100)}\n"
        f"CONDITION_KINDS = {pprint.pformat(kinds, width=100)}\n"
        f"ACTION_COMMANDS = {pprint.pformat(table, width=100)}\n"
    )


def homes() -> str:
    return (
        f"{NOTICE}\nACTION_HOMES = {pprint.pformat(ACTIONS.homes)}\n"
        f"CONDITION_HOMES = {pprint.pformat(CONDITIONS.homes)}\n"
    )


def _method(action: Action, records: dict[str, Any]) -> str:
    def declaration(param: Param) -> str:
        choices = f"Literal[{', '.join(map(repr, param.choices))}]"
        kind = choices if param.choices else _PYTHON_TYPES[param.kind]
        return f"{param.name}: {kind}" if param.required else f"{param.name}: {kind} | None = None"

    # async changes the result, so it has a method of its own: `Client.start`.
    params = [*action.params.values(), *(param for param in ENVELOPE if param is not ASYNC)]
    # The order of a positional parameter is a promise, so only the obvious ones have one.
    leading = [p for p in params if p.required] + [p for p in params if p.positional]
    rest = [param for param in params if param not in leading]
    signature = ["self", *map(declaration, leading), "*", *map(declaration, rest)]
    notes = "".join(f"\n{param.name}: {help_text(param)}." for param in action.params.values())
    result = spell(action.result, records)
    arguments = "".join(f"        {param.name}={param.name},\n" for param in params)
    return (
        f"def {action.name.replace('.', '_')}(\n"
        + "".join(f"    {each},\n" for each in signature)
        + f") -> {result}:\n"
        + textwrap.indent(f'"""{action.description}\n{notes}'.rstrip() + '\n"""\n', "    ")
        + f"    reply: {result} = self.call(\n        {action.name!r},\n{arguments}    )\n"
        + "    return reply\n"
    )


def _record(name: str, record: Any) -> str:
    fields = (f"    {key}: {spell(kind, {})}\n" for key, kind in record.__annotations__.items())
    return f"class {name}(TypedDict):\n{''.join(fields)}"


def methods() -> str:
    records: dict[str, Any] = {}
    body = "\n".join(_method(action, records) for _, action in sorted(ACTIONS.items()))
    imported = sorted(name for name, kind in records.items() if kind.__module__ == shared.__name__)
    own = [_record(name, record) for name, record in records.items() if name not in imported]
    return "\n\n".join(
        (
            f"{NOTICE}\nfrom abc import ABC, abstractmethod\nfrom os import PathLike\n"
            "from typing import Any, Literal, NotRequired, TypedDict\n\n"
            f"from {shared.__name__} import {', '.join(imported)}\n",
            *own,
            "class ActionMethods(ABC):\n    @abstractmethod\n"
            "    def call(self, action: str, /, **params: object) -> Any: ...\n\n"
            + textwrap.indent(body, "    "),
        )
    )
