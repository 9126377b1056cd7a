"""Data as a person reads it on a terminal."""

import re
import shutil
import time
import unicodedata
from typing import Any

_RECT = ("x", "y", "width", "height")
# Noise in a table. --json has everything.
_HIDDEN_COLUMNS = ("modes", "native_id")
_LAST_COLUMNS = ("title", "text", "command", "message", "description")
_TIMES = ("timestamp", "saved_at", "modified_at", "started_at", "next_run", "last_run")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def for_terminal(data: Any) -> str:
    if isinstance(data, list):
        return _table(data) if data else "(none)"
    if data.keys() >= {"source", "text"}:  # A snapshot, or an element's text.
        since = f"\n(--since {data['snapshot_id']})" if "snapshot_id" in data else ""
        data = {"content": data["text"] + since}
    if (text := data.get("output", data.get("content", data.get("lines")))) is not None:
        lines = text if isinstance(text, list) else text.removesuffix("\n").split("\n")
        return "\n".join(_cell("", line.expandtabs()) for line in lines)
    if data.keys() == {"results"}:
        return "\n".join(_reply(f"Step {n + 1}", each) for n, each in enumerate(data["results"]))
    # A bare no, in answer to resume, would read as a refusal.
    if len(data) == 1 and "paused" not in data:
        (only,) = data.values()
        if isinstance(only, dict) and all(isinstance(row, dict) for row in only.values()):
            return _table([{"name": name, **row} for name, row in only.items()])
        return for_terminal(only) if _is_rows(only) or isinstance(only, dict) else _cell("", only)
    width = max(map(len, data), default=0)
    lines = []
    for name, value in data.items():
        if name == "reply":
            lines.append(_reply(name, value))
        elif value and (_is_rows(value) or (isinstance(value, dict) and tuple(value) != _RECT)):
            block = _table(value) if _is_rows(value) else _pairs(value, "\n")
            lines.append(_under(name, block))
        else:
            lines.append(f"{name:{width}}  {_cell(name, value)}")
    return "\n".join(lines)


def _reply(heading: str, reply: dict[str, Any]) -> str:
    if not (error := reply.get("error")):
        return _under(heading, for_terminal(reply["data"]))
    lines = [_cell("", f"{error['code']}: {error['message']}")]
    if results := error.get("details", {}).get("results"):
        lines.append(for_terminal({"results": results}))
    return _under(heading, "\n".join(lines))


def _under(heading: str, block: str) -> str:
    return "\n  ".join((f"{heading}:", *block.split("\n")))


def event_line(event: dict[str, Any]) -> str:
    data = dict(event["data"])
    if window := data.pop("window", None):
        data.update({key: window[key] for key in ("app_id", "title", *data.pop("fields", ()))})
    data.pop("modes", None)
    clock = time.strftime("%X", time.localtime(event["timestamp"]))
    return f"{clock} {event['event']:17} {_pairs(data, ' ')}"


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(row, dict) for row in value)


def _pairs(values: dict[str, Any], separator: str) -> str:
    return separator.join(f"{name}={_cell(name, value)}" for name, value in values.items())


def _cell(name: str, value: Any) -> str:
    if value is None or value == []:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        if tuple(value) == _RECT:
            return "{x},{y} {width}x{height}".format(**value)
        return "{" + _pairs(value, ", ") + "}"
    if isinstance(value, list):
        return ", ".join(_cell(name, item) for item in value)
    if name in _TIMES:
        return time.strftime("%F %X", time.localtime(value))
    # A title or a copied text must not be able to drive the terminal.
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(value))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
    )


def _row(record: dict[str, Any]) -> dict[str, str]:
    cells = {
        name: _cell(name, value)
        for name, value in record.items()
        if name not in _HIDDEN_COLUMNS and not name.startswith("is_")
    }
    if flags := [name for name in record if name.startswith("is_")]:
        cells["state"] = ",".join(name[3:] for name in flags if record[name]) or "-"
    return dict(sorted(cells.items(), key=lambda cell: cell[0] in _LAST_COLUMNS))


def _table(records: list[dict[str, Any]]) -> str:
    names = dict.fromkeys(name for record in records for name in record)
    rows = [_row(names | record) for record in records]
    grid = [
        [name.removesuffix("_id").upper() for name in rows[0]],
        *(list(r.values()) for r in rows),
    ]
    widths = [max(map(_width, column)) for column in list(zip(*grid, strict=True))[:-1]]
    room = max(40, shutil.get_terminal_size().columns - sum(widths) - 2 * len(widths))
    lines = []
    for *cells, last in grid:
        padded = (c + " " * (width - _width(c)) for c, width in zip(cells, widths, strict=True))
        is_cut = len(last) > room and next(reversed(rows[0])) in _LAST_COLUMNS
        lines.append("  ".join((*padded, last[: room - 3] + "..." if is_cut else last)))
    return "\n".join(lines)
