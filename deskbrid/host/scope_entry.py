"""A script that scopes.py runs inside a new scope, where it becomes the app."""

import marshal
import os
import signal
import sys


def main() -> None:
    command, environment, folder = marshal.loads(sys.stdin.buffer.read())
    # A successful exec closes this copy, which is how the daemon learns of it.
    report = os.dup(0)
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 2):
        os.dup2(nothing, stream)
    # Python ignores these, and would pass that on.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.write(report, b"\0")
    try:
        os.chdir(folder)
        os.execvpe(command[0], command, environment)
    except OSError as error:
        os.write(report, str(error.errno).encode())


if __name__ == "__main__":
    main()
