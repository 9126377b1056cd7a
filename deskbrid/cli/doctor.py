"""`deskbrid doctor`: the daemon, its desktop's parts, and each piece that some action lacks."""

import os
import textwrap
from typing import Any

from deskbrid import __version__, locations
from deskbrid.link import Link
from deskbrid.protocol.errors import DaemonUnreachable, DeskbridError

_PATIENCE = 30
_WIDTH = 100
_UNIT_FOLDERS = ("/usr/lib", "/usr/local/lib", "~/.local/share")


def examine(socket_path: str | None) -> dict[str, Any]:
    """An optional check is about an extra, such as Bluetooth, and does not count towards ok."""
    try:
        link = Link(socket_path)
        link.socket.settimeout(_PATIENCE)
        version, health = link.fetch("ping"), link.fetch("system.health")
        capabilities = link.fetch("system.capabilities")
    except (DeskbridError, TimeoutError) as error:
        check = _finding("daemon", str(error))
        if isinstance(error, DaemonUnreachable) and _is_units_socket(socket_path):
            check["remedy"] = "Start its socket: systemctl --user restart deskbrid.socket"
        return {"ok": False, "checks": [check]}
    checks = [{"name": "daemon", "ok": True, "detail": link.path, "remedy": None}]
    if version["version"] != __version__:
        how = "systemctl --user restart deskbrid" if _is_units_socket(link.path) else None
        stale = f"The daemon is {version['version']}, and {__version__} is installed"
        remedy = f"Run: {how}" if how else "End it, and run: deskbrid daemon"
        checks.append(_finding("version", f"{stale}. {remedy}", optional=True))
    checks += health["checks"]
    return {**health, "checks": checks + _lacks(capabilities["actions"], checks)}


def _is_units_socket(path: str | None) -> bool:
    runtime = f"/run/user/{os.getuid()}"
    units = (os.path.expanduser(f"{each}/systemd/user/deskbrid.socket") for each in _UNIT_FOLDERS)
    return (
        locations.socket_path(path) == f"{runtime}/deskbrid.sock"
        and os.path.isdir(f"{runtime}/systemd")
        and any(map(os.path.exists, units))
    )


def _finding(name: str, message: str, **more: object) -> dict[str, Any]:
    # Messages give the cause first and the remedy last.
    cause, _, last = message.rpartition(". ")
    detail, remedy = (f"{cause}.", last) if cause else (last, None)
    return {"name": name, "ok": False, "detail": detail, "remedy": remedy, **more}


def _lacks(actions: dict[str, Any], checks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """One finding for each reason that the checks have not given."""
    said = " ".join(f"{check['detail']} {check['remedy']}" for check in checks)
    by_reason: dict[str, list[str]] = {}
    for name, capability in actions.items():
        if capability["reason"] and capability["reason"] not in said:
            by_reason.setdefault(capability["reason"], []).append(name)
    return [
        _finding(_briefly(names, actions), reason, optional=True, actions=names)
        for reason, names in by_reason.items()
    ]


def _briefly(names: list[str], actions: dict[str, Any]) -> str:
    def shortest(name: str) -> str:
        group = f"{name.partition('.')[0]}."
        members = [other for other in actions if other.startswith(group)]
        return f"{group}*" if len(members) > 1 and set(members) <= set(names) else name

    return ", ".join(dict.fromkeys(map(shortest, names)))


def report(health: dict[str, Any]) -> str:
    lines, indent = [], " " * 19
    for check in health["checks"]:
        verdict = "ok" if check["ok"] else "lack" if check.get("optional") else "FAIL"
        heading = f"{verdict:5} {check['name']:12} "
        if len(heading) > len(indent):
            heading = f"{textwrap.fill(heading, _WIDTH, subsequent_indent=' ' * 6)}\n{indent}"
        lines.append(heading + check["detail"])
        if check["remedy"]:
            lines.append(indent + check["remedy"])
    return "\n".join(lines)
