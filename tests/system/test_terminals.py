"""Terminals, with real shells, vim and Python in them."""

import os
import re
import signal

import pytest

from deskbrid import BackendError, Client, InvalidParams, NotFound
from tests.rigs import proc
from tests.rigs.daemon import Daemon, next_event
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.sandbox import DESKBRID, SYSTEM_PYTHON

WAIT_MS = PATIENCE * 1000
NO_DESKTOP = {"DESKBRID_DESKTOP": "none"}
RAW_MODE = "import os, sys, tty; tty.setraw(0); os.write(1, b'ready')\n"


class Terminal:
    def __init__(self, client, *command, **options):
        self.client = client
        created = client.terminal_create(list(command), **options)
        self.id, self.pid = created["terminal_id"], created["pid"]

    def type(self, text, **options):
        return self.client.terminal_write(self.id, text, **options)

    def read(self, **options):
        return self.client.terminal_read(self.id, **options)

    def expect(self, text, **options):
        reading = self.read(until=text, wait_ms=WAIT_MS, **options)
        assert reading["matched"], reading
        return reading["output"]

    def showing(self, text):
        screen = self.client.terminal_screen(self.id, until=text, wait_ms=WAIT_MS)
        assert screen["matched"], screen
        return screen

    def last_reading(self, **options):
        return self.read(until="never printed", wait_ms=WAIT_MS, **options)


@pytest.fixture
def client(bare_daemon):
    with Client(bare_daemon.socket_path) as connected:
        yield connected
        for terminal in connected.terminal_list()["terminals"]:
            connected.terminal_kill(terminal["terminal_id"])


def bash(client, **options):
    terminal = Terminal(client, "bash", "--norc", env={"PS1": "ready> "}, **options)
    terminal.expect("ready> ")
    return terminal


def python(client, script):
    return Terminal(client, SYSTEM_PYTHON, "-c", script)


def test_a_bare_request_starts_a_shell_that_outlives_its_connection(bare_daemon, client):
    with bare_daemon.wire() as wire:
        terminal_id = wire.ask({"type": "terminal.create"})["data"]["terminal_id"]
    assert re.fullmatch(r"term_\d+", terminal_id)
    bare_daemon.cli("terminal", "write", terminal_id, "echo $((6 * 7)) $0 $PWD", "--enter")
    expected = f"42 /bin/sh {bare_daemon.sandbox.home}\n"
    assert client.terminal_read(terminal_id, until=expected)["matched"]


def test_bash_gives_clean_text_or_the_raw_stream(client):
    terminal = bash(client)
    command = r"printf '\e[31mr\303\251d\e[0m\n'"
    terminal.type(command, enter=True)
    assert terminal.expect("ready> ") == f"{command}\nréd\nready> "
    terminal.type(command + "\n")
    assert "\x1b[31mréd\x1b[0m\r\n" in terminal.expect("ready> ", raw=True)


def test_ctrl_c_reaches_the_foreground_job(client):
    terminal = bash(client)
    terminal.type("sh -c 'echo run$0; exec sleep 300' ning\n")
    terminal.expect("running")
    terminal.type("\x03")
    terminal.expect("ready> ")
    terminal.type("echo status $?\n")
    assert "status 130\n" in terminal.expect("ready> ")


def test_words_folder_and_variables_arrive_as_given(client, tmp_path):
    script = "import os, sys; print(sys.argv[1:], os.getcwd(), os.environ['A'], os.environ['TERM'])"
    words = ["$HOME", "; id", "-x", ""]
    terminal = Terminal(client, SYSTEM_PYTHON, "-c", script, *words, cwd=tmp_path, env={"A": "é"})
    assert terminal.last_reading()["output"] == f"{words} {tmp_path} é xterm-256color\n"


def test_a_python_prompt(client):
    terminal = Terminal(client, SYSTEM_PYTHON, "-q")
    terminal.expect(">>> ")
    terminal.type("print(2 ** 70)\n")
    terminal.expect("1180591620717411303424\n")
    terminal.showing("1180591620717411303424\n>>>")
    terminal.type("\x04")
    assert terminal.last_reading()["exit_code"] == 0


def test_vim_is_drawn_edited_and_leaves_the_shell_as_it_was(client, tmp_path):
    path = tmp_path / "poem"
    path.write_text("".join(f"line {number}\n" for number in range(1, 101)))
    terminal = bash(client, cwd=tmp_path, rows=10, cols=40)
    terminal.type("LANG=C.UTF-8 LC_ALL= vim -u NONE -i NONE -N poem\n")
    assert terminal.showing("line 9")["lines"][:9] == [f"line {n}" for n in range(1, 10)]
    terminal.type("3\x05ddA 日本é")
    screen = terminal.showing("日本é")
    assert screen["lines"][:9] == ["line 5 日本é", *(f"line {n}" for n in range(6, 14))]
    assert (screen["cursor"]["row"], screen["cursor"]["col"]) == (0, 12)
    terminal.type("\x1b:wq\n")
    screen = terminal.showing("poem\nready>")
    assert not any("line" in line for line in screen["lines"])
    assert path.read_text().splitlines()[2:5] == ["line 3", "line 5 日本é", "line 6"]


def test_a_program_is_told_of_a_new_size(client):
    terminal = python(
        client,
        "import os, signal; signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])\n"
        "while True: print(*os.get_terminal_size()); signal.sigwait([signal.SIGWINCH])",
    )
    terminal.expect("80 24\n")
    client.terminal_resize(terminal.id, 5, 100)
    assert terminal.showing("100 5")["lines"] == ["80 24", "100 5", "", "", ""]


def test_a_cursor_query_is_answered_with_nobody_reading(client, tmp_path):
    answer = tmp_path / "answer"
    ask = r"os.write(1, b'\x1b[5;7Habc\x1b[6n')"
    python(client, f"{RAW_MODE}{ask}; open('{answer}', 'wb').write(os.read(0, 99))")
    becomes(lambda: answer.exists() and answer.read_bytes(), b"\x1b[5;10R")


def test_output_that_comes_a_byte_at_a_time_is_never_read_in_fragments(client):
    data = "€\x1b[1;31m😀\x1b]0;title\x07!".encode()
    terminal = python(
        client, f"{RAW_MODE}for byte in {data}: os.read(0, 1); os.write(1, bytes([byte]))"
    )
    terminal.expect("ready")
    pieces = []

    def unread():
        return client.terminal_list()["terminals"][-1]["unread_bytes"]

    for _ in data:
        before = unread()
        terminal.type(".")
        becomes(unread, before + 1)
        pieces.append(terminal.read()["output"])
    assert list(filter(None, pieces)) == ["€", "😀", "!"]


def test_until_leaves_the_rest_and_max_bytes_cuts_no_character(client):
    terminal = Terminal(client, "printf", r"one \033[1mtw\033[0mo €€€")
    assert terminal.expect("two") == "one two"
    assert terminal.read(max_bytes=6)["output"] == " €"
    reading = terminal.read(max_bytes=1)
    assert (reading["output"], reading["closed"]) == ("€", False)
    assert terminal.last_reading()["output"] == "€"


def test_a_wait_that_runs_out_returns_what_came_and_the_match_is_not_lost(client):
    terminal = python(client, f"{RAW_MODE}os.read(0, 1); os.write(1, b' now')")
    terminal.showing("ready")
    reading = terminal.read(until="ready now", wait_ms=30)
    assert (reading["output"], reading["matched"], reading["closed"]) == ("ready", False, False)
    terminal.type(".")
    assert terminal.expect("ready now") == " now"


def test_a_wait_without_until_ends_when_output_has_come(client):
    terminal = Terminal(client, "sh", "-c", "printf hello; exec sleep 300")
    assert terminal.read(wait_ms=600000)["output"] == "hello"


def test_a_megabyte_to_a_program_that_never_reads(bare_daemon, client):
    terminal = python(client, f"{RAW_MODE}import signal; signal.pause()")
    terminal.expect("ready")
    wire = bare_daemon.wire()
    request = {"terminal_id": terminal.id, "input": "x" * 10**6, "timeout_ms": 500}
    wire.send({"type": "terminal.write", **request})
    assert terminal.read()["closed"] is False
    details = wire.read()["error"]["details"]
    assert details["timed_out"]
    assert 0 < details["bytes_written"] < 10**6


def test_a_megabyte_to_a_program_that_reads_arrives_whole(client, tmp_path):
    terminal = Terminal(client, "sh", "-c", "cat > got", cwd=tmp_path)
    text = "".join(f"{number} {'é' * 500}\n" for number in range(1000))
    assert terminal.type(text + "\x04")["bytes_written"] == len(text.encode()) + 1
    assert terminal.last_reading()["exit_code"] == 0
    assert (tmp_path / "got").read_text() == text


def test_a_line_that_the_kernel_would_cut_is_refused(client, tmp_path):
    terminal = Terminal(client, "sh", "-c", "cat > got", cwd=tmp_path)
    with pytest.raises(InvalidParams, match="4095 bytes"):
        terminal.type("short\n" + "x" * 4096 + "\n")
    terminal.type("y" * 4000)
    with pytest.raises(InvalidParams, match="4095 bytes"):
        terminal.type("y" * 96)
    terminal.type("y" * 95 + "\n\x04")
    assert terminal.last_reading()["closed"]
    assert (tmp_path / "got").read_text() == "y" * 4095 + "\n"


def test_bash_takes_a_long_line(client):
    terminal = bash(client)
    terminal.type(f"printf {'x' * 10000} | wc -c\n")
    assert "\n10000\n" in terminal.expect("\nready> ")


def test_an_exit_is_reported_at_once_and_leaves_no_jobs(client):
    terminal = bash(client)
    with client.events("terminal.*", timeout=PATIENCE) as events:
        terminal.type("trap '' HUP; sleep 300 & echo job=$!; exit 7\n")
        reading = terminal.last_reading()
        heard = ""
        while (event := next(events))["event"] == "terminal.output":
            heard += event["data"]["output"]
    assert (reading["closed"], reading["exit_code"]) == (True, 7)
    assert event["data"] == {"terminal_id": terminal.id, "exit_code": 7}
    assert heard.strip() == reading["output"].strip()
    assert not proc.runs(re.search(r"job=(\d+)", reading["output"])[1])
    with pytest.raises(BackendError, match="has ended"):
        terminal.type("more")


def test_kill_ends_a_program_that_ignores_the_hang_up(client):
    terminal = Terminal(client, "sh", "-c", "trap '' HUP; echo deaf; exec sleep 300")
    terminal.expect("deaf")
    with client.events("terminal.exited", timeout=PATIENCE) as events:
        assert client.terminal_kill(terminal.id)["exit_code"] == -signal.SIGKILL
        assert next_event(events, "terminal.exited")["terminal_id"] == terminal.id
    assert not proc.status(terminal.pid)
    with pytest.raises(NotFound, match=r"terminal\.list"):
        terminal.read()


def test_the_limit_holds_and_closed_terminals_leave_nothing_behind(sandbox):
    with Daemon(sandbox, env=NO_DESKTOP) as daemon:
        client, pid = daemon.client(), daemon.process.pid
        client.ping()
        before = proc.descriptors(pid), proc.status(pid)["Threads"]
        terminals = [Terminal(client, "cat") for _ in range(64)]
        with pytest.raises(InvalidParams, match="limit of 64"):
            client.terminal_create()
        terminals[0].type("\x04")
        assert terminals.pop(0).last_reading()["closed"]
        for terminal in (*terminals, Terminal(client, "cat")):
            client.terminal_kill(terminal.id)
        assert client.terminal_list() == {"terminals": []}
        assert proc.children(pid) == []
        becomes(lambda: (proc.descriptors(pid), proc.status(pid)["Threads"]), before)


def test_a_hundred_megabytes_of_output_fit_in_bounded_memory(sandbox):
    with Daemon(sandbox, env=NO_DESKTOP) as daemon:
        client = daemon.client()
        before = proc.peak_megabytes(daemon.process.pid)
        line = "€" * 26
        flood = f"stty -opost; yes '{line}\r' | head -n 1250000; printf END"
        terminal = Terminal(client, "sh", "-c", flood)
        reading = terminal.read(until="END", wait_ms=100000)
        assert set(reading["output"].removesuffix("END")) == {"€", "\n"}
        kept = len(reading["output"].replace("\n", "\r\n").encode())
        assert reading["dropped_bytes"] + kept == 10**8 + len("END")
        assert terminal.showing("END")["lines"] == [line] * 23 + ["END"]
        assert proc.peak_megabytes(daemon.process.pid) - before < 25


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_terminals_end_with_the_daemon_even_under_nohup(sandbox, ending):
    with Daemon(sandbox, env=NO_DESKTOP, command=["nohup", *DESKBRID]) as daemon:
        terminal = bash(daemon.client())
        terminal.type("sleep 300 &\n")
        (job,) = until(lambda: proc.children(terminal.pid))
        terminal.expect("ready> ")
        os.kill(daemon.process.pid, ending)
        until(lambda: not proc.runs(terminal.pid) and not proc.runs(job))


@pytest.mark.parametrize(
    ("params", "error", "words"),
    [
        ({"command": ["no-such-program"]}, NotFound, "no-such-program"),
        ({"command": ["ls -l"]}, NotFound, "No shell"),
        ({"command": [""]}, InvalidParams, "empty"),
        ({"command": ["ls"], "shell": "sh"}, InvalidParams, "not both"),
        ({"cwd": "/no/such/folder"}, NotFound, "not a folder"),
        ({"rows": 0}, InvalidParams, "from 1 to 1000"),
    ],
)
def test_a_terminal_that_cannot_start_says_why(client, params, error, words):
    with pytest.raises(error, match=words):
        client.call("terminal.create", **params)
    assert client.terminal_list() == {"terminals": []}
