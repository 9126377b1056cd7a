"""Saved arrangements of windows."""

import time
from typing import Annotated, TypedDict

from deskbrid.actions.common import Overwrite
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import WindowPlacement, Windows
from deskbrid.control import arranging, profiles
from deskbrid.control import windows as control
from deskbrid.control.matching import label
from deskbrid.control.profiles import LayoutProfile, SavedWindow
from deskbrid.policy.rights import Caller
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import BackendError, DeskbridError
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.records import Window

Name = Annotated[str, Param("The profile's name")]
_EXAMPLE = {"name": "writing"}


class ProfileSummary(TypedDict):
    """A layout profile in brief. error says why a file cannot be read."""

    name: str
    saved_at: float | None
    window_count: int | None
    error: str | None


class Restored(TypedDict):
    restored: list[Window]
    missing: list[SavedWindow]


class Deleted(TypedDict):
    name: str


def _as_seen_by(caller: Caller, name: str) -> LayoutProfile:
    profile = profiles.load(name)
    return {
        **profile,
        "windows": [w for w in profile["windows"] if caller.rights.sees(w["app_id"])],
    }


def _summary(caller: Caller, name: str) -> ProfileSummary:
    try:
        profile = _as_seen_by(caller, name)
    except DeskbridError as error:
        return {"name": name, "saved_at": None, "window_count": None, "error": error.message}
    count = len(profile["windows"])
    return {"name": name, "saved_at": profile["saved_at"], "window_count": count, "error": None}


@action("layout_profiles.list", effect="read")
def list_profiles(caller: Caller, /) -> list[ProfileSummary]:
    """List the saved layouts."""
    return [_summary(caller, name) for name in profiles.names()]


@action("layout_profiles.get", effect="read", example=_EXAMPLE)
def get(caller: Caller, /, *, name: Name) -> LayoutProfile:
    """Show a saved layout."""
    return _as_seen_by(caller, name)


@action("layout_profiles.save", effect="change", example=_EXAMPLE)
def save(
    windows: Windows, _: WindowPlacement, /, *, name: Name, overwrite: Overwrite = False
) -> LayoutProfile:
    """Save every window's place, workspace and state."""
    profile: LayoutProfile = {
        "version": profiles.FORMAT_VERSION,
        "name": name,
        "saved_at": round(time.time(), 3),
        "windows": [profiles.saved_form(window) for window in windows.windows()],
    }
    profiles.save(profile, overwrite=overwrite)
    return profile


@action("layout_profiles.restore", effect="change", example=_EXAMPLE)
def restore(
    desktop: Desktop, windows: Windows, _: WindowPlacement, caller: Caller, /, *, name: Name
) -> Restored:
    """Put the windows back as a layout has them.

    Windows are matched by app id and then by likeness of title, so this works after the apps
    have restarted. It starts no app: missing lists the saved windows that have no match.
    """
    saved = _as_seen_by(caller, name)["windows"]
    pairs = arranging.pair_up(saved, windows.windows())
    failures: dict[int, str] = {}
    # Twice, since on a tiling desktop placing one window moves the others.
    for index in sorted(pairs, reverse=True) * 2:
        try:
            if index not in failures:
                arranging.put_back(desktop, saved[index], pairs[index])
        except DeskbridError as error:
            failures[index] = f"{label(pairs[index])}: {error.message}"
    placed = (control.look_up(windows, pairs[i]) for i in sorted(pairs.keys() - failures))
    result: Restored = {
        "restored": list(filter(None, placed)),
        "missing": [entry for index, entry in enumerate(saved) if index not in pairs],
    }
    if failures:
        raise BackendError(
            f"Some windows were not restored. {' '.join(failures.values())}", **result
        )
    return result


@action("layout_profiles.delete", effect="change", example=_EXAMPLE)
def delete(*, name: Name) -> Deleted:
    """Delete a saved layout."""
    profiles.delete(name)
    return {"name": name}
