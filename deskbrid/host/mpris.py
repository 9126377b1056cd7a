"""Media players, through MPRIS."""

import contextlib
import math
from collections.abc import Callable
from time import monotonic
from typing import Any, Literal, TypedDict

from deskbrid import waiting
from deskbrid.host.bus.buses import SessionBus
from deskbrid.host.bus.errors import Peer, tolerating
from deskbrid.host.bus.remote import GONE, PROPERTIES, THE_BUS, Properties, Remote, plain
from deskbrid.protocol.errors import (
    BackendError,
    DeskbridError,
    InvalidParams,
    NotFound,
    NotSupported,
    timed_out,
)
from deskbrid.protocol.phrases import quote
from deskbrid.services import Service

Control = Literal[
    "play", "pause", "play_pause", "stop", "next", "previous", "seek", "set_position", "set_volume"
]

_NAME, _PATH = "org.mpris.MediaPlayer2", "/org/mpris/MediaPlayer2"
_NO_TRACK = f"{_PATH}/TrackList/NoTrack"
# It mirrors the last player that was used.
_PROXY = f"{_NAME}.playerctld"
_STATUSES = ("playing", "paused", "stopped", "unresponsive")
_ABILITIES = {
    "play": "CanPlay",
    "pause": "CanPause",
    "next": "CanGoNext",
    "previous": "CanGoPrevious",
    "seek": "CanSeek",
    "set_position": "CanSeek",
}
_TARGET_STATUSES = {"play": "playing", "pause": "paused", "stop": "stopped"}
_LIST_SECONDS = 1
_SEEK_SLACK_SECONDS, _LOADING_SECONDS, _EXACT_SECONDS = 0.25, 0.7, 0.25


class Player(TypedDict):
    """status is playing, paused, stopped or unresponsive. Times are seconds; volume is percent."""

    player: str
    status: str
    position: float | None
    length: float | None
    volume: int | None
    artists: list[str]
    album: str | None
    url: str | None
    title: str | None


class Players(Service):
    mechanism = "MPRIS"

    def __init__(self, bus: SessionBus) -> None:
        self._bus = bus

    def check(self) -> None:
        self._bus.require(THE_BUS)

    def everyone(self) -> list[Player]:
        """Those that play come first."""
        return [_player(*found) for found in _survey(self._remotes())]

    def get(self, name: str | None) -> Player:
        return _player(*self._find(name))

    def control(self, name: str | None, action: Control, amount: float) -> Player:
        remote, properties = self._find(name)
        before = _player(remote, properties)
        if action == "play_pause":
            action = "pause" if before["status"] == "playing" else "play"
        if action == "pause" and before["status"] != "playing":
            return before
        if not (
            properties.get("CanControl", True) and properties.get(_ABILITIES.get(action, ""), 1)
        ):
            raise NotSupported(
                f"{before['player']} does not offer {action} now. Open something in it first."
            )
        has_happened = _ask(remote, properties, action, amount)

        def changed() -> Player | None:
            with tolerating(*GONE, "NoReply", "ServiceUnknown"):
                now = _player(remote, latest := remote.get_all())
                is_stopped = now["status"] == "stopped" != before["status"]
                has_moved_on = is_stopped or _track(latest) != _track(properties)
                return now if has_happened(now, has_moved_on) else None
            if action in ("play", "pause", "set_volume"):
                raise BackendError(f"{before['player']} quit instead of {action}. Start it again.")
            # Some players quit once they have nothing left to play.
            return {**before, "status": "stopped", "position": None}

        if after := changed():
            return after
        with contextlib.ExitStack() as listening:
            # A well-known name would be followed for good, and each run of a player may have one.
            with tolerating("NameHasNoOwner"):
                (owner,) = remote.connection.bus.call("GetNameOwner", "s", remote.peer.name)
                source = Remote(
                    remote.connection, remote.peer._replace(name=owner), _PATH, PROPERTIES
                )
                listening.enter_context(
                    source.listen("PropertiesChanged", lambda _: waiting.wake())
                )
            if after := remote.connection.wait_until(changed, waiting.PATIENCE):
                return after
        raise timed_out(f"{before['player']} accepted {action}, but nothing changed.")

    def _remotes(self) -> dict[str, Remote]:
        connection = self._bus.connection()
        names = {
            name.removeprefix(f"{_NAME}."): name
            for name in sorted(connection.bus.call("ListNames")[0])
            if name.startswith(f"{_NAME}.") and name != _PROXY
        }
        return {
            short: Remote(connection, Peer(name, short), _PATH, f"{_NAME}.Player")
            for short, name in names.items()
        }

    def _find(self, name: str | None) -> tuple[Remote, Properties]:
        remotes = self._remotes()
        if not remotes:
            raise NotFound("No media player is running. Start one that speaks MPRIS.")
        wanted = (name or "").removeprefix(f"{_NAME}.").casefold()
        matches = {short: r for short, r in remotes.items() if short.casefold() == wanted} or {
            short: remote
            for short, remote in remotes.items()
            if not name or short.casefold().startswith(f"{wanted}.")
        }
        if not matches:
            raise NotFound(f"There is no player {quote(name)}. Try {' or '.join(remotes)}.")
        remote, properties = _survey(matches)[0]
        return remote, properties or remote.get_all()


def _survey(remotes: dict[str, Remote]) -> list[tuple[Remote, Properties]]:
    """A player that hangs gets no properties, and does not hide the others."""
    calls = [(remote, remote.begin_get_all()) for remote in remotes.values()]
    until, found = waiting.briefly(_LIST_SECONDS), []
    for remote, call in calls:
        properties = {}
        with contextlib.suppress(DeskbridError):
            properties = plain(call.result(until)[0])
        found.append((remote, properties))
    return sorted(found, key=lambda each: _STATUSES.index(_status(each[1])))


def _ask(
    remote: Remote, properties: Properties, action: Control, amount: float
) -> Callable[[Player, bool], bool]:
    """Make the request, and return the test of its effect.

    That takes the player as it is then, and whether it has left the track.
    """
    before = _player(remote, properties)
    position, length = before["position"] or 0, before["length"] or math.inf
    if action == "set_volume":
        remote.set("Volume", "d", amount / 100)
        exact_until = waiting.briefly(_EXACT_SECONDS)
        # Some players have steps of their own, but the old volume may be just as near.
        return lambda now, _: (
            now["volume"] is not None
            and (abs(now["volume"] - amount) <= (0 if monotonic() < exact_until else 1))
        )
    if action in ("seek", "set_position"):
        target = max(0, position + amount) if action == "seek" else amount
        if action == "set_position" and target > length:
            raise InvalidParams(f"position is past the end of the track, at {length} seconds.")
        kind, track = _metadata(properties).get("mpris:trackid", ("", ""))
        speed = (_number(properties.get("Rate"), 1) or 1) if before["status"] == "playing" else 0
        began = monotonic()
        if action == "seek":
            # Not up to the target: some players always give their position as 0.
            remote.call("Seek", "x", round(amount * 1e6))
        elif kind == "o" and track != _NO_TRACK:
            remote.call("SetPosition", "ox", track, round(target * 1e6))
        else:
            remote.call("Seek", "x", round((target - position) * 1e6))

        def has_arrived(now: Player) -> bool:
            # Playing on would reach a target that lies a little ahead.
            played = (monotonic() - began) * speed if target > position else 0
            return _is_nearer((now["position"] or 0) - played, target, position)

        return lambda now, has_moved_on: has_moved_on or has_arrived(now)
    remote.call(action.title())
    if action in _TARGET_STATUSES:
        return lambda now, _: now["status"] == _TARGET_STATUSES[action]
    loaded_by = monotonic() + _LOADING_SECONDS

    def has_skipped(now: Player, has_moved_on: bool) -> bool:
        if now["title"] not in (None, before["title"]):
            return True
        # A player may go back to the start of the same track, but looks so while it loads another.
        return monotonic() > loaded_by and (has_moved_on or (now["position"] or 0) < position)

    return has_skipped


def _is_nearer(position: float, target: float, origin: float) -> bool:
    """Players seek to a key frame, not to the very microsecond."""
    return abs(position - target) <= max(abs(origin - target) / 2, _SEEK_SLACK_SECONDS)


def _metadata(properties: Properties) -> Properties:
    metadata = properties.get("Metadata")
    is_sound = isinstance(metadata, dict) and all(isinstance(v, tuple) for v in metadata.values())
    return properties["Metadata"] if is_sound else {}


def _track(properties: Properties) -> list[object]:
    """Only the id tells a track from its repeat, but some players give every track the same."""
    keys = "mpris:trackid", "xesam:url", "xesam:title", "mpris:length"
    return list(map(_metadata(properties).get, keys))


def _status(properties: Properties) -> str:
    status = str(properties.get("PlaybackStatus")).lower()
    return status if status in _STATUSES else "stopped" if properties else "unresponsive"


def _number(value: Any, scale: float) -> float | None:
    is_number = isinstance(value, int | float) and math.isfinite(value * scale)
    return round(value * scale, 3) if is_number else None


def _player(remote: Remote, properties: Properties) -> Player:
    """Players are loose about types, and leave out what they like."""
    metadata = plain(_metadata(properties))
    texts = {key: value for key, value in metadata.items() if value and isinstance(value, str)}
    artists, volume = metadata.get("xesam:artist"), _number(properties.get("Volume"), 100)
    return {
        "player": remote.peer.title,
        "status": _status(properties),
        "position": _number(properties.get("Position"), 1e-6),
        "length": _number(metadata.get("mpris:length"), 1e-6) or None,
        "volume": None if volume is None else round(volume),
        "artists": [
            artist
            for artist in (artists if isinstance(artists, list) else [artists])
            if artist and isinstance(artist, str)
        ],
        "album": texts.get("xesam:album"),
        "url": texts.get("xesam:url"),
        "title": texts.get("xesam:title"),
    }
