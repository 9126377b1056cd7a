"""KWin's leave to send input and take screenshots.

KWin gives it to the executable that a desktop entry names, and judges a connection by the process
that dialled it. Ours is a private copy of Python, which dials for the daemon and does nothing else.
So neither the system's Python, nor the daemon, nor any program that it starts has the grant.
"""

import contextlib
import filecmp
import os
import select
import socket
import subprocess
import sys
from pathlib import Path

from deskbrid import locations
from deskbrid.host.files import trying_to, write_atomically
from deskbrid.protocol.errors import NotSupported

MISSING = "KWin has not been told to allow this. Run: deskbrid setup --desktop kde"
REFUSED = (
    "KWin ignores the grant that deskbrid setup made. "
    "Run kbuildsycoca6 (or kbuildsycoca5) and restart the daemon, with KWin's XDG_DATA_HOME"
)
#: KWin looks for new desktop entries only so often.
NOTICE_SECONDS = 4

# The fork leaves the daemon no child to reap. KWin may look at the process until its input ends.
_DIAL = """
import posix, sys, _socket
if not posix.fork():
    line = _socket.socket(fileno=int(sys.argv[1]))
    line.connect(posix.read(0, 4096))
    line.close()
    posix.write(1, b"dialled")
    posix.read(0, 1)
"""
_DIAL_PATIENCE = 5


def interpreter() -> Path:
    return Path(locations.data_folder(), "kwin", "deskbrid-python")


def entry() -> Path:
    return Path(locations.data_folder()).with_name("applications") / "deskbrid-kwin.desktop"


def is_made() -> bool:
    return entry().exists()


def copy_interpreter() -> bool:
    """False if the copy is current. It must be a file: a link would grant every Python program."""
    copy = interpreter()
    with trying_to(f"copy Python to {copy}"):
        if copy.is_symlink():
            copy.unlink()
        if copy.exists() and filecmp.cmp(sys.executable, copy):
            return False
        copy.parent.mkdir(0o700, parents=True, exist_ok=True)
        write_atomically(str(copy), Path(sys.executable).read_bytes(), overwrite=True, mode=0o700)
        original = os.stat(sys.executable)
        os.utime(copy, ns=(original.st_atime_ns, original.st_mtime_ns))
    return True


class GrantedLine:
    """A connected `socket`, which KWin takes for the granted program's until `hang_up`."""

    def __init__(self, path: str) -> None:
        if not is_made():
            raise NotSupported(MISSING)
        # Python may have been upgraded since.
        copy_interpreter()
        self.socket = socket.socket(socket.AF_UNIX)
        with trying_to(f"run {interpreter()}"):
            self._dialler = subprocess.Popen(
                # The copy finds its library by this first word, and its shared one by the variable.
                [sys.executable, "-I", "-S", "-c", _DIAL, str(self.socket.fileno())],
                executable=interpreter(),
                env={"LD_LIBRARY_PATH": os.path.join(sys.base_prefix, "lib")},
                pass_fds=[self.socket.fileno()],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                cwd="/",
            )
        assert self._dialler.stdin and self._dialler.stdout
        with contextlib.suppress(BrokenPipeError):
            self._dialler.stdin.write(os.fsencode(path))
        with self._dialler.stdout as output:
            ready = select.poll()
            ready.register(output, select.POLLIN)
            said = output.read(4096) if ready.poll(_DIAL_PATIENCE * 1000) else b"it hangs"
        self._dialler.kill()
        self._dialler.wait()
        if said != b"dialled":
            self.hang_up()
            self.socket.close()
            why = said.decode(errors="replace").strip().rpartition("\n")[2]
            raise NotSupported(f"{interpreter()} could not reach KWin: {why}")

    def hang_up(self) -> None:
        assert self._dialler.stdin
        self._dialler.stdin.close()
