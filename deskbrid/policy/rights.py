"""What a connection may do: the part that all of its profiles have in common."""

import os
from collections.abc import Mapping
from typing import Any

from deskbrid import locations
from deskbrid.backends.ports import Capture, Keyboard, Pointer
from deskbrid.policy.profiles import Profile, Profiles
from deskbrid.protocol.action import ACTIONS, Action
from deskbrid.protocol.errors import PermissionDenied
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.request import Request
from deskbrid.services import ConnectionService

# A client needs these to narrow its rights and to learn what is left.
_ALWAYS = ("ping", "profile.use", "actions.list", "actions.describe")
#: Denying one of these actions takes its port from every other action too.
WORK_OF_PORT: dict[type, str] = {
    Capture: "screenshot",
    Keyboard: "input.keyboard",
    Pointer: "input.mouse",
}
#: By family of events, the action that tells the same.
_TOLD_BY = {
    "window": "windows.list",
    "workspace": "workspaces.list",
    "monitor": "monitor.list",
    "clipboard": "clipboard.read",
    "terminal": "terminal.read",
    "file": "files.watch",
    "service": "service.status",
}


class Rights:
    """It never changes, so a job can keep the rights that it started with."""

    def __init__(self, *profiles: Profile) -> None:
        self.profiles = profiles
        self.is_narrowed = len(profiles) > 1
        self.name = "+".join(profile.name for profile in profiles[self.is_narrowed :])
        self.is_confined = any(profile.apps for profile in profiles)
        self._is_total = all(len(set(p.effects)) == 3 and not p.deny for p in profiles)

    def narrowed(self, profile: Profile) -> "Rights":
        return self if profile in self.profiles else Rights(*self.profiles, profile)

    def passes(self, action: Action) -> bool:
        try:
            self._authorise_action(action)
        except PermissionDenied:
            return False
        return True

    def authorise(self, request: Request) -> None:
        """Covers the steps and conditions inside it, and what its parameters amount to."""
        if self._is_total:
            return
        action = request.action
        self._authorise_action(action)
        for name, value in request.values.items():
            implied = action.params[name].implies
            if implied and not (implied == "files.read" and self._is_its_screenshot(value)):
                self.require(implied, f"{action.name} with {name}")
        for each in request.inner:
            self.authorise(each)

    def require(self, name: str, asked: str = "") -> None:
        """`asked` is what does the named action's work."""
        for profile in self.profiles:
            if not (name in _ALWAYS or profile.passes(name, ACTIONS[name].effect)):
                raise _refusal(profile, name, asked)

    def refuse_if_denied(self, name: str, asked: str) -> None:
        for profile in self.profiles:
            if profile.denies(name):
                raise _refusal(profile, name, asked)

    def sees(self, app_id: str) -> bool:
        return all(profile.sees(app_id) for profile in self.profiles)

    def require_app(self, app_id: str) -> None:
        if not self.sees(app_id):
            raise self.out_of_bounds(f"{quote(app_id)} is not one of them")

    def out_of_bounds(self, problem: str) -> PermissionDenied:
        apps = ", ".join(app for profile in self.profiles for app in profile.apps)
        return PermissionDenied(
            f"The profile {self.name} is confined to these apps: {apps}; and {problem}.",
            profile=self.name,
        )

    def covers(self, other: "Rights") -> bool:
        """Whether we are sure to have every right that the other has."""
        return all(profile in other.profiles for profile in self.profiles)

    def hears(self, event: str) -> bool:
        source = _TOLD_BY.get(event.partition(".")[0])
        return all(
            not profile.denies(event)
            and (
                profile.passes(source, "read") or profile.passes(event, "")
                if source
                else profile.passes(event, "read") or event.startswith(("job.", "control."))
            )
            for profile in self.profiles
        )

    def admits(self, data: Mapping[str, Any]) -> bool:
        """Whether an event with this data is about nothing that is out of sight."""
        return "window" not in data or self.sees(data["window"]["app_id"])

    def authorise_port(self, port: type, action: Action) -> None:
        if port is Capture or action.effect != "read":
            self.refuse_if_denied(WORK_OF_PORT[port], action.name)

    def _authorise_action(self, action: Action) -> None:
        if (name := action.acts_as or action.name) in ACTIONS:
            self.require(name, action.name)
        elif not self.hears(name):
            raise PermissionDenied(
                f"The profile {self.name} does not allow the event {name}.", profile=self.name
            )
        for port in WORK_OF_PORT.keys() & action.needs:
            self.authorise_port(port, action)

    def _is_its_screenshot(self, path: str) -> bool:
        """Reading back what it could capture itself is no reading of files."""
        return (
            not self.is_confined
            and self.passes(ACTIONS["screenshot"])
            and os.path.dirname(os.path.realpath(path))
            == os.path.realpath(locations.screenshot_folder())
        )


def _refusal(profile: Profile, name: str, asked: str) -> PermissionDenied:
    why = (
        "denies it" if profile.denies(name) else f"does not have the effect {ACTIONS[name].effect}"
    )
    what = f"{asked} counts as {name}, which" if asked not in ("", name) else name
    return PermissionDenied(
        f"{what} is refused: the profile {profile.name} {why}. "
        "The user can choose another profile, or change this one in the config.",
        profile=profile.name,
    )


class Caller(ConnectionService):
    """The client at the other end of a connection."""

    def __init__(self, profiles: Profiles) -> None:
        self.rights = Rights(profiles.find("default"))
        self.pid = 0
