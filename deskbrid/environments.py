"""The variables that running programs started with, which show what session they belong to."""

import contextlib
import os
from collections.abc import Iterator, Mapping


def runtime_folder(variables: Mapping[str, str] = os.environ) -> str:
    return variables.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"


def all_pids() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def all_pids_then_newcomers() -> Iterator[int]:
    """For finding who holds a descriptor, which may pass to a new child during the search."""
    yield from (first := all_pids())
    yield from sorted(set(all_pids()).difference(first))


def about(pid: int, file_name: str) -> str:
    """A file in /proc; empty if the process hides it or has gone."""
    with contextlib.suppress(OSError), open(f"/proc/{pid}/{file_name}", "rb") as file:
        return os.fsdecode(file.read())
    return ""


def environment_of(pid: int) -> dict[str, str]:
    return dict(entry.partition("=")[::2] for entry in about(pid, "environ").split("\0") if entry)


def in_this_session() -> Iterator[tuple[int, dict[str, str]]]:
    """The user's programs. A private desktop's have a runtime folder of their own."""
    for pid in all_pids():
        with contextlib.suppress(OSError):
            if os.stat(f"/proc/{pid}/environ").st_uid == os.getuid():
                variables = environment_of(pid)
                if runtime_folder(variables) == runtime_folder():
                    yield pid, variables


def login_environment() -> dict[str, str]:
    """That of the desktop's oldest program. Later ones may be in a sandbox, or have their own."""
    by_start = {
        (int(status.rpartition(")")[2].split()[19]), pid): variables
        for pid, variables in in_this_session()
        if variables.get("HOME") == os.path.expanduser("~")
        and (variables.get("WAYLAND_DISPLAY") or variables.get("DISPLAY", "").startswith(":"))
        and (status := about(pid, "stat"))
    }
    return by_start[min(by_start)] if by_start else {}
