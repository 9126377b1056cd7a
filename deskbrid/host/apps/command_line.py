"""From an entry's Exec key and the files to open, to commands."""

import os
import re
import shlex
from collections.abc import Sequence

from deskbrid.host.apps.catalogue import Application
from deskbrid.protocol.errors import BackendError, InvalidParams
from deskbrid.protocol.phrases import quote

MOST_INSTANCES = 32

# The specification has only double quotes, but entries in use rely on the others.
_PIECE = r""""((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)|([^\s"'\\])"""
_WORD = re.compile(f"(?:{_PIECE})+", re.DOTALL)
_CODE = re.compile("%(.?)", re.DOTALL)
_DEPRECATED = dict.fromkeys("dDnNvm", "")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


def commands(app: Application, exec_line: str, files: Sequence[str]) -> list[list[str]]:
    """One command, or one for each file if the app takes them one at a time."""
    words = _words(app, exec_line)
    codes = [code for word in words for code in _CODE.findall(word) if code.lower() in ("f", "u")]
    if files and not codes:
        raise InvalidParams(f"{app.id} does not open files. Launch it without any.")
    targets = [_target(app, each, takes_urls=codes[0] in "uU") for each in files]
    if len(targets) < 2 or "%F" in words or "%U" in words:
        return [_expanded(app, words, targets)]
    if len(targets) > MOST_INSTANCES:
        raise InvalidParams(
            f"{app.id} starts once for each file, and the limit is {MOST_INSTANCES}. Give fewer.",
            limit="app_instances",
            value=MOST_INSTANCES,
        )
    return [_expanded(app, words, [target]) for target in targets]


def _broken(app: Application, problem: str) -> BackendError:
    return BackendError(f"The Exec key of {app.path} {problem}. Correct that file.")


def _words(app: Application, exec_line: str) -> list[str]:
    def unquoted(piece: re.Match[str]) -> str:
        if piece[1] is None:
            return "".join(piece.groups(""))
        return re.sub(r'\\(["`$\\])', r"\1", piece[1])

    if _WORD.sub("", exec_line).strip():
        raise _broken(app, "has a quote that is not closed")
    words = [
        re.sub(_PIECE, unquoted, word[0], flags=re.DOTALL) for word in _WORD.finditer(exec_line)
    ]
    if not words or _CODE.search(words[0].replace("%%", "")):
        raise _broken(app, "names no program")
    return words


def _target(app: Application, given: str, *, takes_urls: bool) -> str:
    """An absolute path or a URL, neither of which an app can take for an option."""
    from urllib.parse import unquote

    if local := re.match("file://(?:localhost)?(/.*)", given, re.DOTALL | re.IGNORECASE):
        if takes_urls:
            return given
        path = unquote(local[1], errors="surrogateescape")
    elif _URL.match(given):
        if not takes_urls:
            raise InvalidParams(f"{app.id} opens only local files, not {quote(given)}.")
        return given
    else:
        path = os.path.expanduser(given)
    if not os.path.isabs(path) or "\0" in path:
        raise InvalidParams(f"files must hold absolute paths or URLs, not {quote(given)}.")
    return path


def _expanded(app: Application, words: Sequence[str], targets: Sequence[str]) -> list[str]:
    icon, target = app.main.text("Icon"), "".join(targets[:1])
    values = {"%": "%", "c": app.name, "k": app.path, "i": icon, **_DEPRECATED}
    values |= dict.fromkeys("fFuU", target)
    command: list[str] = []
    for word in words:
        codes = set(_CODE.findall(word))
        if unknown := codes - values.keys():
            raise _broken(app, f"has the unknown field code %{min(unknown)}")
        # As in sh -c "edit %f", where a name would be read as code.
        if target and codes & set("fFuU") and word.split() != [word]:
            _refuse_unless_inert(app, target)
        if word in ("%F", "%U"):
            command += targets
        elif word == "%i":
            command += ["--icon", icon] if icon else []
        elif (text := _CODE.sub(lambda code: values[code[1]], word)) or not word:
            command.append(text)
    return command


def _refuse_unless_inert(app: Application, target: str) -> None:
    if shlex.quote(target) != target:
        raise InvalidParams(
            f"{app.id} puts file names inside a script, where {quote(target)} could run as code. "
            "Use a name with no spaces or punctuation, or process.start."
        )
