"""Which process holds which pipe or socket."""

import contextlib
import itertools
import os
import stat
from collections.abc import Iterator

from deskbrid.environments import all_pids_then_newcomers


def _open_files(pid: int | None) -> Iterator[tuple[str, str]]:
    """Each link in /proc and where it leads. None for a process that hides them or has gone."""
    with contextlib.suppress(OSError):
        for number in os.listdir(f"/proc/{pid}/fd"):
            try:
                yield (link := f"/proc/{pid}/fd/{number}"), os.readlink(link)
            except FileNotFoundError:
                continue


def sockets_of(pid: int | None) -> set[int]:
    """By inode."""
    return {int(name[8:-1]) for _, name in _open_files(pid) if name.startswith("socket:[")}


def reader_of(pipe: int, likeliest: int | None) -> int | None:
    """The process at the other end, if it can be seen."""
    wanted = f"pipe:[{os.fstat(pipe).st_ino}]"

    def reads(pid: int | None) -> bool:
        with contextlib.suppress(OSError):
            links = (link for link, name in _open_files(pid) if name == wanted)
            return any(os.lstat(link).st_mode & stat.S_IRUSR for link in links)
        return False

    # wl-paste hands the pipe to a new child.
    return next(filter(reads, itertools.chain([likeliest], all_pids_then_newcomers())), None)
