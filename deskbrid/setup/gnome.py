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
    folder = Path(extensions_folder, UUID)
    with trying_to(f"write {folder}"):
        if _is_current(folder, shell_version):
            return False
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in bundle.files(shell_version).items():
            write_atomically(str(folder / name), content, overwrite=True)
    return True


def install() -> list[str]:
    version = _shell_version()
    if is_shared := _is_packaged(version):
        # The user's own copy would hide the package's, and each upgrade of it.
        said = _remove()
    elif write_extension(str(_user_folder()), version):
        said = [f"Installed the GNOME Shell extension in {_user_folder() / UUID}."]
    else:
        said = []
    has_new_files = bool(said)
    if _list_in(_ENABLED, True) | _list_in(_DISABLED, False):
        said.append(f"Enabled the extension {UUID}.")
    if said and version not in VERSIONS:
        said.append(f"It was written for GNOME {VERSIONS[0]} to {VERSIONS[-1]}; this is {version}.")
    if _get(_ALL_OFF) == "true":
        # Turning this back would also start every other extension that the user has.
        said.append(
            f"GNOME's extensions are all turned off. Run: gsettings set {_SCHEMA} {_ALL_OFF} false"
        )
    if has_new_files:
        said.append("Log out and in again, since GNOME Shell loads new extensions only then.")
    elif said and is_shared:
        said.append("If Deskbrid was installed after you logged in, log out and in again.")
    return said


def undo() -> list[str]:
    has_gnome = shutil.which("gnome-shell") and shutil.which("gsettings")
    was_listed = has_gnome and _list_in(_ENABLED, False) | _list_in(_DISABLED, False)
    return ([f"Disabled the extension {UUID}."] if was_listed else []) + _remove()


def _remove() -> list[str]:
    if not (folder := _user_folder() / UUID).exists():
        return []
    with trying_to(f"remove {folder}"):
        shutil.rmtree(folder)
    return [f"Removed {folder}."]


def _is_current(folder: Path, shell_version: int) -> bool:
    files = bundle.files(shell_version).items()
    return all(
        (folder / name).is_file() and (folder / name).read_bytes() == it for name, it in files
    )


def _is_packaged(shell_version: int) -> bool:
    """The Shell takes the first copy that it finds."""
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    copies = (Path(each, "gnome-shell/extensions", UUID) for each in shared)
    first = next((each for each in copies if each.exists()), None)
    is_users_own = first and first.resolve() == (_user_folder() / UUID).resolve()
    return bool(first and not is_users_own and _is_current(first, shell_version))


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
