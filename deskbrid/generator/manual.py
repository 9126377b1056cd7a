"""The man pages: prose from `man/*.in`, with the tables filled in from the declarations."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import Any, is_typeddict

from deskbrid import __version__
from deskbrid.cli import help as cli_help
from deskbrid.cli.table import COMMANDS, GLOBAL_OPTIONS, Option
from deskbrid.daemon.config import SETTINGS
from deskbrid.generated.commands import ENVELOPE
from deskbrid.generator.code import help_text
from deskbrid.generator.exchanges import RECORDED, laid_out
from deskbrid.generator.shapes import spell
from deskbrid.protocol import errors
from deskbrid.protocol.action import ACTIONS, Action
from deskbrid.protocol.events import EVENTS
from deskbrid.protocol.parameters import KINDS, Param


def _escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return re.sub(r"^\.", r"\\&.", text, flags=re.MULTILINE)


def _prose(text: str) -> str:
    """A sentence a line, as roff likes it."""
    paragraphs = (re.sub(r"(?<=\.) ", "\n", " ".join(each.split())) for each in text.split("\n\n"))
    return "\n.PP\n".join(map(_escape, paragraphs))


def _items(rows: Iterable[tuple[str, str]]) -> list[str]:
    return [f".TP\n\\fB{_escape(term)}\\fR\n{_prose(text)}" for term, text in rows]


def _example(text: str) -> str:
    return f".IP\n.EX\n{_escape(text)}\n.EE"


def _options(options: Iterable[Option]) -> list[str]:
    return _items((label, f"{text}.") for label, text in map(cli_help.describe, options))


def _commands() -> list[str]:
    lines = []
    for name, (description, options, example) in COMMANDS.items():
        usage = cli_help.usage(name).removeprefix("deskbrid ").removesuffix(" [OPTIONS]")
        lines += [
            f".SS {_escape(usage)}",
            _prose(description),
            *_options(options),
            _example(example),
        ]
    return lines


def _parameter(param: Param) -> tuple[str, str]:
    kind = f"one of {', '.join(param.choices)}" if param.choices else KINDS[param.kind].expected
    kind += f" from {param.range[0]} to {param.range[1]}" if param.range else ""
    need = " Required." if param.required else ""
    if verbs := param.required_for or param.only_for:
        need = f" {'Required' if param.required_for else 'Only'} with {', '.join(verbs)}."
    return param.name, f"{help_text(param)}. It is {kind}.{need}"


def _fields(record: Any) -> str:
    return ", ".join(f"{key}: {spell(kind, {})}" for key, kind in record.__annotations__.items())


def _action(action: Action) -> list[str]:
    is_inline = is_typeddict(action.result) and not action.result.__doc__
    result = f"{{{_fields(action.result)}}}" if is_inline else spell(action.result, {})
    return [
        f".SS {_escape(action.name)}",
        _prose(action.description),
        *_items(map(_parameter, action.params.values())),
        f".PP\nEffect: {action.effect}.\nData: {_escape(result)}.",
        *_exchange(action),
    ]


def _exchange(action: Action) -> list[str]:
    if not (recorded := RECORDED.get(action.name)):
        return [".PP\nA request:", _example(laid_out(action.example))]
    return [
        f".PP\nA request and its reply\\(aqs data, recorded {_escape(recorded['against'])}:",
        _example(f"{laid_out(recorded['request'])}\n\n{laid_out(recorded['data'])}"),
    ]


def _records() -> list[str]:
    records: dict[str, Any] = {}
    for action in ACTIONS.values():
        spell(action.result, records)
    return _items(
        (name, f"{{{_fields(record)}}}. {' '.join(inspect.cleandoc(record.__doc__).split())}")
        for name, record in sorted(records.items())
        if record.__doc__
    )


_KINDS_OF_ERROR = (*errors.BY_CODE.values(), errors.DaemonUnreachable)
_SECTIONS: dict[str, Callable[[], list[str]]] = {
    "VERSION": lambda: [__version__],
    "OPTIONS": lambda: _options((*GLOBAL_OPTIONS, *ENVELOPE)),
    "COMMANDS": _commands,
    "STATUSES": lambda: _items(
        (str(kind.exit_status), kind.__doc__ or "") for kind in _KINDS_OF_ERROR
    ),
    "ERRORS": lambda: _items((code, kind.__doc__ or "") for code, kind in errors.BY_CODE.items()),
    "EVENTS": lambda: _items(EVENTS.items()),
    "SETTINGS": lambda: _items(map(_parameter, SETTINGS.values())),
    "ACTIONS": lambda: [line for _, action in sorted(ACTIONS.items()) for line in _action(action)],
    "RECORDS": _records,
}


def _wrap(lines: Iterable[str]) -> Iterator[str]:
    """mandoc asks for short lines of text."""
    is_example = False
    for line in lines:
        is_example = line == ".EX" or (is_example and line != ".EE")
        if is_example or line.startswith("."):
            yield line
        else:
            pieces = textwrap.wrap(line, 76, break_long_words=False, break_on_hyphens=False)
            yield from (f"\\&{piece}" if piece.startswith(".") else piece for piece in pieces)


def page(template: str) -> str:
    filled = re.sub(r"@([A-Z]+)@", lambda found: "\n".join(_SECTIONS[found[1]]()), template)
    notice = '.\\" Written by `make generate`. Change the .in file, not this one.'
    return "\n".join((notice, *_wrap(filled.splitlines()), ""))
