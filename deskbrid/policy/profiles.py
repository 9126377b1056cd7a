"""Profiles: the built-in ones, and those of the config."""

import fnmatch
import functools
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, get_args

from deskbrid.protocol.action import ACTIONS, Effect
from deskbrid.protocol.errors import InvalidParams, NotFound
from deskbrid.protocol.events import EVENTS, RAW_INPUT_EVENTS
from deskbrid.protocol.phrases import did_you_mean, nearest, quote
from deskbrid.services import Service

_EFFECTS: tuple[str, ...] = get_args(Effect)
_KEYS = ("effects", "allow", "deny", "apps")


@functools.lru_cache(1024)
def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)


class Profile(NamedTuple):
    name: str
    effects: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()
    #: Empty for every app.
    apps: tuple[str, ...] = ()

    def denies(self, name: str) -> bool:
        return _matches(name, self.deny)

    def passes(self, name: str, effect: str) -> bool:
        return (effect in self.effects or _matches(name, self.allow)) and not self.denies(name)

    def sees(self, app_id: str) -> bool:
        """mousepad also names org.xfce.mousepad, which is the same app on Wayland."""
        if not self.apps:
            return True
        names = (app_id.casefold(), app_id.casefold().rpartition(".")[2])
        return any(_matches(name, tuple(map(str.casefold, self.apps))) for name in names)


_PRIVATE = ("clipboard.history*", "notification.history*", "audit.*", *sorted(RAW_INPUT_EVENTS))
_BUILT_IN = (
    Profile("default", _EFFECTS),
    Profile("mcp", ("read", "change"), deny=_PRIVATE),
    Profile("read-only", ("read",), deny=(*_PRIVATE, "files.*")),
)


class Profiles(Service):
    def __init__(self, configured: Iterable[Profile] = ()) -> None:
        self._by_name = {profile.name: profile for profile in (*_BUILT_IN, *configured)}

    def find(self, name: str) -> Profile:
        if name not in self._by_name:
            names = f"The profiles are {', '.join(self._by_name)}."
            hint = did_you_mean(nearest(name, self._by_name)[:1], names)
            raise NotFound(f"There is no profile {quote(name)}. {hint}")
        return self._by_name[name]


def from_config(settings: Mapping[str, Any]) -> tuple[Profile, ...]:
    """An error has the words that lead to the fault in the file, as `details["where"]`."""
    return tuple(_profile(name, fields) for name, fields in settings.items())


def _profile(name: str, fields: Any) -> Profile:
    def fault(problem: str, *where: object) -> InvalidParams:
        return InvalidParams(f"The profile {quote(name)} {problem}", where=(name, *where))

    if not isinstance(fields, dict):
        raise fault('must be an object, such as {"effects": ["read"]}.')
    lists = {}
    for key, value in fields.items():
        if key not in _KEYS:
            hint = did_you_mean(nearest(key, _KEYS)[:1], f"Use {', '.join(_KEYS)}.")
            raise fault(f"has no setting {quote(key)}. {hint}", key)
        if value is None:
            continue
        lists[key] = items = [value] if isinstance(value, str) else value
        if not (isinstance(items, list) and all(isinstance(i, str) and i for i in items)):
            raise fault(f"needs a list of names for {key}.", key)
    # A misspelt name would leave the user unprotected, with nothing to show it.
    names = [*ACTIONS, *EVENTS]
    for key, known in (("effects", _EFFECTS), ("allow", names), ("deny", names)):
        for item in lists.get(key, ()):
            if not (item in known if key == "effects" else fnmatch.filter(known, item)):
                close = [f"{item}.*"] if fnmatch.filter(known, f"{item}.*") else []
                listed = ", ".join(known) if key == "effects" else "a name from actions.list"
                hint = did_you_mean(close or nearest(item, known)[:1], f"Use {listed}.")
                raise fault(f"has {quote(item)} in {key}, which matches nothing. {hint}", key, item)
    if lists.get("apps") == []:
        raise fault("has an empty apps. Name some, or leave it out to allow every app.", "apps")
    if not lists.keys() & {"effects", "allow"}:
        raise fault('allows nothing. Add, for instance: "effects": ["read", "change"]')
    return Profile(name, **{key: tuple(items) for key, items in lists.items()})
