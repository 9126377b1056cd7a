"""Making and withdrawing KWin's grant."""

import contextlib
import re

from deskbrid.backends.kde import grant
from deskbrid.host.files import trying_to, write_atomically

_ENTRY = """\
[Desktop Entry]
Type=Application
Name=Deskbrid
Comment=Lets the Deskbrid daemon send input and take screenshots
NoDisplay=true
Exec="{program}"
X-KDE-DBUS-Restricted-Interfaces=org.kde.KWin.ScreenShot2
X-KDE-Wayland-Interfaces=org_kde_kwin_fake_input,org_kde_kwin_keystate
"""


def install() -> list[str]:
    changes, entry = [], grant.entry()
    if grant.copy_interpreter():
        changes.append(f"Copied Python to {grant.interpreter()}.")
    text = _ENTRY.format(program=_escape(str(grant.interpreter()))).encode(errors="surrogateescape")
    with trying_to(f"write {entry}"):
        if not entry.exists() or entry.read_bytes() != text:
            entry.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(str(entry), text, overwrite=True)
            changes.append(
                f"Wrote {entry}, which has KWin let that copy send input and take screenshots."
            )
    return changes


def undo() -> list[str]:
    changes = []
    for path in (grant.entry(), grant.interpreter()):
        with trying_to(f"remove {path}"), contextlib.suppress(FileNotFoundError):
            path.unlink()
            changes.append(f"Removed {path}.")
    with contextlib.suppress(OSError):
        grant.interpreter().parent.rmdir()
    return changes


def _escape(path: str) -> str:
    """As KWin reads a quoted word: with KConfig's escapes, and then by QProcess's rules."""
    return re.sub(r"[\\\x00-\x1f]", lambda found: f"\\x{ord(found[0]):02x}", path).replace(
        '"', '"""'
    )
