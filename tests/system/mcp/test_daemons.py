"""How `deskbrid mcp` finds, starts and loses its daemon."""

import json
import re
import shlex

import psutil
import pytest

from tests.rigs import proc
from tests.rigs.daemon import Daemon
from tests.rigs.mcp import HELLO, Stdio, data_in, free_port, request, tool_call
from tests.rigs.poll import until
from tests.rigs.sandbox import CHECKOUT, DESKBRID
from tests.rigs.wayland import SwayDesktop
from tests.rigs.x11 import X11Desktop

NO_DESKTOP = {"DESKBRID_DESKTOP": "none"}
# With no variables the daemon looks at every process and in /run, so it gets both to itself.
_ALONE = ("unshare", "--map-current-user", "--keep-caps", "--pid", "--kill-child", "--mount-proc")
_LOG_IN = """
mount -t tmpfs none /run
mkdir -p "${usual:=/run/user/$(id -u)}"
mount --bind "$XDG_RUNTIME_DIR" "$usual"
export XDG_RUNTIME_DIR="$usual"
[ "$WAYLAND_DISPLAY" ] || { sleep 600 <&- >&- & }
exec env -i HOME="$HOME" PATH="$PATH" "$@"
"""
_BUS_ID = "dbus-send --session --print-reply=literal --dest=org.freedesktop.DBus / "
_BUS_ID += "org.freedesktop.DBus.GetId"


def daemon_of(agent, sandbox):
    daemon = psutil.Process(agent.act("system.info")["pid"])
    sandbox.callback(lambda: daemon.is_running() and daemon.terminate())
    return daemon


def configure(sandbox, text):
    (sandbox.home / ".config/deskbrid").mkdir(parents=True)
    (sandbox.home / ".config/deskbrid/config.json").write_text(text)


@pytest.mark.parametrize("make", [X11Desktop, SwayDesktop])
def test_with_only_home_and_path_it_finds_the_desktop_and_its_bus(make):
    with make() as desktop:
        address = desktop.env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={desktop.runtime}/bus"
        desktop.start("dbus-daemon", "--session", "--nofork", f"--address={address}")
        bus_id = until(lambda: desktop.output(*_BUS_ID.split(), check=False).strip())
        agent = Stdio(desktop, before=(*_ALONE, "sh", "-ec", _LOG_IN, "sh"))
        script = f"{_BUS_ID} > ~/bus-id; exec zenity --entry > ~/typed"
        agent.use("open_app", app_id="zenity", command=["sh", "-c", script])
        agent.use("type_text", text="żółw\n")
        typed = desktop.home / "typed"
        until(lambda: typed.exists() and typed.read_text() == "żółw\n")
        assert (desktop.home / "bus-id").read_text().strip() == bus_id
        assert agent.act("mpris.list") == {"players": []}
        assert agent.finish() == []


def test_the_daemon_has_the_settings_that_the_host_stripped(sandbox):
    home, path = sandbox.home, sandbox.runtime / "mine.sock"
    config = {"socket_path": str(path), "profiles": {"mcp": {"allow": ["apps.list", "system.*"]}}}
    for name, text in (
        ("settings/deskbrid/config.json", json.dumps(config)),
        ("exports/applications/a.desktop", "[Desktop Entry]\nType=Application\nName=A\nName[de]=Ä"),
    ):
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(text)
    login = {
        "WAYLAND_DISPLAY": "wayland-9",
        "XDG_CONFIG_HOME": home / "settings",
        "XDG_DATA_DIRS": home / "exports",
        "LANG": "de_DE.UTF-8",
        "SHELL": "/bin/bash",
        "PATH": "/bin:/opt/bin",
        "SOME_KEY": "private",
    }
    stray = login | {"XDG_CONFIG_HOME": home}
    for other in ({"HOME": "/"}, {"XDG_RUNTIME_DIR": home}, {"WAYLAND_DISPLAY": None}):
        sandbox.start("sleep", 600, env=stray | other)
    for variables in (login, stray, stray):
        sandbox.start("sleep", 600, env=variables)
    stripped = NO_DESKTOP | {"LANG": None}
    agent = Stdio(sandbox, env=stripped)
    daemon = daemon_of(agent, sandbox)
    assert path.is_socket() and "deskbrid_type_text" not in agent.tools()
    assert [app["name"] for app in agent.act("apps.list")["apps"]] == ["Ä"]
    taken = [daemon.environ().get(name) for name in ("PATH", "SHELL", "SOME_KEY")]
    assert taken == ["/usr/bin:/bin:/opt/bin", "/bin/sh", None]
    assert daemon_of(Stdio(sandbox, env=stripped), sandbox) == daemon


def test_the_user_can_pause_an_agent_as_the_manual_says(sandbox):
    plain, private = Stdio(sandbox, env=NO_DESKTOP), Stdio(sandbox, "--headless", "640x480")
    daemon_of(plain, sandbox)
    change = {"action": "terminal.create", "params": {"command": ["true"]}}
    sandbox.run(*DESKBRID, "control", "pause")
    assert plain.error("call", **change)["details"]["paused"]
    private.use("call", **change)
    command = re.search("^find [^`]*", (CHECKOUT / "docs/agents.md").read_text(), re.MULTILINE)[0]
    sandbox.run("sh", "-c", command.replace("-exec deskbrid", f"-exec {shlex.join(DESKBRID)}"))
    assert private.error("call", **change)["details"]["paused"]
    private.finish()
    assert not list(sandbox.runtime.glob("deskbrid-mcp-*"))


def test_two_at_once_share_one_daemon_which_outlives_them(sandbox):
    agents = [Stdio(sandbox, env=NO_DESKTOP) for _ in range(3)]
    for agent in agents:
        agent.send(tool_call("call", action="system.info"))
    pids = {data_in(agent.read()["result"])["pid"] for agent in agents}
    daemon = daemon_of(agents[0], sandbox)
    assert pids == {daemon.pid}
    assert [agent.finish() for agent in agents] == [[], [], []]
    assert daemon_of(Stdio(sandbox, env=NO_DESKTOP), sandbox) == daemon


def test_a_daemon_that_it_started_is_started_again(sandbox):
    agent = Stdio(sandbox, "--profile", "read-only", env=NO_DESKTOP)
    first, handle = daemon_of(agent, sandbox), agent.data("subscribe")["subscription_id"]
    first.kill()
    until(lambda: not psutil.pid_exists(first.pid))
    assert daemon_of(agent, sandbox) != first
    assert agent.error("call", action="terminal.create")["code"] == "permission_denied"
    assert "Subscribe again" in agent.error("read_events", subscription_id=handle)["message"]


def test_someone_elses_daemon_is_awaited_and_never_replaced(sandbox):
    path, agent = sandbox.runtime / "deskbrid.sock", Stdio(sandbox, env=NO_DESKTOP)
    with Daemon(sandbox, env=NO_DESKTOP, socket_path=path) as daemon:
        wait = {"condition": "file_exists", "params": {"path": "~/never"}, "timeout_ms": 90000}
        agent.use("call", action="ping")
        agent.send(tool_call("wait_for", **wait))
        agent.use("call", action="ping")
        daemon.process.kill()
        assert "half done" in data_in(agent.read()["result"])["error"]["message"]
    named = Stdio(sandbox, "--socket", path, env=NO_DESKTOP)
    named.send(tool_call("call", action="ping"))
    assert "deskbrid daemon" in agent.error("call", action="ping")["message"]
    assert named.read()["result"]["isError"]
    with Daemon(sandbox, env=NO_DESKTOP, socket_path=path) as daemon:
        assert agent.act("system.info")["pid"] == daemon.process.pid


def test_a_daemon_that_cannot_start_says_why(sandbox):
    configure(sandbox, '{"log_levl": "info"}')
    agent = Stdio(sandbox, env=NO_DESKTOP)
    assert agent.ask(request("initialize", **HELLO))["result"]
    assert "Did you mean log_level?" in agent.ask(request("tools/list"))["error"]["message"]


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_private_desktop_has_a_daemon_of_its_own_that_ends_with_it(sandbox, is_killed):
    path = sandbox.runtime / "deskbrid.sock"
    profiles = {"mcp": {"effects": ["read", "change"], "deny": ["terminal.*"]}}
    config = {"socket_path": str(path), "mcp_port": free_port(), "profiles": profiles}
    configure(sandbox, json.dumps(config))
    with Daemon(sandbox, config=config, env=NO_DESKTOP, socket_path=path) as users:
        agent = Stdio(sandbox, "--headless", "800x600", env={"DESKBRID_SOCKET": path})
        assert agent.data("open_app", app_id="xterm")["launched"]
        assert agent.act("monitor.list")[0]["width"] == 800
        assert agent.error("call", action="terminal.create")["code"] == "permission_denied"
        started = psutil.Process(agent.process.pid).children(recursive=True)
        assert {"Xvfb", "xterm"} <= {process.name() for process in started}
        agent.process.kill() if is_killed else agent.finish()
        until(lambda: not any(proc.runs(process.pid) for process in started))
        assert sorted(each.name for each in sandbox.runtime.iterdir()) == [
            "deskbrid.log",
            "deskbrid.sock",
        ]
        assert users.client().system_info()["desktop"] is None
        assert b"--socket" in users.cli("mcp", "--headless", "--socket", path, check=False).stderr
