"""Each limit of the protocol, pushed far past, by a daemon that has little memory and time."""

import contextlib
import json
import resource
import signal

import pytest

from deskbrid import BackendError, DaemonUnreachable, InvalidParams
from deskbrid.protocol import limits
from deskbrid.protocol.limits import MIB
from tests.rigs import proc
from tests.rigs.daemon import Daemon, Wire
from tests.rigs.requests import step
from tests.rigs.sandbox import CHECKOUT, SYSTEM_PYTHON, end
from tests.rigs.x11 import X11Desktop

PROCESSOR_SECONDS = 5
#: Each with the most megabytes that the daemon may come to use.
PUSHES = []


@pytest.fixture(scope="module")
def desktop():
    with X11Desktop(size="320x240") as made:
        yield made


def within(megabytes):
    return lambda push: PUSHES.append(pytest.param(push, megabytes, id=push.__name__))


def limit_met(reply):
    return reply["error"]["details"]["limit"]


@within(120)
def a_long_line(daemon):
    wire = daemon.wire()
    assert limit_met(wire.ask(b"x" * (4 * limits.REQUEST_BYTES) + b"\n")) == "request_bytes"


@within(200)
def deep_nesting(daemon):
    assert limit_met(daemon.wire().ask(b"[" * limits.REQUEST_BYTES + b"\n")) == "json_depth"


@within(60)
def many_connections(daemon):
    with contextlib.ExitStack() as stack:
        for _ in range(limits.CONNECTIONS):
            assert stack.enter_context(Wire(daemon.socket_path)).ask(step("ping"))["data"]
        for _ in range(1000):
            with Wire(daemon.socket_path) as extra:
                assert limit_met(extra.read()) == "connections"


@within(160)
def full_terminals(daemon):
    client = daemon.client()
    flood = ["sh", "-c", f"head -c {MIB + 100_000} /dev/zero | tr '\\0' x; echo END; exec cat"]
    terminals = [client.terminal_create(flood)["terminal_id"] for _ in range(64)]
    with pytest.raises(InvalidParams, match="limit of 64"):
        client.terminal_create()
    for terminal in terminals:
        client.wait_for("terminal_output", {"terminal_id": terminal, "text": "END"})
    assert {each["unread_bytes"] for each in client.terminal_list()["terminals"]} == {MIB}


@within(160)
def a_long_batch(daemon):
    steps = [step("ping")] * 200 * limits.BATCH_STEPS
    assert limit_met(daemon.wire().ask(step("batch", steps=steps))) == "batch_steps"


@within(250)
def large_events_that_nobody_reads(daemon):
    (large := daemon.sandbox.folder / "large").write_bytes(b"x" * 2 * MIB)
    deaf, client = daemon.wire(), daemon.client()
    deaf.ask(step("events.subscribe", events=["job.finished"]))
    for _ in range(48):
        with Wire(daemon.socket_path) as wire:
            wire.ask(step("files.read", path=str(large), max_bytes=2 * MIB, **{"async": True}))
            assert wire.lines.readline()
    assert len(client.jobs_list()["jobs"]) < 33
    assert "events.dropped" in (deaf.read()["event"] for _ in range(48))


@within(60)
def a_full_folder_of_screenshots(daemon):
    (folder := daemon.sandbox.runtime / "deskbrid-screenshots").mkdir(0o700)
    for number in range(1000):
        with (folder / f"shot-{number:012}.png").open("wb") as sparse:
            sparse.truncate(MIB)
    assert daemon.client().screenshot()["path"].startswith(str(folder))
    assert sum(each.stat().st_size for each in folder.iterdir()) <= limits.SCREENSHOT_BYTES


@within(160)
def a_large_copy(daemon):
    owner = daemon.sandbox.copy(bytes(3 * limits.CLIPBOARD_BYTES), "application/octet-stream")
    with pytest.raises(InvalidParams, match="64 MiB"):
        daemon.client().clipboard_read(mime_type="application/octet-stream")
    end(owner)


@within(70)
def a_long_history(daemon):
    client = daemon.client()
    for number in range(30):
        client.clipboard_write(f"{number:4}" * (MIB // 4))
    assert len(client.clipboard_history()["entries"]) == 4
    for number in range(2 * limits.HISTORY_ENTRIES):
        client.clipboard_write(str(number))
    assert len(client.clipboard_history(limit=1000)["entries"]) == limits.HISTORY_ENTRIES


@pytest.mark.parametrize(("push", "megabytes"), PUSHES)
def test_a_limit_holds(desktop, push, megabytes):
    with Daemon(desktop) as daemon:
        pid = daemon.process.pid
        resource.prlimit(pid, resource.RLIMIT_CPU, (PROCESSOR_SECONDS,) * 2)
        push(daemon)
        assert proc.peak_megabytes(pid) < megabytes


# Python ignores the signal that ends a process in the very write that passes its limit.
_MORTAL = f"""
import signal, sys
sys.path.insert(0, {str(CHECKOUT)!r})
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
from deskbrid.__main__ import main
main()
"""


@pytest.mark.parametrize("is_killed", [True, False], ids=["killed", "disk full"])
def test_a_write_that_is_cut_short_loses_no_layout_profile(desktop, is_killed, tmp_path):
    env = {"XDG_DATA_HOME": tmp_path}
    daemon = Daemon(desktop, env=env, command=is_killed and (SYSTEM_PYTHON, "-c", _MORTAL))
    client = daemon.client()
    saved = client.layout_profiles_save("work")
    resource.prlimit(daemon.process.pid, resource.RLIMIT_CORE, (0, 0))
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (len(json.dumps(saved)) // 2,) * 2)
    with pytest.raises(DaemonUnreachable if is_killed else BackendError):
        client.layout_profiles_save("work", overwrite=True)
    if is_killed:
        assert daemon.process.wait() == -signal.SIGXFSZ
    end(daemon.process)
    with Daemon(desktop, env=env) as successor:
        client = successor.client()
        assert [each["name"] for each in client.layout_profiles_list()] == ["work"]
        assert client.layout_profiles_get("work") == saved
