"""Runs on the Python SDK whose major version is the first argument."""

import contextlib
import json
import sys

import anyio
import mcp
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

IS_FIRST, SERVER = sys.argv[1] == "1", json.loads(sys.argv[2])


def transport():
    if command := SERVER.get("command"):
        return stdio_client(mcp.StdioServerParameters(command=command[0], args=command[1:]))
    httpx = __import__("httpx" if IS_FIRST else "httpx2")
    http = httpx.AsyncClient(headers={"Authorization": f"Bearer {SERVER['token']}"}, timeout=100)
    return streamable_http_client(SERVER["url"], http_client=http)


@contextlib.asynccontextmanager
async def connected():
    if IS_FIRST:
        async with transport() as streams, mcp.ClientSession(*streams[:2]) as session:
            yield session, (await session.initialize()).protocolVersion
    else:
        async with mcp.Client(transport()) as client:
            yield client, client.protocol_version


def plain(result):
    return result and result.model_dump(mode="json", by_alias=True, exclude_none=True)


async def main():
    async with connected() as (client, revision):
        print(json.dumps([revision, plain(await client.list_tools())["tools"]]), flush=True)
        while line := await anyio.to_thread.run_sync(sys.stdin.readline):
            (name, arguments, patience), result = json.loads(line), None
            with anyio.move_on_after(patience):
                result = await client.call_tool(name, arguments)
            print(json.dumps(plain(result)), flush=True)


anyio.run(main)
