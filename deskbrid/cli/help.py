"""Help at every level, from the command table."""

import textwrap

from deskbrid.cli.arguments import flag_of
from deskbrid.cli.table import COMMANDS, OWN_COMMANDS, Option, below, next_words, options_of

_WIDTH = 100
_PLACEHOLDERS = {
    "boolean": "",
    "integer": " N",
    "number": " N",
    "size": " [WxH]",
    "rect": " X,Y,W,H",
    "variables": " NAME=VALUE",
    "command": " 'PROGRAM ARG...'",
    "bytes": " BASE64|-",
    "path": " PATH",
    "keys": " KEYS",
}
_FOOTER = """\
Output is a table on a terminal and JSON in a pipe. A value of - reads standard input.
Start with `deskbrid daemon`. Each command takes --help. See also: man deskbrid"""


def help_for(name: str) -> str:
    if not name:
        return _overview()
    words = name.replace(".", " ")
    sections = []
    if name in COMMANDS:
        description, _, example = COMMANDS[name]
        paragraphs = (textwrap.fill(each, _WIDTH) for each in description.split("\n\n"))
        sections += [f"Usage: {usage(name)}", *paragraphs]
        sections.append(_columns("Options:", [describe(option) for option in options_of(name)]))
        sections.append(f"Example:\n  {example}")
    else:
        sections.append(f"Usage: deskbrid {words} COMMAND ...")
    if others := below(name):
        rows = [(other.replace(".", " "), _summary(other)) for other in others]
        sections.append(_columns("Commands:", rows))
    return "\n\n".join(sections)


def usage(name: str) -> str:
    options = [option for option in COMMANDS[name][1] if option[2] != "flag"]
    words = ["deskbrid", *name.split(".")]
    words += [
        o[0].upper() if o[2] == "required" else f"[{o[0].upper()}]" for o in options if not o[5]
    ]
    if by_verb := [option[0].upper() for option in options if option[5]]:
        words.append("|".join(by_verb))
    return " ".join([*words, "[OPTIONS]"])


def describe(option: Option) -> tuple[str, str]:
    name, kind, place, text, choices, verbs = option
    label = flag_of(name) + _PLACEHOLDERS.get(kind, " VALUE") if place == "flag" else name.upper()
    label += "[=false]" if kind == "boolean" and text.endswith("(default True)") else ""
    text += f": {', '.join(choices)}" if choices else ""
    return label, f"With {', '.join(verbs)}: {text[0].lower()}{text[1:]}" if verbs else text


def _overview() -> str:
    own = [(name, _summary(name)) for name in OWN_COMMANDS]
    groups = [
        (word, _summary(word) if word in COMMANDS else ", ".join(next_words(word)))
        for word in next_words("")
        if word not in OWN_COMMANDS
    ]
    return "\n\n".join(
        (
            "Usage: deskbrid COMMAND ...\n\nSee and drive a Linux desktop.",
            _columns("Commands:", own),
            _columns("Actions:", groups),
            _columns("Options:", [describe(option) for option in options_of("")]),
            _FOOTER,
        )
    )


def _summary(name: str) -> str:
    return COMMANDS[name][0].partition("\n")[0]


def _columns(heading: str, rows: list[tuple[str, str]]) -> str:
    width = max(len(label) for label, _ in rows) + 4
    lines = (
        textwrap.fill(
            text, _WIDTH, initial_indent=f"  {label}".ljust(width), subsequent_indent=" " * width
        )
        for label, text in rows
    )
    return "\n".join((heading, *lines))
