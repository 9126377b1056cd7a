"""Power and sessions."""

import os
from typing import Literal, TypedDict

from deskbrid.host.bus.buses import SystemService
from deskbrid.host.bus.errors import Peer, last_word, tolerating
from deskbrid.host.bus.remote import Remote
from deskbrid.protocol.errors import DeskbridError, NotSupported, PermissionDenied, timed_out
from deskbrid.protocol.phrases import quote

PowerAction = Literal["suspend", "hibernate", "reboot", "shutdown", "lock", "logout"]

_NAME = "org.freedesktop.login1"
# Each with the inhibitor that forbids it. Their variants with flags need systemd 248.
_METHODS = {
    "suspend": ("Suspend", "sleep"),
    "hibernate": ("Hibernate", "sleep"),
    "reboot": ("Reboot", "shutdown"),
    "shutdown": ("PowerOff", "shutdown"),
}
_PATIENCE = 10
_LOCK_PATIENCE = 5


class LoginSession(TypedDict):
    id: str
    user: str
    uid: int
    seat: str | None
    type: str
    tty: str | None
    is_active: bool
    is_remote: bool
    is_locked: bool


class Logind(SystemService):
    mechanism = "logind"
    peer = Peer(
        _NAME, "logind", "Boot the machine with systemd, or: apt install elogind", asks_polkit=True
    )
    root = "/org/freedesktop/login1", f"{_NAME}.Manager"

    def sessions(self) -> list[LoginSession]:
        manager = self.manager()
        paths = [row[-1] for row in manager.call("ListSessions")[0]]
        return [
            {
                "id": session["Id"],
                "user": session["Name"],
                "uid": session["User"][0],
                "seat": session["Seat"][0] or None,
                "type": session["Type"],
                "tty": session["TTY"] or None,
                "is_active": session["Active"],
                "is_remote": session["Remote"],
                "is_locked": session["LockedHint"],
            }
            for session in manager.get_all_of(paths, f"{_NAME}.Session").values()
        ]

    def main_session(self) -> Remote:
        """The user's graphical session if there is one. The daemon itself is often in none."""
        manager, path = self.manager(), "/"
        with tolerating("NoSuchUser"):
            (user,) = manager.call("GetUser", "u", os.getuid())
            _, path = manager.at(user, f"{_NAME}.User").get("Display")
        if path == "/":
            raise NotSupported("logind knows no session of this user. Log in on a screen first.")
        return manager.at(path, f"{_NAME}.Session")

    def perform(self, action: PowerAction) -> None:
        if action == "lock":
            _lock(self.main_session())
        elif action == "logout":
            self.main_session().call("Terminate", patience=_PATIENCE)
        else:
            _power(self.manager(), action)


def _power(manager: Remote, action: PowerAction) -> None:
    method, inhibitor = _METHODS[action]
    remedy = "See system.inhibitors."
    # Before release 257, logind overlooks the caller's own inhibitors, and root overrides all.
    for what, who, why, mode, *_ in manager.call("ListInhibitors")[0]:
        if mode == "block" and inhibitor in what.split(":"):
            raise PermissionDenied(f"{quote(who)} forbids {action}: {quote(why)}. {remedy}")
    try:
        manager.call(method, "b", False, patience=_PATIENCE)
    except DeskbridError as error:
        if "inhibit" not in f"{last_word(error)} {error.message}".lower():
            raise
        raise PermissionDenied(
            f"An inhibitor forbids {action}. {remedy}", **error.details
        ) from None


def _lock(session: Remote) -> None:
    # logind only passes the wish on, and succeeds even if nobody listens.
    session.call("Lock")
    if not session.connection.wait_until(lambda: session.get("LockedHint"), _LOCK_PATIENCE):
        raise timed_out(
            "No screen locker told logind that it locked the session, so it may be open. "
            "Run one that listens to logind, such as xss-lock."
        )
