"""What the kernel says of a process, with none of our code in between."""

import os
from pathlib import Path


def status(pid):
    """The fields of its status file; none once it has been reaped."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text(errors="replace").splitlines()
    except (FileNotFoundError, ProcessLookupError):
        return {}
    return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def runs(pid):
    return status(pid).get("State", "Z")[0] != "Z"


def children(pid):
    pids = filter(str.isdigit, os.listdir("/proc"))
    return [int(each) for each in pids if status(each).get("PPid") == str(pid)]


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def peak_megabytes(pid):
    return int(status(pid)["VmHWM"].split()[0]) / 1024
