"""What can be typed next. The scripts in `shells/` ask this at each Tab, so they never go stale."""

import os
import re
import sys
from collections.abc import Iterator
from typing import Any

from deskbrid.cli.arguments import flag_of
from deskbrid.cli.table import COMMANDS, Option, next_words, options_of
from deskbrid.link import Link
from deskbrid.protocol.errors import DeskbridError, InvalidParams

#: Each word with its description; or None, for the shell's own file names.
Candidates = dict[str, str] | None

_PATIENCE = 2
_TAKE_THE_REST = ("names", "keys", "locations", "command")
# Anything else would pass for an option, for a description, or for the end of a candidate.
_PLAIN_VALUE = re.compile(r"(?!-)[^\t\0]+")
# An escaped character, a quotation that may still be open, a blank, or any other character.
_BASH_TOKEN = re.compile(r"""\\.?|'[^']*'?|"(?:\\.?|[^"\\])*(")?|\s|.""", re.DOTALL)


def script(shell: str) -> str:
    if shell not in (shells := options_of("completions")[0][4]):
        raise InvalidParams(f"SHELL must be one of {', '.join(shells)}, not {shell!r}.")
    with open(f"{os.path.dirname(__file__)}/shells/deskbrid.{shell}") as file:
        return file.read().rstrip()


def answer(shell: str, *given: str) -> int:
    """Prints NUL-terminated candidates. Status 1 asks the shell for file names."""
    words, quote = _split_as_bash(given[0]) if shell == "bash" else (list(given), "")
    *before, typed = words[1:] or [""]
    if (found := _candidates(before, typed)) is None:
        return 1
    for word, description in found.items():
        if shell == "bash":
            if not word.startswith(typed):
                continue
            line = _for_bash(given[1], word[len(typed) :], quote)
        else:
            line = f"{word}\t{' '.join(filter(str.isprintable, description.split()))}"
        sys.stdout.buffer.write(line.encode(errors="replace") + b"\0")
    return 0


def _candidates(before: list[str], typed: str) -> Candidates:
    name, words = "", iter(before)
    bare: list[str] = []
    flags: dict[str, str] = {}
    for word in words:
        flag, is_joined, value = word.partition("=")
        longer = f"{name}.{word}".lstrip(".").replace("-", "_")
        if option := _option(name, flag):
            if not is_joined and option[1] != "boolean":
                if (following := next(words, None)) is None:
                    return _values(name, option, flags)
                value = following
            flags[option[0]] = value
        elif not bare and (longer in COMMANDS or next_words(longer)):
            name = longer
        elif word != "--" and (name or word != "help"):
            bare.append(word)
    flag, is_joined, _ = typed.partition("=")
    if is_joined and (option := _option(name, flag)):
        values = _values(name, option, flags)
        return values and {f"{flag}={value}": text for value, text in values.items()}
    if typed.startswith("-"):
        return {flag_of(each[0]): each[3] for each in options_of(name) if each[0] not in flags}
    commands = {} if bare else dict(_commands(name))
    for option in options_of(name):
        key, kind, place, _, _, verbs = option
        if place == "flag" or key in flags or (verbs and flags.get("action") not in verbs):
            continue
        if not bare or kind in _TAKE_THE_REST:
            values = _values(name, option, flags)
            return values if values is None else commands | values
        flags[key] = bare.pop(0)
    return commands


def _option(command: str, flag: str) -> Option | None:
    return next((o for o in options_of(command) if flag_of(o[0]) == flag.replace("_", "-")), None)


def _commands(name: str) -> Iterator[tuple[str, str]]:
    for word in next_words(name):
        longer = f"{name}.{word}".lstrip(".")
        is_group = longer not in COMMANDS
        text = ", ".join(next_words(longer)) if is_group else COMMANDS[longer][0]
        yield word, text.partition("\n")[0]


def _values(command: str, option: Option, flags: dict[str, str]) -> Candidates:
    name, kind, _, _, choices, _ = option
    if kind in ("path", "locations", "command"):
        return None

    def ask(action: str) -> Any:
        link = Link(flags.get("socket"))
        link.socket.settimeout(_PATIENCE)
        return link.fetch(action)

    try:
        if name == "window_id":
            return _window_names(ask("windows.list"))
        if name in ("monitor", "output"):
            return {each["name"]: "" for each in ask("monitor.list")}
        if name == "terminal_id":
            return {each["terminal_id"]: "" for each in ask("terminal.list")["terminals"]}
        if name == "name" and command.startswith("layout_profiles."):
            return {each["name"]: "" for each in ask("layout_profiles.list")}
    except (DeskbridError, TimeoutError):
        return {}
    return dict.fromkeys(choices, "")


def _window_names(windows: list[dict[str, Any]]) -> dict[str, str]:
    names = {"focused": "The window that has the focus"}
    keys = ("id", "app_id", "title")
    taken = [*names, *(window[key].casefold() for window in windows for key in keys)]
    for window in windows:
        title, app_id = window["title"], window["app_id"]
        is_its_own = _PLAIN_VALUE.fullmatch(title) and taken.count(title.casefold()) == 1
        names.update({title: app_id} if is_its_own else {window["id"]: title})
        if _PLAIN_VALUE.fullmatch(app_id):
            names.setdefault(app_id, title)
    return names


def _split_as_bash(line: str) -> tuple[list[str], str]:
    """The words with nothing expanded, and the quote or backslash that is still open."""
    words, still_open = [""], ""
    for found in _BASH_TOKEN.finditer(line):
        token = found[0]
        is_closed = found[1] or (token[0] != '"' and len(token) > 1 and token[-1] == token[0])
        still_open = token[0] if token == "\\" or (token[0] in "'\"" and not is_closed) else ""
        if token.isspace():
            words += [""] * bool(words[-1])
        elif token[0] in "'\"":
            text = token[1:] if still_open else token[1:-1]
            words[-1] += re.sub(r'\\([$`"\\]|\Z)', r"\1", text) if token[0] == '"' else text
        else:
            words[-1] += token.removeprefix("\\")
    return words, still_open


def _for_bash(replaced: str, rest: str, quote: str) -> str:
    """Readline puts this in the place of `replaced`, exactly as it is."""
    if quote != "'" and (len(replaced) - len(replaced.rstrip("\\"))) % 2:
        replaced = replaced[:-1]
    if quote == "'":
        line = replaced + rest.replace("'", "'\\''") + quote
    elif quote == '"':
        line = replaced + re.sub(r'[$`"\\]', r"\\\g<0>", rest).replace("!", "\"'!'\"") + quote
    else:
        escaped = re.sub(r"[^\w./+\n\x80-\U0010ffff-]", r"\\\g<0>", rest)
        return replaced + escaped.replace("\n", "'\n'")
    # It takes a leading quote for the one that is open.
    return quote + line if line.startswith(quote) else line
