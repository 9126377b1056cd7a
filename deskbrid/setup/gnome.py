"""Installing and enabling the GNOME Shell extension."""

import ast
import os
import re
import shutil
from pathlib import Path

from deskbrid import locations
from deskbrid.backends.gnome import bundle
from deskbrid.backends.gnome.bundle import UUID, VERSIONS
from deskbrid.host import programs
from deskbrid.host.files import trying_to, write_atomically
from deskbrid.protocol.errors import BackendError, NotSupported

_SCHEMA = "org.gnome.shell"
_ENABLED, _DISABLED, _ALL_OFF = (
    "enabled-extensions",
    "disabled-extensions",
    "disable-user-extensions",
)
_PATIENCE = 30


def write_extension(extensions_folder: str, shell_version: int) -> bool:
    """Put the extension in a folder such as /usr/share/gnome-shell/extensions.

    False if it was there already.
    """
    folder, changed = Path(extensions_folder, UUID), False
    with trying_to(f"write {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in bundle.files(shell_version).items():
            if not _holds(folder / name, content):
                write_atomically(str(folder / name), content, overwrite=True)
                changed = True
    return changed


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _is_system_wide(shell_version: int) -> bool:
    """Whether the copy that Shell finds first is the system's, and is this one."""
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    places = (_user_folder(), *(Path(each, "gnome-shell/extensions") for each in shared))
    first = next((place for place in places if (place / UUID).exists()), places[0])
    files = bundle.files(shell_version).items()
    return first != places[0] and all(_holds(first / UUID / name, data) for name, data in files)


def install() -> list[str]:
    version, said = _shell_version(), []
    # A copy of the user's own would hide the package's upgrades.
    is_shared = _is_system_wide(version)
    if not is_shared and write_extension(str(_user_folder()), version):
        said.append(f"Installed the GNOME Shell extension in {_user_folder() / UUID}.")
    if _list_in(_ENABLED, True) | _list_in(_DISABLED, False):
        said.append(f"Enabled the extension {UUID}.")
    if said and version not in VERSIONS:
        said.append(f"It was written for GNOME {VERSIONS[0]} to {VERSIONS[-1]}; this is {version}.")
    if _get(_ALL_OFF) == "true":
        # Turning this back would also start every other extension that the user has.
        said.append(
            f"GNOME's extensions are all turned off. Run: gsettings set {_SCHEMA} {_ALL_OFF} false"
        )
    if said and said[0].startswith("Installed"):
        said.append("Log out and in again, since GNOME Shell loads new extensions only then.")
    elif said and is_shared:
        said.append("If Deskbrid was installed after you logged in, log out and in again.")
    return said


def undo() -> list[str]:
    said, folder = [], _user_folder() / UUID
    has_gnome = shutil.which("gnome-shell") and shutil.which("gsettings")
    if has_gnome and _list_in(_ENABLED, False) | _list_in(_DISABLED, False):
        said.append(f"Disabled the extension {UUID}.")
    if folder.exists():
        with trying_to(f"remove {folder}"):
            shutil.rmtree(folder)
        said.append(f"Removed {folder}.")
    return said


def _user_folder() -> Path:
    return Path(locations.data_folder()).with_name("gnome-shell") / "extensions"


def _shell_version() -> int:
    programs.require("gnome-shell", "gnome-shell")
    programs.require("gsettings", "libglib2.0-bin")
    said = programs.run(["gnome-shell", "--version"], {}, patience=_PATIENCE)
    if not (found := re.search(r"\d+", said)) or int(found[0]) < VERSIONS[0]:
        raise NotSupported(
            f"{said.strip()} is too old to be driven on Wayland. "
            f"Upgrade to {VERSIONS[0]}, or log in to GNOME on X11."
        )
    return int(found[0])


def _get(key: str) -> str:
    return programs.run(["gsettings", "get", _SCHEMA, key], {}, patience=_PATIENCE).strip()


def _listed(key: str) -> list[str]:
    return list(ast.literal_eval(_get(key).removeprefix("@as ")))


def _list_in(key: str, is_wanted: bool) -> bool:
    """Add ours to a list of extensions, or take it out. False if nothing had to change."""
    before = _listed(key)
    if (UUID in before) == is_wanted:
        return False
    wanted = [each for each in before if each != UUID] + [UUID] * is_wanted
    command = ["gsettings", "set", _SCHEMA, key, repr(wanted)]
    # dconf writes through a session bus. With none, gsettings does nothing and reports success.
    for prefix in ([], ["dbus-run-session", "--"]):
        programs.run([*prefix, *command], {}, patience=_PATIENCE)
        if _listed(key) == wanted:
            return True
    raise BackendError(
        f"GNOME's setting {key} did not change. Run this again in a terminal of your GNOME session."
    )
