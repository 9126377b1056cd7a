"""Which applications are installed."""

import contextlib
import os
from collections.abc import Mapping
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
    name: str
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
        names = [self.name.casefold(), self.id.casefold(), self.id.casefold().split(".")[-1]]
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
        paths = _paths()
        self._parsed = {
            app_id: each for app_id, each in self._parsed.copy().items() if app_id in paths
        }
        apps = filter(None, map(self._installed, paths, paths.values()))
        return sorted(apps, key=lambda app: (app.name.casefold(), app.id))

    def find(self, wanted: str) -> Application:
        if (path := _paths().get(wanted)) and (exact := self._installed(wanted, path)):
            return exact
        apps, short = self.all(), wanted.removesuffix(_SUFFIX).casefold()
        for matches in (
            [app for app in apps if app.id + _SUFFIX == wanted],
            [app for app in apps if app.id.casefold() == short],
            [app for app in apps if app.id.casefold().endswith(f".{short}")],
            [app for app in apps if app.name.casefold() == short],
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

    def _installed(self, app_id: str, path: str) -> Application | None:
        try:
            status = os.stat(path)
        except OSError:
            return None
        version = path, status.st_ino, status.st_ctime_ns, status.st_size
        known, app = self._parsed.get(app_id, (None, None))
        if known != version:
            self._parsed[app_id] = version, (app := _load(app_id, path))
        if app and (program := app.main.text("TryExec")):
            import shutil  # With its compressors, half a megabyte that a daemon at rest can spare.

            return app if shutil.which(program) else None
        return app


def _paths() -> dict[str, str]:
    """By id. The first of an id wins even if it is hidden: that is how users remove an app."""
    shared = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    paths: dict[str, str] = {}
    for base in filter(
        os.path.isabs, (os.path.dirname(locations.data_folder()), *shared.split(":"))
    ):
        _gather(os.path.join(base, "applications"), "", paths, set())
    return paths


def _gather(folder: str, prefix: str, paths: dict[str, str], visited: set[str]) -> None:
    if (real := os.path.realpath(folder)) in visited:
        return
    visited.add(real)
    with contextlib.suppress(OSError), os.scandir(folder) as found:
        for entry in found:
            # Only a link can fail here, and it must not hide the rest.
            try:
                if entry.name.endswith(_SUFFIX) and entry.is_file():
                    paths.setdefault(readable(prefix + entry.name[: -len(_SUFFIX)]), entry.path)
                elif entry.is_dir():
                    _gather(entry.path, f"{prefix}{entry.name}-", paths, visited)
            except OSError:
                continue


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
    present = {name: each for name, each in actions.items() if each}
    return Application(app_id, main.text("Name"), path, main, present)
