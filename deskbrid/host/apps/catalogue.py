"""Which applications are installed."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from deskbrid import locations
from deskbrid.host.apps import entries
from deskbrid.host.apps.entries import Group
from deskbrid.host.files import readable
from deskbrid.host.filesystem.reading import open_regular, read_up_to
from deskbrid.protocol import limits
from deskbrid.protocol.errors import InvalidParams, NotFound
from deskbrid.protocol.phrases import did_you_mean, nearest, quote
from deskbrid.services import Service

_SUFFIX = ".desktop"


class Application(NamedTuple):
    id: str
    path: str
    main: Group
    actions: dict[str, Group]

    def is_shown(self, environment: Mapping[str, str]) -> bool:
        """Whether this desktop's menu has it."""
        if self.main.flag("NoDisplay"):
            return False
        only, never = self.main.items("OnlyShowIn"), self.main.items("NotShowIn")
        for desktop in environment.get("XDG_CURRENT_DESKTOP", "").split(":"):
            if desktop in only or desktop in never:
                return desktop in only
        return not only

    def relevance(self, query: str) -> int:
        """0 unless every word of the query occurs."""
        wanted, text = " ".join(query.casefold().split()), self.main.text
        names = [text("Name").casefold(), self.id.casefold(), self.id.casefold().split(".")[-1]]
        described = [*names, text("GenericName").casefold(), text("Keywords").casefold()]
        anywhere = [*described, text("Comment").casefold(), text("Categories").casefold()]
        return (
            (wanted in names)
            + any(name.startswith(wanted) for name in names)
            + sum(
                all(word in " ".join(fields) for word in wanted.split())
                for fields in (names, described, anywhere)
            )
        )


class Catalogue(Service):
    """Looks at the folders each time, so that it is never stale, but parses a file only once."""

    mechanism = "desktop entries"

    def __init__(self) -> None:
        self._parsed: dict[str, tuple[object, Application | None]] = {}

    def all(self) -> list[Application]:
        """By name."""
        parsed: dict[str, tuple[object, Application | None]] = {}
        by_id: dict[str, Application | None] = {}
        for folder in _folders():
            for app_id, path, status in _entry_files(folder, "", set()):
                # The first of an id wins even if it is hidden: that is how users remove an app.
                if app_id not in by_id:
                    version = app_id, status.st_ino, status.st_ctime_ns, status.st_size
                    known = self._parsed.get(path)
                    app = known[1] if known and known[0] == version else _load(app_id, path)
                    parsed[path], by_id[app_id] = (version, app), app
        self._parsed = parsed
        apps = [app for app in by_id.values() if app and _is_installed(app)]
        return sorted(apps, key=lambda app: (app.main.text("Name").casefold(), app.id))

    def find(self, wanted: str) -> Application:
        apps, short = self.all(), wanted.removesuffix(_SUFFIX).casefold()
        for matches in (
            [app for app in apps if app.id == wanted],
            [app for app in apps if app.id + _SUFFIX == wanted],
            [app for app in apps if app.id.casefold() == short],
            [app for app in apps if app.id.casefold().endswith(f".{short}")],
            [app for app in apps if app.main.text("Name").casefold() == short],
        ):
            if len(matches) > 1:
                ids = [app.id for app in matches]
                raise InvalidParams(
                    f"{quote(wanted)} could be {' or '.join(ids)}. Give one of those.", matches=ids
                )
            if matches:
                return matches[0]
        close = nearest(short, [app.id for app in apps])
        hint = did_you_mean(close, "apps.search finds one by what it does.")
        raise NotFound(f"No app {quote(wanted)} is installed. {hint}", nearest=close)


def _folders() -> list[str]:
    shared = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    bases = [os.path.dirname(locations.data_folder()), *shared.split(":")]
    return [os.path.join(base, "applications") for base in bases if os.path.isabs(base)]


def _entry_files(
    folder: str, prefix: str, visited: set[tuple[int, int]]
) -> Iterator[tuple[str, str, os.stat_result]]:
    names = []
    with contextlib.suppress(OSError):
        names = sorted(os.listdir(folder))
    for name in names:
        path = f"{folder}/{name}"
        try:
            status = os.stat(path)
        except OSError:
            continue
        if name.endswith(_SUFFIX):
            yield readable(prefix + name.removesuffix(_SUFFIX)), path, status
        elif (identity := (status.st_dev, status.st_ino)) not in visited:
            visited.add(identity)
            yield from _entry_files(path, f"{prefix}{name}-", visited)


def _load(app_id: str, path: str) -> Application | None:
    try:
        with open_regular(path) as file:
            text = read_up_to(file, limits.MIB).decode("utf-8-sig", "replace")
    except (OSError, InvalidParams):
        return None
    groups = entries.parse(text, entries.languages(os.environ))
    main = groups.get(entries.MAIN_GROUP, Group())
    is_app = main.text("Type") == "Application" and main.text("Name")
    if not is_app or main.flag("Hidden") or "\0" in text:
        return None
    actions = {name: groups.get(f"Desktop Action {name}") for name in main.items("Actions")}
    return Application(app_id, path, main, {name: each for name, each in actions.items() if each})


def _is_installed(app: Application) -> bool:
    import shutil  # With its compressors, half a megabyte that a daemon at rest can spare.

    program = app.main.text("TryExec")
    return not program or shutil.which(program) is not None
