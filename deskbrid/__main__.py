"""The `deskbrid` command: the daemon, or a client of its socket."""

import os
import sys

from deskbrid.cli import arguments, commands
from deskbrid.protocol.errors import DeskbridError


def main() -> int:
    try:
        if sys.argv[1:2] == ["--complete"] and sys.argv[3:]:
            from deskbrid.cli.completion import answer

            return answer(*sys.argv[2:])
        call = arguments.parse(sys.argv[1:])
        if call.name == "daemon" and not call.wants_help:
            from deskbrid.daemon.main import run

            return run(call.socket, **call.values)
        if call.name == "mcp" and not call.wants_help:
            from deskbrid.mcp import stdio

            stdio.run(call.socket, **call.values)
        if call.name == "setup" and not call.wants_help:
            from deskbrid.setup import command

            return command.run(**call.values)
        status = commands.run(call)
        sys.stdout.flush()
        # Tidying the interpreter would take a tenth of the whole call.
        os._exit(status)
    except DeskbridError as error:
        print(f"deskbrid: {error.message}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader left, as `head` does. The flush at exit must not complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141


if __name__ == "__main__":
    sys.exit(main())
