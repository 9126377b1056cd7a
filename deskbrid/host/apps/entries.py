"""Reading one desktop entry."""

import re
from collections.abc import Mapping, Sequence

MAIN_GROUP = "Desktop Entry"

_ESCAPES = {"s": " ", "n": "\n", "t": "\t", "r": "\r", "\\": "\\", ";": ";"}
_ITEM = re.compile(r"(?:\\.|[^;\\])+")
_LOCALE = re.compile(r"([^_.@]+)(_[^.@]+)?(?:\.[^@]*)?(@.+)?")


def languages(environment: Mapping[str, str]) -> list[str]:
    """The suffixes of localised keys, best first."""
    locale = next(filter(None, map(environment.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "C")
    # As in gettext, LANGUAGE counts only when there is a locale.
    preferred = [] if locale in ("C", "POSIX") else environment.get("LANGUAGE", "").split(":")
    suffixes = []
    for parts in filter(None, map(_LOCALE.fullmatch, [*preferred, locale])):
        language, country, modifier = parts.groups("")
        suffixes += [language + more for more in (country + modifier, country, modifier, "")]
    return list(dict.fromkeys(suffixes))


class Group:
    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        self._values = values or {}

    def text(self, key: str) -> str:
        return _unescaped(self._values.get(key, ""))

    def flag(self, key: str) -> bool:
        return self._values.get(key) in ("true", "1")

    def items(self, key: str) -> list[str]:
        value = self._values.get(key)
        return list(map(_unescaped, _ITEM.findall(value))) if value else []


def parse(text: str, wanted_languages: Sequence[str]) -> dict[str, Group]:
    """The groups by name. Each key has the value for the best language that it comes in."""
    ranks = {f"{name}]": rank for rank, name in enumerate(wanted_languages)}
    ranks[""] = len(wanted_languages)
    groups: dict[str, dict[str, tuple[int, str]]] = {}
    values: dict[str, tuple[int, str]] = {}
    for line in map(str.strip, text.split("\n")):
        if line.startswith("[") and line.endswith("]"):
            values = groups.setdefault(line[1:-1], {})
        elif "=" in line and not line.startswith("#"):
            name, _, value = line.partition("=")
            key, _, language = name.rstrip().partition("[")
            rank = ranks.get(language)
            if rank is not None and (key not in values or rank <= values[key][0]):
                values[key] = rank, value.lstrip()
    return {
        name: Group({key: value for key, (_, value) in ranked.items()})
        for name, ranked in groups.items()
    }


def _unescaped(value: str) -> str:
    if "\\" not in value:
        return value
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), value)
