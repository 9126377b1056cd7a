"""Carrying out a command as a client of the daemon."""

import os
import sys

from deskbrid import __version__
from deskbrid.cli.arguments import Call
from deskbrid.cli.table import COMMANDS
from deskbrid.link import Link, data_of, parsed
from deskbrid.protocol.codec import bare_data, pieces, to_json
from deskbrid.protocol.errors import InvalidParams

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def run(call: Call) -> int:
    """Returns the exit status."""
    if call.wants_version:
        _print(f"deskbrid {__version__}")
    elif call.wants_help or call.name not in COMMANDS:
        from deskbrid.cli.help import help_for

        _print(help_for(call.name))
        return 0 if call.wants_help else InvalidParams.exit_status
    elif call.name == "doctor":
        from deskbrid.cli.doctor import examine, report

        health = examine(call.socket)
        _print(to_json(health) if call.wants_json else report(health))
        return 0 if health["ok"] else 1
    elif call.name == "completions":
        from deskbrid.cli.completion import script

        _print(script(call.values["shell"]))
    elif call.name == "events":
        count = call.values.pop("count", None)
        if count is not None and count < 1:
            raise InvalidParams("--count must be at least 1.")
        _follow_events(call, count, {"type": "events.subscribe", **call.values})
    elif call.name == "files.watch" and not call.values.get("dry_run"):
        _follow_events(
            call,
            None,
            {"type": "events.subscribe", "events": "file.*"},
            {"type": call.name, **call.values},
        )
    else:
        _request(call)
    return 0


def _request(call: Call) -> None:
    values = call.values
    image_to_stdout = values.get("output") in ("-", "/dev/stdout") and call.name == "screenshot"
    if image_to_stdout:
        values.update(output=None, inline=True)
    elif "output" in values and any(option[0] == "overwrite" for option in COMMANDS[call.name][1]):
        values.setdefault("overwrite", True)
    link = Link(call.socket)
    if call.name == "call":
        # Between tokens a newline is only white space, and within a string it is not JSON.
        link.send_line([(values["request"].strip().replace("\n", "\t") or "null").encode(), b"\n"])
    else:
        link.send({"type": call.name, **values})
    line = link.receive_line()
    is_content = image_to_stdout or (call.name == "clipboard.read" and not call.wants_json)
    is_content = is_content and not (values.get("dry_run") or values.get("async"))
    if _is_json(call) and not is_content and call.name != "call" and (bare := bare_data(line)):
        sys.stdout.buffer.writelines((bare, b"\n"))
        return
    reply = parsed(line)
    # The steps of a batch that failed may have done much.
    if results := reply.get("error", {}).get("details", {}).get("results"):
        _show(call, {"results": results})
        sys.stdout.flush()
    data = data_of(reply)
    if is_content:
        # Through a forwarded socket, the daemon's file is on another machine.
        if image_to_stdout and os.path.exists(data["path"]):
            os.unlink(data["path"])
        _write_content(data)
    else:
        _show(call, data)


def _write_content(data: "dict[str, str]") -> None:
    if "text" in data:
        # Exact in a pipe. On a terminal the prompt belongs on a line of its own.
        ending = "\n" if sys.stdout.isatty() and not data["text"].endswith("\n") else ""
        sys.stdout.buffer.write((data["text"] + ending).encode())
    else:
        import base64

        sys.stdout.buffer.write(base64.b64decode(data["data"]))


def _follow_events(call: Call, count: int | None, *requests: "dict[str, Any]") -> None:
    import itertools

    link, watch_id = Link(call.socket), None
    for request in requests:
        link.send(request)
        while (reply := link.receive())["type"] == "event":
            pass  # Of another connection's watch.
        watch_id = data_of(reply).get("watch_id")
    lines = iter(link.receive_line, None)
    wanted = (
        line
        for line in lines
        if not watch_id or parsed(line)["data"].get("watch_id", watch_id) == watch_id
    )
    for line in itertools.islice(wanted, count):
        if _is_json(call):
            sys.stdout.buffer.write(line)
        else:
            from deskbrid.cli.display import event_line

            _print(event_line(parsed(line)))
        sys.stdout.flush()


def _show(call: Call, data: "Any") -> None:
    if _is_json(call):
        sys.stdout.buffer.writelines(pieces(data))
    else:
        from deskbrid.cli.display import for_terminal

        _print(for_terminal(data))


def _is_json(call: Call) -> bool:
    return call.wants_json or not sys.stdout.isatty()


def _print(text: str) -> None:
    sys.stdout.buffer.write(f"{text}\n".encode(errors="backslashreplace"))
