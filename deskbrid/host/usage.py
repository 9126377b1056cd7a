"""What processes and the machine use, as psutil tells it."""

import contextlib
import os
import time
from typing import NotRequired, TypedDict

from deskbrid import waiting
from deskbrid.host.files import readable

_SAMPLE_SECONDS = 0.2


class Process(TypedDict):
    """memory_bytes is resident. cpu_percent is of one core, and comes when sorting by cpu."""

    pid: int
    ppid: int
    name: str
    user: str
    status: str
    memory_bytes: int
    cpu_seconds: float
    cpu_percent: NotRequired[float]
    started_at: float
    command: list[str]


class Space(TypedDict):
    total_bytes: int
    available_bytes: int
    used_percent: float


class Disk(Space):
    path: str
    device: str


class Resources(TypedDict):
    """cpu_percent is of all cores together. load_average is over 1, 5 and 15 minutes."""

    cpu_count: int
    cpu_percent: float
    load_average: list[float]
    uptime_seconds: int
    memory: Space
    swap: Space
    disks: list[Disk]


def processes(*, measure_cpu: bool) -> list[Process]:
    """In order of pid."""
    began, found = time.monotonic(), _snapshot()
    if not measure_cpu:
        return found
    before = {(each["pid"], each["started_at"]): each["cpu_seconds"] for each in found}
    waiting.pause(_SAMPLE_SECONDS)
    elapsed, found = time.monotonic() - began, _snapshot()
    for each in found:
        used = each["cpu_seconds"] - before.get((each["pid"], each["started_at"]), 0)
        each["cpu_percent"] = round(100 * used / elapsed, 1)
    return found


def _snapshot() -> list[Process]:
    import psutil

    found: list[Process] = []
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error), (process := psutil.Process(pid)).oneshot():
            times = process.cpu_times()
            found.append(
                {
                    "pid": pid,
                    "ppid": process.ppid(),
                    "name": readable(process.name()),
                    "user": process.username(),
                    "status": process.status(),
                    "memory_bytes": process.memory_info().rss,
                    "cpu_seconds": round(times.user + times.system, 2),
                    "started_at": process.create_time(),
                    "command": list(map(readable, process.cmdline())),
                }
            )
    return found


def resources() -> Resources:
    import psutil

    memory, swap = psutil.virtual_memory(), psutil.swap_memory()
    # Network mounts, which can hang, are not among these. A container's root is not either.
    devices = {"/": ""} | {
        each.mountpoint: each.device
        for each in psutil.disk_partitions()
        if each.fstype != "squashfs" and os.path.isdir(each.mountpoint)
    }
    disks: list[Disk] = []
    for path, device in devices.items():
        with contextlib.suppress(OSError):
            disk = psutil.disk_usage(path)
            space = _space(disk.total, disk.free, disk.percent)
            disks.append({"path": readable(path), "device": readable(device), **space})
    return {
        "cpu_count": psutil.cpu_count() or 1,
        "cpu_percent": psutil.cpu_percent(_SAMPLE_SECONDS),
        "load_average": [round(load, 2) for load in os.getloadavg()],
        "uptime_seconds": int(time.clock_gettime(time.CLOCK_BOOTTIME)),
        "memory": _space(memory.total, memory.available, memory.percent),
        "swap": _space(swap.total, swap.free, swap.percent),
        "disks": disks,
    }


def _space(total: int, available: int, percent: float) -> Space:
    return {"total_bytes": total, "available_bytes": available, "used_percent": percent}
