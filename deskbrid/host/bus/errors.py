"""D-Bus errors as the protocol's six. `details.bus_error` keeps the original name."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from deskbrid.protocol.errors import (
    BackendError,
    DeskbridError,
    InvalidParams,
    NotFound,
    NotSupported,
    PermissionDenied,
    timed_out,
)


class Peer(NamedTuple):
    """A program on a bus."""

    name: str
    #: What a message calls it, at the start of a sentence.
    title: str
    #: What to do when it is missing.
    remedy: str = "Start it, then try again."
    #: Whether it is polkit that decides who may call it.
    asks_polkit: bool = False

    def missing(self, **details: object) -> NotSupported:
        return NotSupported(f"{self.title} is not running. {self.remedy}", **details)


# Services put these after prefixes of their own.
_BY_LAST_WORD: dict[str, type[DeskbridError]] = {
    word: kind
    for kind, words in (
        (
            PermissionDenied,
            "AccessDenied InteractiveAuthorizationRequired NotAuthorized NotPermitted "
            "PermissionDenied",
        ),
        (NotFound, "DoesNotExist FileNotFound NoSuchSession NoSuchUnit NoSuchUser UnknownObject"),
        (InvalidParams, "InvalidArgs InvalidArguments InvalidProperty"),
        (
            NotSupported,
            "NotSupported SleepVerbNotSupported UnknownInterface UnknownMethod UnknownProperty",
        ),
    )
    for word in words.split()
}
_ABSENT = tuple(
    f"org.freedesktop.DBus.Error.{word}" for word in ("ServiceUnknown", "NameHasNoOwner", "Spawn.")
)
ASK_AN_ADMINISTRATOR = "Deskbrid never asks for a password: have a polkit rule allow this user."


def translate(peer: Peer, method: str, name: str, text: str) -> DeskbridError:
    word = name.rpartition(".")[2]
    # When the bus has systemd start a service, systemd's complaint is the reply.
    is_failed_start = name.startswith("org.freedesktop.systemd1.") and peer.name not in name
    if name.startswith(_ABSENT) or (is_failed_start and f"dbus-{peer.name}." in text):
        return peer.missing(bus_error=name)
    message = f"{peer.title} refused {method}: {text.strip().rstrip('.') or word}."
    if word in ("Timeout", "TimedOut"):
        return timed_out(message, bus_error=name)
    kind = _BY_LAST_WORD.get(word, BackendError)
    if kind is PermissionDenied and peer.asks_polkit:
        message = f"{message} {ASK_AN_ADMINISTRATOR}"
    return kind(message, bus_error=name)


def last_word(error: DeskbridError) -> str:
    """The end of the D-Bus error's name; empty for an error that did not come over a bus."""
    return str(error.details.get("bus_error", "")).rpartition(".")[2]


@contextlib.contextmanager
def tolerating(*words: str) -> Iterator[None]:
    try:
        yield
    except DeskbridError as error:
        if last_word(error) not in words:
            raise
