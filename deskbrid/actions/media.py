"""Media players, speakers and microphones."""

from typing import Annotated, TypedDict

from deskbrid.host.audio.devices import Audio, AudioDevice, Direction
from deskbrid.host.bus.buses import JEEPNEY
from deskbrid.host.mpris import Control, Player, Players
from deskbrid.protocol.action import action
from deskbrid.protocol.parameters import Param

_PLAYER = "A name from mpris.list, such as mpv; by default the first there"
_DEVICE = "A device's name, id or description"
_LONGEST_TRACK = 10**7

Device = Annotated[str | None, Param(f"{_DEVICE}; by default the default one")]
Kind = Annotated[Direction, Param("A sink plays sound; a source records it")]


class PlayerList(TypedDict):
    players: list[Player]


class Sinks(TypedDict):
    sinks: list[AudioDevice]


class Sources(TypedDict):
    sources: list[AudioDevice]


@action("mpris.list", effect="read", modules=JEEPNEY)
def list_players(players: Players, /) -> PlayerList:
    """List the media players: first those that play, then those that are paused."""
    return {"players": players.everyone()}


@action("mpris.get", effect="read", modules=JEEPNEY)
def get(
    players: Players, /, *, player: Annotated[str | None, Param(_PLAYER, positional=True)] = None
) -> Player:
    """Say what a player is playing."""
    return players.get(player)


@action("mpris.control", effect="change", example={"action": "play_pause"}, modules=JEEPNEY)
def control(
    players: Players,
    /,
    *,
    action: Annotated[Control, Param("What to do")],
    offset: Annotated[
        float,
        Param(
            "Seconds forward, or back if negative",
            range=(-_LONGEST_TRACK, _LONGEST_TRACK),
            required_for=("seek",),
        ),
    ] = 0,
    position: Annotated[
        float,
        Param("Seconds from the start", range=(0, _LONGEST_TRACK), required_for=("set_position",)),
    ] = 0,
    volume: Annotated[
        int, Param("The player's volume in percent", range=(0, 100), required_for=("set_volume",))
    ] = 0,
    player: Annotated[str | None, Param(_PLAYER)] = None,
) -> Player:
    """Control a player, and return its state once that has changed."""
    return players.control(player, action, offset or position or volume)


@action("audio.list_sinks", effect="read")
def list_sinks(audio: Audio, /) -> Sinks:
    """List the speakers and other outputs."""
    return {"sinks": audio.devices("sink")}


@action("audio.list_sources", effect="read")
def list_sources(audio: Audio, /) -> Sources:
    """List the microphones and other inputs."""
    return {"sources": audio.devices("source")}


@action("audio.set_volume", effect="change", example={"volume": 40})
def set_volume(
    audio: Audio,
    /,
    *,
    volume: Annotated[int, Param("In percent; above 100 distorts", range=(0, 150))],
    device: Device = None,
    kind: Kind = "sink",
) -> AudioDevice:
    """Set the volume of every channel of a device. A muted one stays muted."""
    return audio.set_volume(kind, device, volume)


@action("audio.mute", effect="change")
def mute(
    audio: Audio,
    /,
    *,
    muted: Annotated[bool, Param("false brings the sound back", positional=True)] = True,
    device: Device = None,
    kind: Kind = "sink",
) -> AudioDevice:
    """Mute or unmute a device."""
    return audio.mute(kind, device, muted)


@action("audio.set_default", effect="change", example={"device": "Headphones"})
def set_default(
    audio: Audio, /, *, device: Annotated[str, Param(_DEVICE)], kind: Kind = "sink"
) -> AudioDevice:
    """Choose the device that apps use unless they ask for another."""
    return audio.make_default(kind, device)
