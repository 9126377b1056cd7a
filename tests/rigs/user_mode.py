"""The guest's disk under User-mode Linux, for tests that need a graphics card and speed.

Programs run on the real processor, and only their system calls are slow. The user `tester` may use
seatd and /dev/uinput. There is no systemd, no console and no network: for those see guest.py.

From a shell: python3 -m tests.rigs.user_mode COMMAND...
"""

import contextlib
import shlex
import shutil
import subprocess
import sys

from tests.rigs.guest import pack_checkout
from tests.rigs.guest_image import RECIPE, image, user_mode_kernel
from tests.rigs.qemu import Result
from tests.rigs.sandbox import Sandbox


def run(command, env=None, timeout=300):
    """Boot, run a list of words in a copy of the checkout, and power off."""
    kernel, disk = user_mode_kernel(), image() / "disk.img"
    with Sandbox() as sandbox:
        share, console = sandbox.folder / "share", sandbox.folder / "console.log"
        share.mkdir()
        pack_checkout(share)
        shutil.copy(RECIPE / "user-mode-init.sh", share / "init")
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        (share / "job").write_text(shlex.join(["env", *variables, *map(str, command)]))
        for path in (share, share / "job"):
            path.chmod(0o755)
        with console.open("w") as log:
            process = sandbox.start(
                *("setpriv", "--pdeathsig", "KILL", kernel, "mem=3G", "seccomp=on", "quiet"),
                *(f"ubd0={sandbox.folder}/changes,{disk}", "root=/dev/ubda", "rw"),
                *(f"hostfs={share}", "con=null", "init=/bin/sh", "--", "-c"),
                '"mount -t hostfs none /share && . /share/init"',
                stdout=log,
                stderr=log,
            )
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(timeout)
        assert (share / "output").exists(), console.read_text(errors="replace")
        output = (share / "output").read_text(errors="replace")
        assert (share / "status").exists(), output + console.read_text(errors="replace")
        return Result(output, int((share / "status").read_text()))


if __name__ == "__main__":
    result = run(sys.argv[1:], timeout=3600)
    print(result.output, end="")
    sys.exit(result.status)
