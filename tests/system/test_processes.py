"""Starting, listing, signalling and awaiting real processes."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from deskbrid import BackendError, InvalidParams, NotFound, PermissionDenied
from tests.rigs import proc
from tests.rigs.daemon import Daemon
from tests.rigs.poll import becomes, until
from tests.rigs.sandbox import SYSTEM_PYTHON, stopped

NO_DESKTOP = {"DESKBRID_DESKTOP": "none"}
REPORT = """import json, os, sys
open_now = [n for n in range(1024) if os.path.exists(f"/proc/self/fd/{n}")]
json.dump([sys.argv[1:], os.getcwd(), open_now, dict(os.environ)], open("report", "w"))"""


@pytest.fixture
def client(bare_daemon):
    return bare_daemon.client()


def test_a_program_gets_its_words_and_nothing_private(sandbox, tmp_path):
    private = {"NOTIFY_SOCKET": "/nowhere", "LISTEN_FDNAMES": "x", "SYSTEMD_EXEC_PID": "5"}
    with Daemon(sandbox, env={**NO_DESKTOP, **private}) as daemon:
        client, words = daemon.client(), ["$HOME", "a b; id", "--help", "", "é"]
        client.terminal_create(["cat"])
        command = [SYSTEM_PYTHON, "-c", REPORT, *words]
        pid = client.process_start(command, workdir=tmp_path, env={"A": "$B"})["pid"]
        assert client.process_wait(pid) == {"pid": pid, "exit_code": 0}
    *seen, environment = json.loads((tmp_path / "report").read_text())
    assert seen == [words, str(tmp_path), [0, 1, 2]]
    assert environment["A"] == "$B"
    assert not environment.keys() & private.keys()


def test_programs_and_terminals_get_the_desktop(sandbox):
    with Daemon(sandbox, "--headless", "320x240") as daemon:
        client = daemon.client()
        display = client.system_info()["environment"]["DISPLAY"]
        client.process_wait(client.process_start(["sh", "-c", "echo $DISPLAY > seen"])["pid"])
        assert (sandbox.home / "seen").read_text() == f"{display}\n"
        terminal_id = client.terminal_create(["printenv", "DISPLAY"])["terminal_id"]
        assert client.terminal_read(terminal_id, until="\n")["output"] == f"{display}\n"


def test_a_program_is_reaped_and_its_status_kept(client):
    pid = client.process_start(["sh", "-c", "exit 3"])["pid"]
    becomes(lambda: proc.status(pid), {})
    assert client.process_exists(pid) == {"exists": False}
    assert client.process_wait(pid)["exit_code"] == 3


def test_a_program_outlives_the_daemon_and_the_next_can_stop_it(sandbox, client):
    with Daemon(sandbox, env=NO_DESKTOP) as daemon:
        pid = daemon.client().process_start(["sleep", "60"])["pid"]
    assert proc.runs(pid)
    assert client.process_stop(pid) == {"pid": pid, "exit_code": None}
    assert not proc.runs(pid)


def test_stop_takes_along_what_our_program_started(client):
    pid = client.process_start(["sh", "-c", "sleep 60 | sleep 60"])["pid"]
    pipeline = until(lambda: len(found := proc.children(pid)) == 2 and found)
    assert client.process_stop(pid)["exit_code"] == -signal.SIGTERM
    until(lambda: not any(map(proc.runs, pipeline)))


def left_behind(client, folder, prelude=""):
    """A program of the daemon's that has ended, and the process that it left running."""
    script = f"{prelude}sleep 60 & echo $! > left"
    pid = client.process_start(["sh", "-c", script], workdir=folder)["pid"]
    client.process_wait(pid)
    return pid, int((folder / "left").read_text())


def test_stop_ends_what_a_finished_program_left_running(client, tmp_path):
    pid, left = left_behind(client, tmp_path)
    assert proc.runs(left)
    assert client.process_stop(pid) == {"pid": pid, "exit_code": 0}
    assert not proc.runs(left)
    assert client.process_stop(pid) == {"pid": pid, "exit_code": 0}


def test_stop_names_a_process_that_was_left_and_stays(client, tmp_path):
    pid, left = left_behind(client, tmp_path, "trap '' TERM; ")
    with pytest.raises(BackendError, match=f"Process {left} still runs"):
        client.process_stop(pid, timeout_ms=100)
    client.process_stop(pid, force=True)
    assert not proc.runs(left)


def test_a_dry_run_refuses_what_a_real_one_would(bare_daemon, client):
    for name, more in (("stop", {}), ("wait", {}), ("signal", {"signal": "WINCH"})):
        with pytest.raises(InvalidParams, match="the daemon itself"):
            client.call(f"process.{name}", pid=bare_daemon.process.pid, dry_run=True, **more)
    with pytest.raises(InvalidParams, match="the init process"):
        client.call("process.signal", pid=1, signal="WINCH", dry_run=True)
    with pytest.raises(InvalidParams, match="Did you mean TERM"):
        client.call("process.signal", pid=2**31 - 1, signal="TREM", dry_run=True)


def test_stop_kills_only_when_forced(sandbox, client):
    deaf = sandbox.start("sh", "-c", "trap '' TERM; echo; exec sleep 60", stdout=subprocess.PIPE)
    deaf.stdout.readline()
    with pytest.raises(BackendError, match="force") as failure:
        client.process_stop(deaf.pid, timeout_ms=100)
    assert failure.value.details["timed_out"]
    assert deaf.poll() is None
    client.process_stop(deaf.pid, force=True)
    assert deaf.poll() == -signal.SIGKILL


def test_stop_ends_a_suspended_process(sandbox, client):
    sleeper = sandbox.start("sleep", "60")
    with stopped(sleeper):
        client.process_stop(sleeper.pid)
        assert sleeper.poll() == -signal.SIGTERM


@pytest.mark.parametrize("name", ["USR1", "sigusr1", int(signal.SIGUSR1)])
def test_a_signal_arrives_and_a_zombie_does_not_exist(sandbox, client, name):
    sleeper = sandbox.start("sleep", "60")
    assert client.process_exists(sleeper.pid)["exists"]
    with pytest.raises(BackendError, match="still runs"):
        client.process_wait(sleeper.pid, timeout_ms=20)
    assert client.process_signal(sleeper.pid, name)["signal"] == "SIGUSR1"
    assert client.process_wait(sleeper.pid)["exit_code"] is None
    assert not client.process_exists(sleeper.pid)["exists"]
    assert sleeper.poll() == -signal.SIGUSR1


@pytest.mark.parametrize("name", ["rtmin+3", "SIGRTMAX-27", 37])
def test_a_real_time_signal_arrives(sandbox, client, name):
    sleeper = sandbox.start("sleep", "60")
    assert client.process_signal(sleeper.pid, name)["signal"] == "SIGRTMIN+3"
    assert sleeper.wait() == -(signal.SIGRTMIN + 3)


def test_pids_that_mean_more_than_one_process_or_the_daemon_are_refused(bare_daemon, client):
    own = bare_daemon.process.pid
    # SIGWINCH and a short wait do no harm even if the guard fails.
    for pid in (0, 1, -1, -own, own):
        with pytest.raises(InvalidParams, match="pid"):
            client.process_wait(pid, timeout_ms=10)
    for pid in (0, -own, own):
        with pytest.raises(InvalidParams, match="pid"):
            client.process_signal(pid, "WINCH")
    with pytest.raises(InvalidParams, match="the daemon itself"):
        client.process_stop(own)
    thread = next(int(each) for each in os.listdir(f"/proc/{own}/task") if int(each) != own)
    with pytest.raises(NotFound):
        client.process_signal(thread, "WINCH")


def test_bad_requests_say_why(client, tmp_path):
    (tmp_path / "text").write_text("not a program")
    with pytest.raises(PermissionDenied, match="Cannot start"):
        client.process_start([str(tmp_path / "text")])
    with pytest.raises(InvalidParams, match="a list"):
        client.call("process.start", command="ls -l")
    with pytest.raises(InvalidParams, match="Did you mean TERM"):
        client.process_signal(2**31 - 1, "TREM")
    with pytest.raises(NotFound, match=r"process\.list"):
        client.process_stop(2**31 - 1)


def test_the_list_agrees_with_ps(sandbox, client):
    odd = sandbox.folder / "é) R (b and a long name"
    shutil.copy("/bin/cat", odd)
    reader = sandbox.start(odd, "-", "", os.fsdecode(b"caf\xe9"), "", stdin=subprocess.PIPE)
    until(lambda: proc.status(reader.pid)["State"][0] == "S")
    (found,) = client.process_list(query=str(odd).upper())["processes"]
    fields = "user:64=,rss=,etimes="
    user, kilobytes, age = sandbox.output("ps", "-o", fields, "-p", reader.pid).split()
    assert found == {
        "pid": reader.pid,
        "ppid": os.getpid(),
        "name": odd.name,
        "user": user,
        "status": "sleeping",
        "memory_bytes": pytest.approx(int(kilobytes) * 1024, abs=2**20),
        "cpu_seconds": pytest.approx(0, abs=0.1),
        "started_at": pytest.approx(odd.stat().st_mtime, abs=int(age) + 3),
        "command": [str(odd), "-", "", "caf\\xe9", ""],
    }


def test_the_list_sorts_by_load(sandbox, client):
    marker = str(sandbox.folder)
    large = sandbox.start(
        *(SYSTEM_PYTHON, "-c", "held = b'x' * 50_000_000; input('\\n')", marker),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    large.stdout.readline()
    busy = sandbox.start("sh", "-c", "while :; do :; done", marker)
    for sort, process in (("memory", large), ("cpu", busy)):
        (first,) = client.process_list(query=marker, sort=sort, limit=1)["processes"]
        assert first["pid"] == process.pid
    assert 0 < first["cpu_percent"] < 120


def test_resources_agree_with_free_and_df(sandbox, client):
    resources = client.system_resources()
    assert resources["memory"]["total_bytes"] == int(sandbox.output("free", "-b").split()[7])
    root = next(disk for disk in resources["disks"] if disk["path"] == "/")
    assert root["total_bytes"] == int(sandbox.output("df", "-B1", "--output=size", "/").split()[1])
    assert resources["cpu_count"] == os.cpu_count()
    assert 0 <= resources["cpu_percent"] <= 100
