"""`deskbrid mcp`: one message a line on standard input and output."""

import os
import sys
import threading
from time import monotonic

from deskbrid.mcp import rpc
from deskbrid.mcp.calls import Call
from deskbrid.protocol import codec, limits
from deskbrid.protocol.errors import InvalidParams

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from deskbrid.mcp.daemons import SharedDaemon
    from deskbrid.mcp.tools import Toolbox

# After the end of input: time for a script's last calls, yet a host's long wait is soon cut off.
_LAST_CALLS_SECONDS = 5


class _Streams:
    """The thread that reads a request answers it, and hands the reading on if that is slow."""

    def __init__(self, server: rpc.Server) -> None:
        self._server = server
        self._writing = threading.Lock()
        self._readers: list[threading.Thread] = []
        self._ended = threading.Event()

    def serve(self) -> None:
        self._add_reader()
        self._ended.wait()
        until = monotonic() + _LAST_CALLS_SECONDS
        for reader in self._readers:
            reader.join(max(0, until - monotonic()))

    def _add_reader(self) -> None:
        reader = threading.Thread(target=self._read, name="reader", daemon=True)
        self._readers = [*filter(threading.Thread.is_alive, self._readers), reader]
        reader.start()

    def _read(self) -> None:
        try:
            while line := sys.stdin.buffer.readline(limits.REQUEST_BYTES + 1):
                call = Call(self._add_reader)
                if reply := self._answer(line, call):
                    with self._writing:
                        sys.stdout.buffer.write(codec.encode(reply))
                        sys.stdout.buffer.flush()
                if call.is_slow:
                    return
        except OSError:
            self._readers = []  # The host has gone, and nobody waits for the rest.
        self._ended.set()

    def _answer(self, line: bytes, call: Call) -> object:
        if len(line) > limits.REQUEST_BYTES and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = sys.stdin.buffer.readline(limits.MIB)
            problem = f"The message is longer than the limit of {limits.REQUEST_BYTES >> 20} MiB."
            return rpc.RpcError(rpc.INVALID_REQUEST, problem).reply()
        if line.isspace():
            return None
        try:
            return self._server.answer(rpc.decode(line), call, revision=self._server.revision)
        except rpc.RpcError as error:
            return error.reply()


def run(
    socket: str | None,
    *,
    headless: str | None = None,
    profile: str = "mcp",
    tools: list[str] | None = None,
) -> "NoReturn":
    if socket and headless is not None:
        raise InvalidParams("--headless has a socket of its own. Leave out --socket.")
    if tools:
        from deskbrid.mcp.tools import chosen

        chosen(tools)
    daemon: SharedDaemon | None = None

    def make_tools() -> "Toolbox":
        from deskbrid.mcp.connections import Pool
        from deskbrid.mcp.daemons import PrivateDaemon, SharedDaemon
        from deskbrid.mcp.tools import Toolbox

        nonlocal daemon
        daemon = SharedDaemon(socket) if headless is None else PrivateDaemon(headless)
        return Toolbox(Pool(daemon.connect, profile), tools)

    status = 0
    try:
        _Streams(rpc.Server(make_tools)).serve()
    except KeyboardInterrupt:
        status = 130
    if daemon:
        daemon.stop()
    # An orderly exit would wait for the lock of a stream that a reader still holds.
    os._exit(status)
