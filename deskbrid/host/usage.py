"""What processes and the machine use."""

import contextlib
import functools
import os
import pwd
import time
from typing import NotRequired, TypedDict

from deskbrid import waiting
from deskbrid.environments import all_pids
from deskbrid.host.files import readable

_SAMPLE_SECONDS = 0.2
_TICKS, _PAGE_BYTES = os.sysconf("SC_CLK_TCK"), os.sysconf("SC_PAGE_SIZE")
_BLOCK = 1 << 14
# The kernel cuts a name here.
_NAME_BYTES = 15
_STATES = {
    b"R": "running",
    b"S": "sleeping",
    b"D": "disk-sleep",
    b"T": "stopped",
    b"t": "tracing-stop",
    b"Z": "zombie",
    b"X": "dead",
    b"P": "parked",
    b"I": "idle",
}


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


def processes(query: str, *, measure_cpu: bool) -> list[Process]:
    """Those with the query in their name or command, in order of pid."""
    # Read once, since it moves with the clock, and a start tells a process from its successor.
    booted_at = float(_read("/proc/stat").partition(b"\nbtime ")[2].split(maxsplit=1)[0])
    began, found = time.monotonic(), _snapshot(query.casefold(), booted_at)
    if not measure_cpu:
        return found
    before = {(each["pid"], each["started_at"]): each["cpu_seconds"] for each in found}
    waiting.pause(_SAMPLE_SECONDS)
    elapsed, found = time.monotonic() - began, _snapshot(query.casefold(), booted_at)
    for each in found:
        used = each["cpu_seconds"] - before.get((each["pid"], each["started_at"]), 0)
        each["cpu_percent"] = round(100 * used / elapsed, 1)
    return found


def _snapshot(wanted: str, booted_at: float) -> list[Process]:
    """psutil opens each process's files several times over, and takes far longer than ps."""
    user_name = functools.cache(_user_name)
    found: list[Process] = []
    for pid in sorted(all_pids()):
        folder = f"/proc/{pid}"
        try:
            # A name can hold anything, brackets included.
            head, _, rest = _read(f"{folder}/stat").rpartition(b")")
            # Padded, so that the numbers are those of proc(5).
            field = (b"0 1 2" + rest).split(b" ", 24)
            # Kernel threads and zombies have no memory, and so no command either.
            has_memory = field[23] != b"0"
            words = _read(f"{folder}/cmdline") if has_memory else b""
            name, command = _name(head.partition(b"(")[2], words), _command(words)
            if wanted and wanted not in " ".join([name, *command]).casefold():
                continue
            # The figure in stat can be megabytes off.
            pages = int(_read(f"{folder}/statm").split()[1]) if has_memory else 0
            uid = os.stat(folder).st_uid
        except OSError:
            continue  # It has ended, or is hidden from us.
        found.append(
            {
                "pid": pid,
                "ppid": int(field[4]),
                "name": name,
                "user": user_name(uid),
                "status": _STATES.get(field[3]) or field[3].decode(),
                "memory_bytes": pages * _PAGE_BYTES,
                "cpu_seconds": (int(field[14]) + int(field[15])) / _TICKS,
                "started_at": booted_at + int(field[22]) // _TICKS,
                "command": command,
            }
        )
    return found


def _name(name: bytes, words: bytes) -> str:
    if len(name) == _NAME_BYTES:
        whole = os.path.basename(words.partition(b"\0")[0])
        name = whole if whole.startswith(name) else name
    return name.decode("utf-8", "backslashreplace")


def _command(words: bytes) -> list[str]:
    text = words.decode("utf-8", "backslashreplace")
    # A program that sets a title pads it with NULs. After other words they are empty arguments.
    if "\0" in (title := text.rstrip("\0")):
        return text.removesuffix("\0").split("\0")
    return [title] if text else []


def _read(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        data = part = os.read(descriptor, _BLOCK)
        while len(part) == _BLOCK:
            data += (part := os.read(descriptor, _BLOCK))
    finally:
        os.close(descriptor)
    return data


def _user_name(uid: int) -> str:
    try:
        return readable(pwd.getpwuid(uid).pw_name)
    except KeyError:
        return str(uid)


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
