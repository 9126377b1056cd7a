"""Layout profiles on disk: one JSON file each, with a format version."""

import contextlib
import json
import os
from typing import Any, TypedDict, cast, get_type_hints

from deskbrid import locations
from deskbrid.host.files import os_failure, write_atomically
from deskbrid.protocol.errors import BackendError, InvalidParams, NotFound
from deskbrid.protocol.parameters import KINDS
from deskbrid.protocol.phrases import did_you_mean, nearest, quote
from deskbrid.protocol.records import Rect

FORMAT_VERSION = 1
_SUFFIX = ".json"
_LONGEST_FILE_NAME = 255


class SavedWindow(TypedDict):
    """A window's place in a layout profile."""

    app_id: str
    title: str
    workspace_id: int | None
    geometry: Rect
    is_minimized: bool
    is_maximized: bool
    is_fullscreen: bool


class LayoutProfile(TypedDict):
    """A saved arrangement of windows, most recently used first."""

    version: int
    name: str
    saved_at: float
    windows: list[SavedWindow]


_WINDOW_FIELDS = get_type_hints(SavedWindow)


def saved_form(window: Any) -> SavedWindow:
    """Raises LookupError, TypeError or InvalidParams for anything but a window's record."""
    KINDS["rect"].check(dict(window["geometry"]))
    for name, kind in _WINDOW_FIELDS.items():
        if kind is not Rect and not isinstance(window[name], kind):
            raise TypeError(f"{name} has the wrong type")
    return cast(SavedWindow, {name: window[name] for name in _WINDOW_FIELDS})


def _folder() -> str:
    return os.path.join(locations.data_folder(), "layouts")


def _path(name: str) -> str:
    file_name = name.replace("%", "%25").replace("/", "%2F") + _SUFFIX
    if len(file_name.encode()) > _LONGEST_FILE_NAME:
        raise InvalidParams("The name is too long for a file name. Use a shorter one.")
    return os.path.join(_folder(), file_name)


def names() -> list[str]:
    files = []
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        files = os.listdir(_folder())
    stems = (file.removesuffix(_SUFFIX) for file in files if file.endswith(_SUFFIX))
    return sorted(stem.replace("%2F", "/").replace("%25", "%") for stem in stems)


def _missing(name: str) -> NotFound:
    hint = did_you_mean(nearest(name, names())[:1], "layout_profiles.list names them.")
    return NotFound(f"There is no layout profile {quote(name)}. {hint}")


def load(name: str) -> LayoutProfile:
    path = _path(name)
    try:
        with open(path, encoding="utf-8-sig") as file:
            stored = json.load(file)
        if stored["version"] != FORMAT_VERSION:
            raise BackendError(
                f"{path} has format version {quote(stored['version'])}, and this Deskbrid reads "
                f"{FORMAT_VERSION}. Upgrade Deskbrid."
            )
        windows = [saved_form(window) for window in stored["windows"]]
        saved_at = float(stored["saved_at"])
    except FileNotFoundError:
        raise _missing(name) from None
    except OSError as error:
        raise os_failure(f"read {path}", error) from None
    except (ValueError, LookupError, TypeError, InvalidParams) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise BackendError(f"{path} is damaged: {cause}. Mend it, or save it anew.") from None
    return {"version": FORMAT_VERSION, "name": name, "saved_at": saved_at, "windows": windows}


def save(profile: LayoutProfile, *, overwrite: bool) -> None:
    path = _path(profile["name"])
    text = json.dumps(profile, indent=2, ensure_ascii=False) + "\n"
    try:
        os.makedirs(_folder(), 0o700, exist_ok=True)
    except OSError as error:
        raise os_failure(f"make {_folder()}", error) from None
    try:
        # Window titles can be private.
        write_atomically(path, text.encode(), overwrite=overwrite, mode=0o600, keeps_links=False)
    except FileExistsError:
        raise InvalidParams(
            f"The layout profile {quote(profile['name'])} exists. Pass overwrite to replace it."
        ) from None


def delete(name: str) -> None:
    try:
        os.unlink(_path(name))
    except FileNotFoundError:
        raise _missing(name) from None
    except OSError as error:
        raise os_failure(f"delete {_path(name)}", error) from None
