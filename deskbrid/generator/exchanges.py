"""The recorded requests and replies, laid out for the manual. `make record` takes them."""

import json
from pathlib import Path
from typing import Any

_FILE = Path(__file__).parents[2] / "man/replies.json"
_WIDTH = 68

#: By action: the request, the reply's data, and what it was recorded against.
RECORDED: dict[str, dict[str, Any]] = json.loads(_FILE.read_text())


def laid_out(value: Any, indent: str = "", label: str = "") -> str:
    """JSON on as few short lines as it can. The daemon takes a request in this form too."""
    flat = indent + label + json.dumps(value)
    if len(flat) <= _WIDTH or not isinstance(value, dict | list):
        return flat
    inner, lines = f"{indent}  ", list[str]()
    labels = [f"{json.dumps(key)}: " for key in value] if isinstance(value, dict) else None
    for index, item in enumerate(value.values() if isinstance(value, dict) else value):
        text = laid_out(item, inner, labels[index] if labels else "")
        if lines and "\n" not in text and len(lines[-1] + text) - len(inner) < _WIDTH - 2:
            lines[-1] += f", {text.lstrip()}"
        else:
            lines.append(text)
    opening, closing = "{}" if labels else "[]"
    return f"{indent}{label}{opening}\n" + ",\n".join(lines) + f"\n{indent}{closing}"
