"""The HTTP headers that repeat parts of a message, and must agree with it."""

import base64
import re
from email.message import Message
from typing import Any

from deskbrid.mcp import rpc

VERSION = "MCP-Protocol-Version"


def check(headers: Message, message: object) -> bool:
    """Returns whether the request is of a stateless revision."""
    in_header = ",".join(headers.get_all(VERSION, ())).strip()
    is_request = isinstance(message, dict) and message.keys() >= {"id", "method"}
    request: Any = message if is_request else {}
    method, params = request.get("method"), request.get("params")
    in_body = rpc.meta_of(params).get(rpc.VERSION_KEY)
    if in_body is not None:
        _agree(headers, VERSION, in_body)
    if in_header and method != "initialize":
        rpc.check_supported(in_header)
    if not is_request or in_header not in rpc.STATELESS or method == "initialize":
        return False
    if in_body is None:
        raise rpc.RpcError(rpc.INVALID_PARAMS, f"params._meta needs the string {rpc.VERSION_KEY}.")
    _agree(headers, "Mcp-Method", method)
    if method == "tools/call" and isinstance(params, dict):
        _agree(headers, "Mcp-Name", params.get("name"))
    return True


def _agree(headers: Message, name: str, in_body: object) -> None:
    given = [value.strip() for value in headers.get_all(name, ())]
    if (list(map(_decoded, given)) if name == "Mcp-Name" else given) != [in_body]:
        problem = "does not match the body" if given else "is missing"
        raise rpc.RpcError(rpc.HEADER_MISMATCH, f"The header {name} {problem}.")


def _decoded(value: str) -> str:
    try:
        wrapped = re.fullmatch(r"=\?base64\?(.*)\?=", value)
        return base64.b64decode(wrapped[1], validate=True).decode() if wrapped else value
    except ValueError:
        return value
