"""Control over what clients may do, and the record of what they did."""

import fnmatch
import itertools
from typing import Annotated, Literal, TypedDict

from deskbrid.control.events import Subscriber
from deskbrid.control.gestures import Gestures
from deskbrid.policy.audit import AuditEntry, AuditLog
from deskbrid.policy.pause import Pause
from deskbrid.policy.profiles import Profiles
from deskbrid.policy.rights import Caller
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import PermissionDenied, timed_out
from deskbrid.protocol.parameters import Param


class ProfilesInUse(TypedDict):
    profiles: list[str]


class PauseState(TypedDict):
    paused: bool


class AuditEntries(TypedDict):
    entries: list[AuditEntry]
    lost: int


@action("profile.use", effect="read", example={"name": "read-only"})
def use_profile(
    caller: Caller,
    subscriber: Subscriber,
    profiles: Profiles,
    /,
    *,
    name: Annotated[str, Param("default, mcp, read-only, or one from the config")],
) -> ProfilesInUse:
    """Narrow this connection's rights to what a profile allows too.

    It cannot be undone, and never widens them. It also ends the subscriptions that the profile
    does not allow.
    """
    caller.rights = caller.rights.narrowed(profiles.find(name))
    subscriber.restrict(caller.rights)
    return {"profiles": [profile.name for profile in caller.rights.profiles]}


@action("control.pause", effect="change")
def pause(state: Pause, gestures: Gestures, /) -> PauseState:
    """Stop all input, release held keys, and refuse every change until control.resume.

    This is the emergency stop: bind it to a key. Reading goes on working.
    """
    state.switch(True)
    if not gestures.release_all():
        raise timed_out("Deskbrid is paused, but the desktop has not taken the last input yet.")
    return {"paused": True}


@action("control.resume", effect="change")
def resume(state: Pause, caller: Caller, /) -> PauseState:
    """End a pause. Only a connection that has not narrowed its rights can."""
    if caller.rights.is_narrowed:
        raise PermissionDenied(
            f"The profile {caller.rights.name} cannot end a pause. "
            "The user can run: deskbrid control resume",
            profile=caller.rights.name,
        )
    state.switch(False)
    return {"paused": False}


@action("audit.log", effect="read", example={"limit": 5, "status": "denied"})
def read_audit_log(
    audit: AuditLog,
    /,
    *,
    limit: Annotated[int, Param("The most entries to return", range=(1, 1000000))] = 100,
    action_type: Annotated[str, Param("Only this action, or a glob such as input.*")] = "*",
    status: Annotated[
        Literal["ok", "error", "denied"] | None, Param("Only this outcome; error includes denied")
    ] = None,
) -> AuditEntries:
    """List the changes that clients asked for and the requests that were refused, newest first.

    lost counts the entries that this daemon could not write, as on a full disk.
    """
    wanted = (
        entry
        for entry in audit.newest_first()
        if fnmatch.fnmatchcase(entry["action"], action_type)
        and (
            status in (None, entry["status"])
            or (status, entry["code"]) == ("denied", PermissionDenied.code)
        )
    )
    return {"entries": list(itertools.islice(wanted, limit)), "lost": audit.lost}
