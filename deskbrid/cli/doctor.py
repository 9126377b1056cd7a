"""`deskbrid doctor`: the daemon's health checks, after one of our own."""

from typing import Any

from deskbrid.link import Link, data_of
from deskbrid.protocol.errors import DeskbridError

_PATIENCE = 30


def examine(socket_path: str | None) -> dict[str, Any]:
    try:
        link = Link(socket_path)
        link.socket.settimeout(_PATIENCE)
        link.send({"type": "system.health"})
        health = data_of(link.receive())
    except (DeskbridError, TimeoutError) as error:
        detail, _, remedy = str(error).partition(". ")
        check = {"name": "daemon", "ok": False, "detail": detail, "remedy": remedy or None}
        return {"ok": False, "checks": [check]}
    check = {"name": "daemon", "ok": True, "detail": link.path, "remedy": None}
    return {**health, "checks": [check, *health["checks"]]}


def report(health: dict[str, Any]) -> str:
    lines = []
    for check in health["checks"]:
        lines.append(f"{'ok' if check['ok'] else 'FAIL':5} {check['name']:12} {check['detail']}")
        if check["remedy"]:
            lines.append(f"{'':18} {check['remedy']}")
    return "\n".join(lines)
