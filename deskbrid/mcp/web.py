"""Streamable HTTP on the loopback. It runs in the daemon, yet is only a client of its socket."""

import contextlib
import functools
import io
import logging
import os
import socket
import socketserver
import threading
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from time import monotonic
from typing import Any
from urllib.parse import parse_qsl

from deskbrid.mcp import access, headers, rpc
from deskbrid.mcp.calls import Call
from deskbrid.mcp.connections import Connection, Pool
from deskbrid.mcp.tools import Toolbox
from deskbrid.protocol import codec, limits
from deskbrid.protocol.errors import BackendError, InvalidParams

log = logging.getLogger(__name__)

MOST_CONNECTIONS = 64
_MOST_QUERIES = 8
_LINGER_SECONDS = 2
_SESSION = "Mcp-Session-Id"
_STATUS_OF = {
    rpc.PARSE_ERROR: HTTPStatus.BAD_REQUEST,
    rpc.INVALID_REQUEST: HTTPStatus.BAD_REQUEST,
    rpc.UNSUPPORTED_VERSION: HTTPStatus.BAD_REQUEST,
}
# The earlier revisions' clients take these statuses for a broken connection or a lost session.
_STATELESS_STATUS_OF = _STATUS_OF | {
    rpc.INVALID_PARAMS: HTTPStatus.BAD_REQUEST,
    rpc.METHOD_NOT_FOUND: HTTPStatus.NOT_FOUND,
}


class _Refusal(Exception):
    """A status, the reason, and any headers."""


class _Arrivals(io.RawIOBase):
    """One deadline for a whole request, so that a trickle cannot hold a connection."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection, self.until = connection, 0.0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (left := self.until - monotonic()) <= 0:
            raise TimeoutError
        self._connection.settimeout(left)
        return self._connection.recv_into(buffer)


class _Exchange(BaseHTTPRequestHandler):
    server: "Endpoint"
    raw_requestline: bytes
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.rfile.close()
        self._arrivals = _Arrivals(self.connection)
        self.rfile = io.BufferedReader(self._arrivals)
        with contextlib.suppress(OSError):
            super().handle()
            # Closing on unread bytes would reset the connection, and could lose a refusal.
            self.connection.shutdown(socket.SHUT_WR)
            self._arrivals.until = min(self._arrivals.until, monotonic() + _LINGER_SECONDS)
            while self._arrivals.read(1 << 16):
                pass

    def handle_one_request(self) -> None:
        self._arrivals.until = monotonic() + self.server.patience
        super().handle_one_request()

    def parse_request(self) -> bool:
        if self.raw_requestline.isspace():  # Some clients send a line break after a body.
            self.raw_requestline = self.rfile.readline(1 << 16)
        return super().parse_request()

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """The library's is a web page, and after a bad request line has no status."""
        self._refuse(HTTPStatus(code), f"{HTTPStatus(code).phrase}. POST to /mcp with HTTP/1.1.")

    def log_message(self, format: str, *args: Any) -> None:
        """A request line can hold anything."""

    def do_POST(self) -> None:
        try:
            self._check_caller()
            self._answer(self._chosen_server(), self._body())
        except _Refusal as refusal:
            status, reason, *more = refusal.args
            if status in (HTTPStatus.FORBIDDEN, HTTPStatus.UNAUTHORIZED):
                self.server.on_stranger()
            self._refuse(status, reason, *more)

    do_GET = do_DELETE = do_OPTIONS = do_PUT = do_PATCH = do_POST

    def _header(self, name: str) -> str:
        return ",".join(self.headers.get_all(name, ())).strip()

    def _check_caller(self) -> None:
        host = self._header("Host")
        if not access.LOCAL_HOST.fullmatch(host):
            raise _Refusal(HTTPStatus.FORBIDDEN, "The Host must be 127.0.0.1 or localhost.")
        if "Origin" in self.headers and self._header("Origin") != f"http://{host}":
            raise _Refusal(HTTPStatus.FORBIDDEN, "Web pages may not call this server.")
        if not self.server.token.is_in(self._header("Authorization")):
            reason = "Send the token in ~/.local/share/deskbrid/mcp-token as a bearer token."
            raise _Refusal(HTTPStatus.UNAUTHORIZED, reason, "WWW-Authenticate: Bearer")

    def _chosen_server(self) -> rpc.Server:
        path, _, query = self.path.partition("?")
        if path not in ("/mcp", "/mcp/", "/"):
            raise _Refusal(HTTPStatus.NOT_FOUND, "The endpoint is /mcp.")
        if self.command != "POST":
            raise _Refusal(HTTPStatus.METHOD_NOT_ALLOWED, "Use POST.", "Allow: POST")
        try:
            with self.server.choosing:
                return self.server.server_for(query)
        except InvalidParams as error:
            raise _Refusal(HTTPStatus.BAD_REQUEST, error.message) from None

    def _body(self) -> bytes:
        if self.headers.get_content_type() != "application/json":
            raise _Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send application/json.")
        length = self._header("Content-Length")
        if "Transfer-Encoding" in self.headers or not length.isdecimal():
            raise _Refusal(HTTPStatus.LENGTH_REQUIRED, "Send one Content-Length, and no chunks.")
        if len(length) > 20 or int(length) > limits.REQUEST_BYTES:
            reason = f"The body is longer than the limit of {limits.REQUEST_BYTES >> 20} MiB."
            raise _Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
        if len(body := self.rfile.read(int(length))) < int(length):
            raise _Refusal(HTTPStatus.BAD_REQUEST, "The body is shorter than its Content-Length.")
        return body

    def _answer(self, server: rpc.Server, body: bytes) -> None:
        message = None
        try:
            message = rpc.decode(body)
            is_stateless = headers.check(self.headers, message)
        except rpc.RpcError as error:
            return self._send(HTTPStatus.BAD_REQUEST, error.reply(rpc.id_of(message)))
        # A session holds nothing. It only tells whose request a cancellation means.
        client = (not is_stateless and self._header(_SESSION)) or os.urandom(16).hex()
        revision = self._header(headers.VERSION) or rpc.WITH_LISTS
        reply: Any = server.answer(message, Call(client=self.connection.fileno()), client, revision)
        if reply is None and isinstance(message, dict) and message.keys() >= {"id", "method"}:
            self._send(HTTPStatus.OK, None, "Content-Type: text/event-stream")  # Cancelled.
        elif reply is None:
            self._send(HTTPStatus.ACCEPTED, None)
        elif "error" in reply:
            statuses = _STATELESS_STATUS_OF if is_stateless else _STATUS_OF
            self._send(statuses.get(reply["error"]["code"], HTTPStatus.OK), reply)
        elif "result" in reply and "protocolVersion" in reply["result"]:
            self._send(HTTPStatus.OK, reply, f"{_SESSION}: {os.urandom(16).hex()}")
        else:
            self._send(HTTPStatus.OK, reply)

    def _refuse(self, status: HTTPStatus, reason: str, *more: str) -> None:
        self.close_connection = True
        self._send(*_refusal(status, reason, *more))

    def _send(self, status: HTTPStatus, reply: object, *more: str) -> None:
        self.connection.settimeout(self.server.patience)
        self.connection.sendall(_response(status, reply, *more))


def _refusal(status: HTTPStatus, reason: str, *more: str) -> tuple[Any, ...]:
    return status, rpc.RpcError(rpc.INVALID_REQUEST, reason).reply(), "Connection: close", *more


def _response(status: HTTPStatus, reply: object, *more: str) -> bytes:
    body = b"" if reply is None else codec.encode(reply)
    lines = [f"HTTP/1.1 {status.value} {status.phrase}", f"Content-Length: {len(body)}", *more]
    lines += ["Content-Type: application/json"] * bool(body)
    return "\r\n".join((*lines, "Cache-Control: no-store", "", "")).encode() + body


class Endpoint(socketserver.ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    request_queue_size = MOST_CONNECTIONS
    #: Seconds for a connection to lie idle and then send a whole request, or to take a reply.
    patience: float = 30

    def __init__(self, port: int, socket_path: str) -> None:
        """Claims the port. Connections wait in its backlog until `start`."""
        self.token, self._socket_path = access.Token(), socket_path
        self.choosing = threading.Lock()
        self.on_stranger: Callable[[], None] = lambda: None
        self.server_for = functools.lru_cache(_MOST_QUERIES)(self._make_server)
        self._places = threading.Semaphore(MOST_CONNECTIONS)
        try:
            super().__init__(("127.0.0.1", port), _Exchange)
        except OSError as error:
            raise BackendError(
                f"Cannot serve MCP on port {port}: {error.strerror}. "
                "Change mcp_port, or start this daemon with --mcp-port 0."
            ) from None

    def start(self, on_stranger: Callable[[], None]) -> None:
        self.on_stranger = on_stranger
        threading.Thread(target=self.serve_forever, args=(None,), name="mcp", daemon=True).start()
        port, token = self.server_address[1], self.token.path
        log.info("MCP is at http://127.0.0.1:%d/mcp, and its token in %s", port, token)

    def _make_server(self, query: str) -> rpc.Server:
        profiles, words = ["mcp"], list[str]()
        for key, value in parse_qsl(query, keep_blank_values=True):
            if key not in ("profile", "tools"):
                raise InvalidParams("The address takes only profile and tools after its '?'.")
            (profiles if key == "profile" else words).append(value)
        tools = Toolbox(Pool(lambda _: Connection(self._socket_path), *profiles), words)
        return rpc.Server(lambda: tools)

    def verify_request(self, request: Any, client_address: Any) -> bool:
        with contextlib.suppress(OSError):
            if not access.is_own_connection(request):
                refusal = _refusal(HTTPStatus.FORBIDDEN, "This server serves only its own user.")
                self.on_stranger()
            elif self._places.acquire(blocking=False):
                return True
            else:
                reason = f"The server has its limit of {MOST_CONNECTIONS} connections."
                refusal = _refusal(HTTPStatus.SERVICE_UNAVAILABLE, reason)
            request.send(_response(*refusal))
        return False

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            super().finish_request(request, client_address)
        finally:
            self._places.release()
