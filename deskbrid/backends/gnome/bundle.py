"""The extension's folder, joined from the files in `extension`."""

import json
from importlib import resources

from deskbrid import __version__

UUID = "deskbrid@deskbrid"
_LEGACY, _MODULES = range(43, 45), range(45, 52)
VERSIONS = range(_LEGACY.start, _MODULES.stop)
_BODY = ("common", "windows", "input", "keymap", "capture", "primary", "service")


def files(shell_version: int) -> dict[str, bytes]:
    """By name. No one script suits both: before 45 `import` is a syntax error."""
    head, versions = ("legacy", _LEGACY) if shell_version in _LEGACY else ("module", _MODULES)
    sources = resources.files("deskbrid.backends.gnome") / "extension"
    metadata = {
        "uuid": UUID,
        "name": "Deskbrid",
        "description": "Lets your Deskbrid daemon see and drive the desktop.",
        "version-name": __version__,
        "shell-version": [str(each) for each in sorted({*versions, shell_version})],
        "session-modes": ["user", "unlock-dialog"],
    }
    parts = ((sources / f"{name}.js").read_bytes() for name in (f"head-{head}", *_BODY))
    return {
        "extension.js": b"\n".join(parts),
        "metadata.json": json.dumps(metadata, indent=2).encode() + b"\n",
    }
