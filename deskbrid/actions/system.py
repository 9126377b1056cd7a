"""What the daemon runs on, and what it can do there."""

import contextlib
import os
from collections.abc import Callable
from functools import partial
from typing import Any, NotRequired, TypedDict

from deskbrid import __version__
from deskbrid.backends import ports
from deskbrid.backends.desktop import Desktop, DesktopSource, of_desktop, provide
from deskbrid.host.libraries import require_modules
from deskbrid.keyboard import keysyms
from deskbrid.policy.audit import AuditLog
from deskbrid.policy.pause import Pause
from deskbrid.protocol.action import ACTIONS, Action, action
from deskbrid.protocol.errors import DeskbridError, NotSupported
from deskbrid.protocol.geometry import rect
from deskbrid.protocol.records import Monitor
from deskbrid.services import Service, Services
from deskbrid.ui.service import AccessibilityBus
from deskbrid.vision.reading import ScreenReader


class SystemInfo(TypedDict):
    version: str
    pid: int
    hostname: str
    kernel: str
    desktop: str | None
    desktop_version: str | None
    session_type: str | None
    monitors: list[Monitor]
    environment: dict[str, str]
    display: NotRequired[str]
    window_manager: NotRequired[str | None]


class Capability(TypedDict):
    """Whether an action works here and how. reason explains a missing or degraded one."""

    supported: bool
    degraded: bool
    mechanism: str | None
    reason: str | None


class Capabilities(TypedDict):
    actions: dict[str, Capability]


class Check(TypedDict):
    """One finding of system.health. One that is optional does not count towards ok."""

    name: str
    ok: bool
    detail: str
    remedy: str | None
    optional: NotRequired[bool]


class Health(TypedDict):
    ok: bool
    checks: list[Check]


class IdleTime(TypedDict):
    idle_seconds: float


@action("system.info", effect="read")
def info(source: DesktopSource, /) -> SystemInfo:
    """Describe the machine and its desktop.

    desktop is null when there is none. environment holds the variables that make an app appear
    on this desktop.
    """
    result: SystemInfo = {
        "version": __version__,
        "pid": os.getpid(),
        "hostname": os.uname().nodename,
        "kernel": os.uname().release,
        "desktop": None,
        "desktop_version": None,
        "session_type": None,
        "monitors": [],
        "environment": {},
    }
    try:
        desktop = source.current()
    except NotSupported:
        return result
    result["desktop"], result["desktop_version"] = desktop.name, desktop.version or None
    result["session_type"], result["environment"] = desktop.session_type, dict(desktop.environment)
    with contextlib.suppress(NotSupported):
        result["monitors"] = list(desktop.part(ports.Monitors).monitors())
    return {**result, **desktop.details}  # type: ignore[typeddict-item]


def _capability(
    declared: Action, desktop: Desktop | NotSupported, services: Services
) -> Capability:
    try:
        require_modules(*declared.modules)
        used = [services[need] for need in declared.needs if issubclass(need, Service)]
        for service in used:
            service.check()
        parts = []
        if of_desktop(declared.needs):
            if isinstance(desktop, NotSupported):
                raise desktop
            provided = provide(desktop, declared.name, declared.needs).values()
            parts = [part for part in provided if isinstance(part, ports.Port)]
    except NotSupported as error:
        return {"supported": False, "degraded": False, "mechanism": None, "reason": error.message}
    reason = next((part.degraded for part in parts if part.degraded), None)
    means = [part.mechanism for part in parts] + [service.mechanism for service in used]
    mechanism = ", ".join(dict.fromkeys(filter(None, means))) or "the daemon"
    return {"supported": True, "degraded": bool(reason), "mechanism": mechanism, "reason": reason}


@action("system.capabilities", effect="read")
def capabilities(source: DesktopSource, services: Services, /) -> Capabilities:
    """Say which actions work here, by what means, and why the others do not."""
    desktop: Desktop | NotSupported
    try:
        desktop = source.current()
    except NotSupported as error:
        desktop = error
    return {
        "actions": {name: _capability(ACTIONS[name], desktop, services) for name in sorted(ACTIONS)}
    }


def _check(name: str, probe: Callable[[], str]) -> Check:
    try:
        return {"name": name, "ok": True, "detail": probe(), "remedy": None}
    except DeskbridError as error:
        # Messages give the cause first and the remedy last.
        cause, _, remedy = error.message.rpartition(". ")
        detail = f"{cause}." if cause else remedy
        return {"name": name, "ok": False, "detail": detail, "remedy": remedy if cause else None}


def _try_part(desktop: Desktop, port: Any, use: Callable[[Any], object]) -> str:
    part: ports.Port = desktop.part(port)
    use(part)
    return f"{part.mechanism}, degraded. {part.degraded}" if part.degraded else part.mechanism


def _try_capture(capture: ports.Capture, monitors: ports.Monitors) -> None:
    require_modules("PIL")
    corner = next(monitor for monitor in monitors.monitors() if monitor["enabled"])
    with capture.capture(rect(corner["x"], corner["y"], 1, 1)):
        pass


@action("system.health", effect="read")
def health(
    source: DesktopSource,
    reader: ScreenReader,
    state: Pause,
    audit: AuditLog,
    bus: AccessibilityBus,
    /,
) -> Health:
    """Try each part of the desktop, and give the remedy for any that fails."""
    checks = [_check("desktop", lambda: source.current().name)]
    if checks[0]["ok"]:
        desktop = source.current()
        trials: list[tuple[str, Any, Callable[[Any], object]]] = [
            ("windows", ports.Windows, lambda part: part.windows()),
            ("monitors", ports.Monitors, lambda part: part.monitors()),
            ("keyboard", ports.Keyboard, lambda part: keysyms.of_name("a")),
            ("pointer", ports.Pointer, lambda part: part.position()),
            ("clipboard", ports.Clipboard, lambda part: part.mime_types("clipboard")),
            (
                "screenshots",
                ports.Capture,
                lambda part: _try_capture(part, desktop.part(ports.Monitors)),
            ),
            ("idle", ports.Idle, lambda part: part.idle_seconds()),
        ]
        checks += [
            _check(name, partial(_try_part, desktop, port, use)) for name, port, use in trials
        ]
        # Without it, OCR still serves the ui actions.
        checks.append({**_check("accessibility", bus.describe), "optional": True})
    checks.append(_check("ocr", reader.describe))
    checks += [_check("control", state.describe), _check("audit", audit.describe)]
    return {"ok": all(check["ok"] or "optional" in check for check in checks), "checks": checks}


@action("system.idle", effect="read")
def idle(timer: ports.Idle, /) -> IdleTime:
    """Get the time since the last input. Input from Deskbrid counts too."""
    return {"idle_seconds": timer.idle_seconds()}
