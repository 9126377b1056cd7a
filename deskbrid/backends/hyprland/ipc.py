"""Hyprland's request socket, and its two dialects of dispatching."""

import json
import re
from typing import Any

from deskbrid.backends.sessions import connect_unix
from deskbrid.protocol.errors import BackendError, NotSupported, timed_out

# Lua is run as code, so nothing else may ever be filled in.
_PLAIN = re.compile(r"[A-Za-z0-9_:-]+")
#: In hyprlang, and in Lua after `hl.dsp.`.
_DISPATCHERS = {
    "focus": ("focuswindow {0}", 'focus({{window="{0}"}})'),
    "raise": ("alterzorder top,{0}", 'window.alter_zorder({{mode="top",window="{0}"}})'),
    "close": ("closewindow {0}", 'window.close({{window="{0}"}})'),
    "float": ("setfloating {0}", 'window.float({{action="enable",window="{0}"}})'),
    "resize": (
        "resizewindowpixel exact {1} {2},{0}",
        'window.resize({{x={1},y={2},window="{0}"}})',
    ),
    "move": ("movewindowpixel exact {1} {2},{0}", 'window.move({{x={1},y={2},window="{0}"}})'),
    # hyprlang toggles the focused window.
    "toggle_fullscreen": ("fullscreen {1}", 'window.fullscreen({{mode="{1}",window="{0}"}})'),
    "send": (
        "movetoworkspacesilent {1},{0}",
        'window.move({{workspace="{1}",follow=false,window="{0}"}})',
    ),
    "switch": ("workspace {0}", 'focus({{workspace="{0}"}})'),
}


def is_plain(value: object) -> bool:
    return bool(_PLAIN.fullmatch(str(value)))


def stalled() -> BackendError:
    return timed_out("Hyprland did not answer in time. It may be stopped.")


class Ipc:
    def __init__(self, folder: str) -> None:
        self._path = f"{folder}/.socket.sock"
        # Releases before 0.55 know neither the request nor Lua.
        self.speaks_lua = bool(re.search(r'"configProvider":\s*"lua"', self.request("j/status")))

    def request(self, text: str) -> str:
        try:
            with connect_unix(self._path) as connection, connection.makefile("rb") as reply:
                connection.sendall(text.encode())
                return reply.read().decode(errors="replace")
        except TimeoutError:
            raise stalled() from None
        except (OSError, NotSupported):
            raise BackendError("Hyprland has gone away.") from None

    def ask(self, *queries: str) -> list[Any]:
        """The answers, all from one moment."""
        text = self.request("[[BATCH]]" + ";".join(f"j/{query}" for query in queries))
        answers, decoder = [], json.JSONDecoder(strict=False)
        try:
            for _ in queries:
                answer, end = decoder.raw_decode(text := text.lstrip())
                answers.append(answer)
                text = text[end:]
        except (ValueError, RecursionError):
            raise BackendError(f"Hyprland gave no proper answer: {text[:80]!r}.") from None
        return answers

    def dispatch(self, name: str, *values: str | int) -> None:
        """Hyprland says ok even when nothing happened, so this proves only that it understood."""
        if not all(map(is_plain, values)):
            raise ValueError("A dispatcher takes only plain words and numbers")
        text = _DISPATCHERS[name][self.speaks_lua].format(*values)
        reply = self.request(f"dispatch {'hl.dsp.' * self.speaks_lua}{text}")
        if reply.strip() != "ok":
            raise BackendError(f"Hyprland refused: {reply.strip()}")
