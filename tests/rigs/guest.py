"""A throwaway Debian 13 machine, for tests that need a graphics card, uinput or a seat.

It has no compositor and no network. The user `tester` has an active logind session on seat0, and
may use seatd and /dev/uinput. It is 10 to 50 times slower than the host: take no timings there.

From a shell: python3 -m tests.rigs.guest [COMMAND...]
"""

import contextlib
import sys
import tarfile
import time
from pathlib import Path

from tests.rigs.guest_image import image
from tests.rigs.qemu import Machine
from tests.rigs.sandbox import CHECKOUT

#: The seconds that a test must allow on top of its own, as it may be the one to build the guest.
BUILD_TIME = 1800
GUEST_CHECKOUT = "/home/tester/checkout"


class Guest(contextlib.ExitStack):
    def __enter__(self):
        try:
            self._machine = self.enter_context(Machine(image(), resume=True))
            #: A folder that the guest reads and writes as /share.
            self.share = self._machine.share
            self._machine.execute(f"mount /share && date -s @{time.time()}")
            self.copy_checkout()
        except BaseException:
            self.close()
            raise
        return self

    def run(self, command, user="tester", timeout=300, env=None, check=False):
        """Run a shell line or a list of words in the checkout, and return (output, status).

        Commands take turns, but what one leaves in the background lives on.
        """
        return self._machine.execute(command, user, timeout, GUEST_CHECKOUT, env, check)

    def qmp(self, command, arguments=None):
        """What a QEMU command returns, such as query-status, send-key or screendump."""
        return self._machine.qmp(command, arguments)

    def copy_checkout(self):
        """A copy is faster than the share, and Python can keep its bytecode beside the source."""
        pack_checkout(self.share)
        unpack = f"mkdir -p {GUEST_CHECKOUT} && tar -xf /share/checkout.tar -C {GUEST_CHECKOUT}"
        self._machine.execute(unpack, "tester")


def pack_checkout(share):
    with tarfile.open(share / "checkout.tar", "w") as archive:
        for entry in CHECKOUT.iterdir():
            archive.add(entry, entry.name, filter=_only_source)
    (share / "checkout.tar").chmod(0o644)


def _only_source(member):
    name = Path(member.name).name
    return None if name.startswith(".") or name in ("__pycache__", "build") else member


if __name__ == "__main__":
    with Guest() as guest:
        result = guest.run(sys.argv[1:] or "true", timeout=3600)
    print(result.output, end="")
    sys.exit(result.status)
