"""Builds the guest's disk, snapshot and kernel once, and keeps them in the user's cache folder."""

import fcntl
import hashlib
import os
import subprocess
from pathlib import Path

from tests.rigs.qemu import EMULATOR, HARDWARE, Machine

RECIPE = Path(__file__).parent / "guest"
_AS_ROOT = [] if os.geteuid() == 0 else ["sudo"]
_BOOTED = """
systemctl is-system-running --wait
until [ -s /run/user/1000/session-cgroup ] && [ -e /dev/dri/card0 ]; do sleep 0.2; done
udevadm settle
"""


def image():
    """The folder that `Machine` resumes from. The first call takes minutes, and needs root."""
    packages_key = _key(*_read("bootstrap.sh", "install-packages.sh"))
    image_key = _key(
        packages_key,
        *_read("make-disk.sh", "agent.py"),
        subprocess.check_output([EMULATOR, "--version"]),
        HARDWARE,
        _BOOTED,
    )

    def build(folder):
        packages = _cached(f"packages-{packages_key}", _install_packages) / "root.tar"
        subprocess.run([*_AS_ROOT, RECIPE / "make-disk.sh", packages, folder], check=True)
        _take_snapshot(folder)

    return _cached(f"image-{image_key}", build)


def user_mode_kernel():
    """Linux as a program. The first call takes minutes, and needs root."""

    def build(folder):
        subprocess.run([*_AS_ROOT, RECIPE / "build-kernel.sh", folder / "linux"], check=True)

    return _cached(f"kernel-{_key(*_read('bootstrap.sh', 'build-kernel.sh'))}", build) / "linux"


def _read(*names):
    return [(RECIPE / name).read_bytes() for name in names]


def _key(*ingredients):
    return hashlib.sha256(repr(ingredients).encode()).hexdigest()[:16]


def _cached(name, build):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "deskbrid-guest"
    cache.mkdir(parents=True, exist_ok=True)
    finished, unfinished = cache / name, cache / f"{name}.part"
    with (cache / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            # An interrupted build leaves files that only root can remove.
            subprocess.run([*_AS_ROOT, "rm", "-rf", "--one-file-system", unfinished], check=True)
            unfinished.mkdir()
            build(unfinished)
            unfinished.rename(finished)
    return finished


def _install_packages(folder):
    with (folder / "root.tar").open("wb") as archive:
        subprocess.run([*_AS_ROOT, RECIPE / "install-packages.sh"], stdout=archive, check=True)


def _take_snapshot(folder):
    with Machine(folder, resume=False) as machine:
        machine.execute(_BOOTED, timeout=600)
        machine.save_snapshot()
