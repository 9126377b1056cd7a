"""Choosing a systemd manager, and the hand-over from systemd-run to the app."""

import os

import pytest

from deskbrid import BackendError
from deskbrid.host import scopes

USER = "/user.slice/user-1000.slice"


@pytest.mark.parametrize(
    ("cgroups", "uid", "option"),
    [
        (f"0::{USER}/user@1000.service/app.slice/deskbrid.service\n", 1000, "--user"),
        (f"2:cpu:/\n1:name=systemd:{USER}/user@1000.service/deskbrid.service\n", 1000, "--user"),
        (f"0::{USER}/user@1000.service/app.slice/vte-spawn-1.scope\n", 1000, None),
        ("0::/system.slice/deskbrid.service\n", 0, "--system"),
        ("0::/system.slice/deskbrid.service\n", 1000, None),
        ("0::/\n", 0, None),
    ],
)
def test_only_a_service_needs_a_scope(cgroups, uid, option):
    assert scopes.manager_of(cgroups, uid) == option


@pytest.fixture
def systemd_run(tmp_path, monkeypatch):
    """Takes the script that stands in for it."""
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    (program := tmp_path / "systemd-run").touch(0o755)
    return lambda script: program.write_text(f"#!/bin/sh\n{script}\n")


EXEC = 'echo "$@" > "$0.words"; while [ "$1" != -- ]; do shift; done; shift; exec "$@"'


def test_the_app_keeps_the_pid_and_systemd_run_never_sees_its_words(systemd_run, tmp_path):
    systemd_run(EXEC)
    script = 'echo $$ "$0" "$A" $PWD $(ls /proc/self/fd) $(grep SigIgn /proc/$$/status) > seen'
    command, environment = ["sh", "-c", script, "${HOME} -é"], {"A": "b", "PATH": os.defpath}
    process = scopes.start("--user", command, environment, str(tmp_path))
    assert process.wait() == 0
    seen, ignored = (tmp_path / "seen").read_text().split(" SigIgn: ")
    assert seen == f"{process.pid} ${{HOME}} -é b {tmp_path} 0 1 2 3"
    assert not int(ignored, 16) & 1 << 12, "SIGPIPE is ignored"
    assert "HOME" not in (tmp_path / "systemd-run.words").read_text()


def test_a_missing_program_is_an_error(systemd_run):
    systemd_run(EXEC)
    with pytest.raises(FileNotFoundError):
        scopes.start("--user", ["--version"], {}, "/")


def test_a_refusal_by_systemd_is_passed_on(systemd_run):
    systemd_run("echo Failed to connect to bus >&2; exit 1")
    with pytest.raises(BackendError, match="Failed to connect to bus"):
        scopes.start("--user", ["true"], {}, "/")
