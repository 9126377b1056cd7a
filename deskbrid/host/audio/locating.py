"""Where the sound server listens, by libpulse's rules. The X server is not asked: it may hang."""

import contextlib
import glob
import os
import re
from collections.abc import Mapping

from deskbrid.environments import runtime_folder
from deskbrid.protocol.errors import NotSupported

#: A socket's path, or a host and a port.
Address = str | tuple[str, int]

_COOKIE_BYTES = 256
_PORT = 4713
_SERVER = r"(?:\{(.*?)\})?(?:(?:unix:)?(/.*)|(?:tcp[46]?:)?\[?(.+?)\]?(?::([0-9]{1,5}))?)"


def no_server() -> NotSupported:
    return NotSupported(
        "No sound server answers. Start PipeWire or PulseAudio: apt install pipewire-pulse"
    )


def addresses(environment: Mapping[str, str]) -> list[Address]:
    """In the order to try them, without sockets that are not there."""
    found: list[Address] = []
    for server in _servers(environment):
        if parts := re.fullmatch(_SERVER, server):
            machine, path, host, port = parts.groups()
            is_meant = not machine or machine.encode() == _first_of("/etc/machine-id").strip()
            if is_meant and (not path or os.path.exists(path)):
                found.append(path or (host, int(port or _PORT)))
    if not found:
        raise no_server()
    return found


def cookie(environment: Mapping[str, str]) -> bytes:
    """What a server asks of anyone but its own user on its own machine."""
    config = environment.get("XDG_CONFIG_HOME") or "~/.config"
    chosen = environment.get("PULSE_COOKIE") or _setting(environment, "cookie-file")
    content = _first_of(chosen, f"{config}/pulse/cookie", "~/.pulse-cookie")
    return content[:_COOKIE_BYTES].ljust(_COOKIE_BYTES, b"\0")


def _servers(environment: Mapping[str, str]) -> list[str]:
    if chosen := environment.get("PULSE_SERVER") or _setting(environment, "default-server"):
        return chosen.split()
    folders = [environment.get("PULSE_RUNTIME_PATH") or f"{runtime_folder(environment)}/pulse"]
    if "XDG_RUNTIME_DIR" not in environment:
        folders += glob.glob(os.path.expanduser("~/.config/pulse/*-runtime"))
    return [f"{folder}/native" for folder in (*folders, "/var/run/pulse")]


def _setting(environment: Mapping[str, str], key: str) -> str:
    """From client.conf and then the files of client.conf.d. The last word counts."""
    usual = (f"{folder}/client.conf" for folder in ("~/.pulse", "~/.config/pulse", "/etc/pulse"))
    paths = map(os.path.expanduser, (environment.get("PULSE_CLIENTCONFIG", ""), *usual))
    if not (path := next(filter(os.path.isfile, paths), None)):
        return ""
    parts = map(_first_of, (path, *sorted(glob.glob(f"{glob.escape(path)}.d/*.conf"))))
    values = re.findall(rf"^\s*{key}\s*=([^#;\n]*)", os.fsdecode(b"\n".join(parts)), re.MULTILINE)
    return values[-1].strip() if values else ""


def _first_of(*paths: str) -> bytes:
    for path in paths:
        with contextlib.suppress(OSError), open(os.path.expanduser(path), "rb") as file:
            return file.read(1 << 16)
    return b""
