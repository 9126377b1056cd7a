import json
import os
import pty
import subprocess

import pytest
from PIL import Image

from deskbrid.cli.table import COMMANDS
from tests.rigs.poll import becomes, until
from tests.rigs.sandbox import DESKBRID, SYSTEM_PYTHON


def data(daemon, *words, **options):
    return json.loads(daemon.cli(*words, **options).stdout)


def on_a_terminal(daemon, *words):
    master, slave = pty.openpty()
    process = daemon.sandbox.start(*DESKBRID, "--socket", daemon.socket_path, *words, stdout=slave)
    assert process.wait(10) == 0
    output = os.read(master, 1 << 16).decode().replace("\r\n", "\n")
    os.close(master)
    os.close(slave)
    return output


def test_replies_inside_a_reply_read_as_they_would_alone(headless):
    steps = [{"type": "ping"}, {"type": "workspaces.list"}]
    table = on_a_terminal(headless, "workspaces", "list")
    nested = "".join(f"  {line}\n" for line in table.splitlines())
    assert on_a_terminal(headless, "batch", json.dumps(steps)).endswith(f"Step 2:\n{nested}")
    job = data(headless, "workspaces", "list", "--async")["job_id"]
    shown = on_a_terminal(headless, "jobs", "get", job, "--wait-ms", "10000")
    assert shown.endswith(f"reply:\n{nested}")
    assert on_a_terminal(headless, "control", "resume") == "paused  no\n"


def test_a_failed_batch_prints_the_results_of_its_steps(headless):
    steps = [{"type": "windows.get", "window_id": "none such"}, {"type": "ping"}]
    assert b"--stop-on-error[=false]" in headless.cli("batch", "--help").stdout
    done = headless.cli("batch", json.dumps(steps), "--stop-on-error=false", check=False)
    assert [each["status"] for each in json.loads(done.stdout)["results"]] == ["error", "ok"]
    assert (done.returncode, b"Step 1" in done.stderr) == (3, True)


def test_a_session_at_the_shell(headless):
    file = headless.sandbox.home / "typed"
    command = """xterm -T 'Bell \a' -e sh -c 'stty -icanon; cat > "$NAME"'"""
    data(
        headless,
        "windows",
        "activate-or-launch",
        "xterm",
        "--command",
        command,
        "--env",
        "NAME=typed",
    )
    until(file.exists)
    assert data(headless, "windows", "tile", "xterm", "right")["geometry"]["x"] == 512
    assert (
        data(headless, "windows", "move_resize", "xterm", "--x", "-5", "--y=9")["geometry"]["x"]
        == -5
    )
    headless.cli("input", "keyboard", "type", "Zoë ", env={"LANG": "C"})
    headless.cli("input", "keyboard", "type", "-", input="żółw\n".encode())
    headless.cli("input", "keyboard", "type", "--", "--help")
    headless.cli("input", "keyboard", "type", "--text=-")
    headless.cli("input", "keyboard", "combo", "shift", "a")
    becomes(file.read_text, "Zoë żółw\n--help-A")
    header, row = on_a_terminal(headless, "windows", "list").splitlines()
    assert header.split() == [
        "ID",
        "APP",
        "PID",
        "WORKSPACE",
        "MONITOR",
        "GEOMETRY",
        "STATE",
        "TITLE",
    ]
    assert "XTerm" in row and "focused" in row and "\a" not in row
    assert json.loads(on_a_terminal(headless, "windows", "list", "--json"))[0]["app_id"] == "XTerm"
    assert data(headless, "windows", "close", "xterm")["closed"]


def test_the_clipboard_is_bare_and_exact(headless):
    headless.cli("clipboard", "write", "-", input="é\r\n\n".encode())
    assert headless.cli("clipboard", "read").stdout == "é\r\n\n".encode()
    assert data(headless, "clipboard", "read", "--json")["text"] == "é\r\n\n"
    image = bytes(range(256))
    headless.cli("clipboard", "write", "--data", "-", "--mime-type", "image/png", input=image)
    assert headless.cli("clipboard", "read", "--mime-type", "image/png").stdout == image
    headless.cli("clipboard", "write", "\x1b[2Jwiped")
    assert "\\x1b[2Jwiped" in on_a_terminal(headless, "clipboard", "history")


def test_screenshot_paths_are_the_callers_and_output_replaces(headless):
    folder = headless.sandbox.folder
    for region in ("0,0,30,20", "5,5 40x10"):
        shot = data(headless, "screenshot", "--output", "a.png", "--region", region, cwd=folder)
    assert (shot["path"], Image.open(folder / "a.png").size) == (f"{folder}/a.png", (40, 10))
    assert headless.cli("screenshot", "--output", "-").stdout.startswith(b"\x89PNG")


def test_a_doubled_slash_does_not_make_a_path_absolute(headless):
    home = headless.sandbox.home
    (home / "doubled").write_text("mine")
    assert b'"mine"' in headless.cli("files", "read", ".//doubled", cwd=home).stdout


def test_only_a_relative_path_needs_the_current_folder(headless):
    script = 'mkdir ~/gone; cd ~/gone; rmdir ~/gone; "$@" ~ && "$@" here'
    done = headless.sandbox.run("sh", "-c", script, "sh", *DESKBRID, "files", "list", check=False)
    assert (done.returncode, b'"entries"' in done.stdout) == (2, True)
    assert b"The current folder is gone" in done.stderr


@pytest.mark.parametrize("words", [("clipboard", "read"), ("screenshot", "--output", "-")])
def test_a_job_has_no_content_to_print(headless, words):
    assert "job_id" in json.loads(headless.cli(*words, "--async").stdout)


@pytest.mark.parametrize(
    ("words", "status", "complaint"),
    [
        ("window list", 2, "Did you mean windows"),
        ("windows lsit", 2, "Did you mean list"),
        ("windows tile xterm", 2, "PRESET is missing"),
        ("input keyboard type two words", 2, "quotes"),
        ("input mouse move 1 one", 2, "whole number"),
        ("screenshot --ouput a.png", 2, "Did you mean --output"),
        ("screenshot --output", 2, "needs a value"),
        ("call nonsense", 2, "not JSON"),
        ("windows focus nothing", 3, "not found"),
        ("screenshot --output /proc/version/x.png", 2, "Not a directory"),
        ("monitor set_rotation primary left", 5, "cannot rotate"),
        ("windows activate_or_launch false", 6, "status 1"),
        ("--socket /nowhere.sock ping", 8, "deskbrid daemon"),
    ],
)
def test_each_error_has_its_status(headless, words, status, complaint):
    done = headless.cli(*words.split(), check=False)
    assert (done.returncode, done.stdout) == (status, b"")
    assert complaint in done.stderr.decode()


def test_help_at_every_level_needs_no_daemon(sandbox):
    assert sandbox.output(*DESKBRID, "--version").startswith("deskbrid 0.")
    overview = sandbox.output(*DESKBRID, "--help")
    assert all(f"\n  {name.partition('.')[0]} " in overview for name in COMMANDS)
    assert "input mouse drag" in sandbox.output(*DESKBRID, "input", "-h")
    assert "top_left" in sandbox.output(*DESKBRID, "help", "windows", "tile")
    assert "--headless [WxH]" in sandbox.output(*DESKBRID, "daemon", "--help")
    assert sandbox.run(*DESKBRID, "windows", check=False).returncode == 2


def test_events_and_call(headless):
    words = ("--socket", headless.socket_path, "events", "desktop.*", "clipboard.*", "--initial")
    listener = headless.sandbox.start(*DESKBRID, *words, "--count", "2", stdout=subprocess.PIPE)
    assert json.loads(listener.stdout.readline())["event"] == "desktop.attached"
    request = b'{\n "type": "clipboard.write",\n "text": "x"\n}\n'
    assert data(headless, "call", "-", input=request) == {"bytes": 1}
    assert json.loads(listener.stdout.readline())["event"] == "clipboard.changed"
    assert listener.wait(10) == 0


def test_doctor(headless, bare_daemon, sandbox):
    assert b"FAIL" not in headless.cli("doctor").stdout
    no_desktop = bare_daemon.cli("doctor", check=False)
    assert (no_desktop.returncode, b"FAIL  desktop" in no_desktop.stdout) == (1, True)
    assert b"deskbrid daemon" in sandbox.run(*DESKBRID, "doctor", check=False).stdout


def test_a_call_loads_no_slow_module(headless):
    env = {"DESKBRID_SOCKET": headless.socket_path}
    trace = headless.sandbox.run(SYSTEM_PYTHON, "-X", "importtime", DESKBRID[1], "ping", env=env)
    loaded = {line.rpartition("|")[2].strip() for line in trace.stderr.decode().splitlines()}
    assert "deskbrid.link" in loaded
    assert not loaded & {"typing", "argparse", "dataclasses", "inspect", "deskbrid.actions"}


def test_a_terminal_from_the_shell(bare_daemon):
    made = data(bare_daemon, "terminal", "create", "--", "printf", "%s|", "two words", "--help")
    shown = on_a_terminal(bare_daemon, "terminal", "read", made["terminal_id"], "--until", "help|")
    assert shown == "two words|--help|\n"


def test_files_watch_prints_its_own_events(bare_daemon):
    home, words = (
        bare_daemon.sandbox.home,
        ("--socket", bare_daemon.socket_path, "files", "watch", "."),
    )
    printed = bare_daemon.sandbox.folder / "events"
    with printed.open("w") as file:
        bare_daemon.sandbox.start(*DESKBRID, *words, stdout=file, cwd=home)
    until(lambda: (home / "note").write_text("x") and "\n" in printed.read_text())
    assert json.loads(printed.read_text().splitlines()[0])["data"]["path"] == str(home / "note")
