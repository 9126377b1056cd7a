"""Installed applications."""

import os
from typing import Annotated, TypedDict

from deskbrid.actions.processes import Workdir
from deskbrid.host import programs
from deskbrid.host.apps import command_line
from deskbrid.host.apps.catalogue import Application, Catalogue
from deskbrid.host.files import readable
from deskbrid.host.processes import Launcher
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import NotFound, NotSupported
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.phrases import quote

_EXAMPLE = {"app_id": "debian-xterm"}
_TERMINAL = "x-terminal-emulator"

AppId = Annotated[str, Param("An id from apps.list, its last part, or an app's name, in any case")]
WithHidden = Annotated[bool, Param("Include apps that this desktop's menu leaves out")]


class AppSummary(TypedDict):
    app_id: str
    name: str
    comment: str | None


class AppAction(TypedDict):
    """Something else that an app can be launched to do, such as opening a new window."""

    action: str
    name: str


class App(AppSummary):
    """wm_class, if the entry has it, is the app_id of the app's windows."""

    generic_name: str | None
    icon: str | None
    exec: str | None
    terminal: bool
    hidden: bool
    wm_class: str | None
    categories: list[str]
    keywords: list[str]
    mime_types: list[str]
    actions: list[AppAction]
    path: str


class AppList(TypedDict):
    apps: list[AppSummary]


class LaunchedApp(TypedDict):
    """pids has several if the app takes one file at a time. pid is the first."""

    app_id: str
    pid: int
    pids: list[int]


def _summary(app: Application) -> AppSummary:
    return {"app_id": app.id, "name": app.name, "comment": app.main.text("Comment") or None}


def _offered(catalogue: Catalogue, launcher: Launcher, hidden: bool) -> list[Application]:
    environment = {**os.environ, **launcher.environment(None)}
    return [app for app in catalogue.all() if hidden or app.is_shown(environment)]


@action("apps.list", effect="read")
def list_apps(
    catalogue: Catalogue, launcher: Launcher, /, *, hidden: WithHidden = False
) -> AppList:
    """List the installed apps by name, in the daemon's language."""
    return {"apps": [_summary(app) for app in _offered(catalogue, launcher, hidden)]}


@action("apps.search", effect="read", example={"query": "editor"})
def search(
    catalogue: Catalogue,
    launcher: Launcher,
    /,
    *,
    query: Annotated[str, Param("Words from its name, keywords or description, in any case")],
    hidden: WithHidden = False,
    limit: Annotated[int, Param("The most apps to return", range=(1, 1000000))] = 20,
) -> AppList:
    """Find installed apps, the best match first."""
    rated = [(app.relevance(query), app) for app in _offered(catalogue, launcher, hidden)]
    rated.sort(key=lambda pair: -pair[0])
    return {"apps": [_summary(app) for relevance, app in rated[:limit] if relevance]}


@action("apps.get", effect="read", example=_EXAMPLE)
def get(catalogue: Catalogue, launcher: Launcher, /, *, app_id: AppId) -> App:
    """Describe an installed app."""
    app = catalogue.find(app_id)
    main = app.main
    return {
        **_summary(app),
        "generic_name": main.text("GenericName") or None,
        "icon": main.text("Icon") or None,
        "exec": main.text("Exec") or None,
        "terminal": main.flag("Terminal"),
        "hidden": not app.is_shown({**os.environ, **launcher.environment(None)}),
        "wm_class": main.text("StartupWMClass") or None,
        "categories": main.items("Categories"),
        "keywords": main.items("Keywords"),
        "mime_types": main.items("MimeType"),
        "actions": [{"action": k, "name": each.text("Name")} for k, each in app.actions.items()],
        "path": readable(app.path),
    }


@action("apps.launch", effect="change", example=_EXAMPLE)
def launch(
    catalogue: Catalogue,
    launcher: Launcher,
    /,
    *,
    app_id: AppId,
    files: Annotated[
        list[str] | None, Param("Absolute paths or URLs to open", "locations", positional=True)
    ] = None,
    action: Annotated[str | None, Param("One of its actions from apps.get")] = None,
    workdir: Workdir | None = None,
    env: Annotated[
        dict[str, str] | None, Param("More environment variables", implies="process.start")
    ] = None,
) -> LaunchedApp:
    """Start an installed app, as a menu would.

    It returns once the program runs, and process.wait tells how it ended. To wait for a window,
    use windows.activate_or_launch. The app outlives the daemon.
    """
    app = catalogue.find(app_id)
    if action and action not in app.actions:
        raise NotFound(
            f"{app.id} has no action {quote(action)}. It has: {', '.join(app.actions) or 'none'}."
        )
    if not (exec_line := (app.actions[action] if action else app.main).text("Exec")):
        raise NotSupported(f"{app.id} has no command to run. Try: gapplication launch {app.id}")
    commands = command_line.commands(app, exec_line, files or [])
    if app.main.flag("Terminal"):
        _require_terminal_window(app, {**os.environ, **launcher.environment(env)})
        # Given a single word, some emulators pass it to a shell.
        commands = [[_TERMINAL, "-e", "env", "--", *command] for command in commands]
    folder = workdir or app.main.text("Path") or None
    pids = [launcher.launch(command, env, folder) for command in commands]
    return {"app_id": app.id, "pid": pids[0], "pids": pids}


def _require_terminal_window(app: Application, environment: dict[str, str]) -> None:
    if not (environment.get("DISPLAY") or environment.get("WAYLAND_DISPLAY")):
        raise NotSupported(
            f"{app.id} needs a terminal window, and there is no desktop. Use terminal.create."
        )
    programs.require(_TERMINAL, "xterm")
