import json
import os
import signal
import subprocess
import time

import psutil
import pytest

from deskbrid import Client, DaemonUnreachable, locations
from tests.rigs.daemon import Daemon
from tests.rigs.poll import becomes, until
from tests.rigs.sandbox import CHECKOUT, DESKBRID, SYSTEM_PYTHON
from tests.rigs.x11 import X11Desktop

NO_DESKTOP = {"DESKBRID_DESKTOP": "none"}


def start(sandbox, *arguments, env=None):
    """A daemon that finds its own socket and config. Returns it with its greeting."""
    process = sandbox.start(
        *DESKBRID, "daemon", *arguments, env={**NO_DESKTOP, **(env or {})}, stdout=subprocess.PIPE
    )
    return process, process.stdout.readline().decode()


def write_config(sandbox, content):
    path = sandbox.home / ".config/deskbrid/config.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_removes_the_socket(sandbox, signal_number):
    daemon = Daemon(sandbox, env=NO_DESKTOP)
    client = daemon.client()
    client.events_subscribe()
    daemon.process.send_signal(signal_number)
    assert daemon.process.wait(5) == 0
    assert not os.path.exists(daemon.socket_path)
    with pytest.raises(DaemonUnreachable):
        client.next_event()


def test_a_second_daemon_refuses_and_a_stale_socket_is_replaced(sandbox):
    first = Daemon(sandbox, env=NO_DESKTOP)
    second = sandbox.run(*DESKBRID, "daemon", "--socket", first.socket_path, check=False)
    assert (second.returncode, b"already running" in second.stderr) == (1, True)
    client = first.client()
    assert client.ping()
    first.process.kill()
    first.process.wait()
    with pytest.raises(DaemonUnreachable):
        client.ping()
    third = Daemon(sandbox, env=NO_DESKTOP, socket_path=first.socket_path)
    assert client.system_info()["pid"] == third.process.pid


def test_of_daemons_that_start_together_one_wins(sandbox):
    command = (*DESKBRID, "daemon")
    racers = [sandbox.start(*command, env=NO_DESKTOP, stdout=subprocess.PIPE) for _ in range(4)]
    assert sum(b"listening" in racer.stdout.readline() for racer in racers) == 1


def test_a_file_in_the_sockets_place_is_left_alone(sandbox):
    notes = sandbox.home / "notes"
    notes.write_text("precious")
    refusal = sandbox.run(*DESKBRID, "daemon", "--socket", notes, check=False)
    assert b"not a socket" in refusal.stderr
    assert notes.read_text() == "precious"


def test_a_runtime_folder_that_anyone_can_write_to_is_not_used(sandbox, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(sandbox.runtime))
    monkeypatch.setattr(locations, "private_folder", str)
    assert locations.runtime_folder() == str(sandbox.runtime)
    sandbox.runtime.chmod(0o1777)
    assert locations.runtime_folder() != str(sandbox.runtime)


def test_daemon_and_client_choose_the_same_socket(sandbox):
    def agreed_path(*flag, **env):
        process, greeting = start(sandbox, *flag, env=env)
        info = json.loads(sandbox.output(*DESKBRID, *flag, "system", "info", env=env))
        assert info["pid"] == process.pid
        return greeting.split(" on ")[1].split(". ")[0]

    assert agreed_path() == f"{sandbox.runtime}/deskbrid.sock"
    write_config(sandbox, b'{"socket_path": "~/configured.sock"}')
    assert agreed_path() == f"{sandbox.home}/configured.sock"
    variable, flag = f"{sandbox.home}/variable.sock", f"{sandbox.home}/new/flag.sock"
    assert agreed_path(DESKBRID_SOCKET=variable) == variable
    assert agreed_path("--socket", flag, DESKBRID_SOCKET=variable) == flag


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b'\xef\xbb\xbf{\r\n  "log_level": "DEBUG"\r\n}\r\n',
        b'{"socket_path": null, "log_level": "info", "mcp_port": null}',
    ],
)
def test_config_files_that_are_fine(sandbox, content):
    write_config(sandbox, content)
    assert "listening" in start(sandbox)[1]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b'{\n  "log_level": "info",\n}', "line 2: Illegal trailing comma"),
        (b'{\r\n"log_level": "info" ,\r\n\r\n}', "line 2: Illegal trailing comma"),
        (
            b'{\n\n  "loglevel": "info"\n}',
            'line 3: There is no setting "loglevel". Did you mean log_level',
        ),
        (b'{\n  "idle_seconds": "60"}', "line 2: idle_seconds must be a number"),
        (b'{"clipboard_history": "false"}', "true or false"),
        (b'{"socket_path": "here.sock"}', "absolute"),
        (b'{"log_level": "info", "log_level": "debug"}', "twice"),
        (b'{"profiles": {"default": {"effects": ["reed"]}}}', "Did you mean read?"),
        (b"[]", "expected an object"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_config_stops_the_daemon_with_the_cause(sandbox, content, complaint):
    path = write_config(sandbox, content)
    refusal = sandbox.run(*DESKBRID, "daemon", env=NO_DESKTOP, check=False)
    assert refusal.returncode == 2
    assert str(path) in refusal.stderr.decode()
    assert complaint in refusal.stderr.decode()


def test_private_desktops_run_side_by_side_and_keep_to_themselves(sandbox):
    outside = {"WAYLAND_DISPLAY": "wayland-9", "DISPLAY": ":65000", "GDK_BACKEND": "wayland"}
    first, second = (
        Daemon(sandbox, "--headless", *size, env=outside) for size in ([], ["640x480"])
    )
    sizes = [daemon.client().monitor_list()[0]["width"] for daemon in (first, second)]
    assert sizes == [1920, 640]
    app = second.client().windows_activate_or_launch("xterm")["window"]
    assert first.client().windows_list() == []
    inherited = psutil.Process(app["pid"]).environ()
    assert not {"WAYLAND_DISPLAY", "GDK_BACKEND"} & inherited.keys()
    assert inherited["DESKBRID_SOCKET"] == second.socket_path

    inside = second.client().system_info()["environment"]
    assert inherited["XDG_CONFIG_HOME"].startswith(inside["XDG_RUNTIME_DIR"])
    sandbox.run(SYSTEM_PYTHON, "-c", "import Xlib.display; Xlib.display.Display()", env=inside)
    assert sandbox.run("xprop", "-root", env={"DISPLAY": inside["DISPLAY"]}, check=False).returncode
    ask = ("dbus-send", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus")
    assert inside["XDG_RUNTIME_DIR"] in sandbox.output(*ask, "org.a11y.Bus.GetAddress", env=inside)


@pytest.mark.parametrize("ending", ["terminated", "killed", "server dies"])
def test_a_private_desktop_ends_with_its_daemon(sandbox, ending):
    daemon = Daemon(sandbox, "--headless", "640x480")
    daemon.client().windows_activate_or_launch("xterm")
    # As Mousepad and Chromium do, it saves its settings once its display has gone.
    saving = 'xterm -class Saver; sleep 0.3; mkdir -p "$XDG_CONFIG_HOME/saver"'
    daemon.client().windows_activate_or_launch("Saver", command=["sh", "-c", saving])
    family = psutil.Process(daemon.process.pid).children(recursive=True)
    by_name = {process.name(): process for process in family}
    assert {"Xvfb", "openbox", "dbus-daemon", "xterm"} <= by_name.keys()
    victim = by_name["Xvfb"] if ending == "server dies" else daemon.process
    victim.send_signal(signal.SIGKILL if ending == "killed" else signal.SIGTERM)
    assert (daemon.process.wait(15) == 0) == (ending == "terminated")
    becomes(lambda: [process for process in family if is_running(process)], [])
    if ending == "killed":
        Daemon(sandbox, "--headless", "640x480", socket_path=daemon.socket_path).stop()
    assert list(sandbox.runtime.iterdir()) == []


def test_a_bad_size_is_refused(sandbox):
    refusal = sandbox.run(*DESKBRID, "daemon", "--headless", "1920", check=False)
    assert b"such as 1280x720" in refusal.stderr


def test_apps_on_the_users_desktop_outlive_the_daemon():
    with X11Desktop() as desktop:
        with Daemon(desktop) as daemon:
            window = daemon.client().windows_activate_or_launch("xterm")["window"]
        app = psutil.Process(window["pid"])
        assert not any("sock" in os.readlink(f"/proc/{app.pid}/fd/{fd}") for fd in range(3))
        with Daemon(desktop) as successor:
            assert successor.client().windows_get("xterm")["pid"] == app.pid
            assert successor.client().windows_get("xterm")["id"] != window["id"]


@pytest.mark.parametrize("has_desktop", [True, False])
def test_make_run(sandbox, has_desktop):
    with X11Desktop(size="800x600") as desktop:
        place = desktop if has_desktop else sandbox
        make = place.start("make", "-s", "run", cwd=CHECKOUT, stdout=subprocess.PIPE)
        greeting = [make.stdout.readline().decode() for _ in range(3)]
        for suggestion in greeting[1:]:
            assert "[]" in place.output("sh", "-c", suggestion, cwd=CHECKOUT)
        with Client(place.runtime / "deskbrid.sock") as client:
            assert client.monitor_list()[0]["width"] == (800 if has_desktop else 1920)
            daemon = psutil.Process(client.system_info()["pid"])
        daemon.terminate()
        until(lambda: not is_running(daemon))


def test_nothing_wakes_at_rest(headless):
    threads = psutil.Process(headless.process.pid).threads()

    def wakeups():
        return [psutil.Process(thread.id).num_ctx_switches() for thread in threads]

    def is_still_for_two_seconds():
        before, deadline = wakeups(), time.monotonic() + 2
        until(lambda: wakeups() != before or time.monotonic() > deadline)
        return wakeups() == before

    until(is_still_for_two_seconds)


def test_a_missing_pillow_turns_off_only_its_actions(sandbox):
    script = "import sys; sys.modules['PIL'] = None; from deskbrid.__main__ import main; main()"
    command = [SYSTEM_PYTHON, "-c", script]
    with Daemon(
        sandbox, "--headless", "640x480", command=command, env={"PYTHONPATH": CHECKOUT}
    ) as d:
        assert d.client().windows_list() == []
        refusal = d.cli("screenshot", check=False)
        assert (refusal.returncode, b"apt install python3-pil" in refusal.stderr) == (5, True)
        assert b"apt install python3-pil" in d.cli("doctor", check=False).stdout
