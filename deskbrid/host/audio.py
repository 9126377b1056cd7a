"""Speakers and microphones of PulseAudio or PipeWire, through pactl."""

import re
from collections.abc import Callable
from typing import Literal, TypedDict

from deskbrid import waiting
from deskbrid.host import programs
from deskbrid.host.session import SessionVariables
from deskbrid.protocol.errors import BackendError, InvalidParams, NotFound, NotSupported, timed_out
from deskbrid.protocol.phrases import quote
from deskbrid.services import Service

Direction = Literal["sink", "source"]


class AudioDevice(TypedDict):
    """volume is the loudest channel's, in percent. A monitor is a source that copies a sink."""

    id: int
    name: str
    volume: int
    is_muted: bool
    is_default: bool
    is_monitor: bool
    description: str


class Audio(Service):
    mechanism = "pactl"

    def __init__(self, variables: SessionVariables) -> None:
        self._variables = variables

    def check(self) -> None:
        programs.require("pactl", "pulseaudio-utils")

    def devices(self, direction: Direction) -> list[AudioDevice]:
        return _devices(self._pactl("list", f"{direction}s"), self._default(direction))

    def set_volume(self, direction: Direction, wanted: str | None, volume: int) -> AudioDevice:
        # Some hardware has steps of its own.
        return self._change(
            direction, wanted, "volume", f"{volume}%", lambda now: abs(now["volume"] - volume) <= 1
        )

    def mute(self, direction: Direction, wanted: str | None, muted: bool) -> AudioDevice:
        return self._change(
            direction, wanted, "mute", str(int(muted)), lambda now: now["is_muted"] == muted
        )

    def _change(
        self,
        direction: Direction,
        wanted: str | None,
        setting: str,
        value: str,
        has_happened: Callable[[AudioDevice], bool],
    ) -> AudioDevice:
        # Starting pactl is most of the cost, so nothing is asked twice.
        name = default = self._default(direction)

        def find(key: str) -> AudioDevice:
            return _find(_devices(self._pactl("list", f"{direction}s"), default), direction, key)

        if wanted is not None:
            name = find(wanted)["name"]
        self._pactl(f"set-{direction}-{setting}", name, value)
        if device := waiting.wait_until(
            lambda: now if has_happened(now := find(name)) else None, waiting.deadline()
        ):
            return device
        raise timed_out(f"The {setting} of {name} did not change. Another program may control it.")

    def make_default(self, direction: Direction, wanted: str) -> AudioDevice:
        device = _find(self.devices(direction), direction, wanted)
        name = device["name"]
        self._pactl(f"set-default-{direction}", name)
        # PipeWire's session manager decides a moment later, and passes over what is unplugged.
        if not waiting.wait_until(lambda: self._default(direction) == name, waiting.deadline()):
            raise timed_out(f"The sound server did not switch to {name}. Is it plugged in?")
        return {**device, "is_default": True}

    def _default(self, direction: Direction) -> str:
        return self._pactl(f"get-default-{direction}").strip()

    def _pactl(self, *words: str) -> str:
        self.check()
        try:
            return programs.run(
                ["pactl", "--", *words], {**self._variables.current(), "LC_ALL": "C"}
            )
        except BackendError as error:
            if "No such entity" in error.message:
                raise NotFound("There is no such audio device now. Plug one in.") from None
            if "Connection failure" not in error.message:
                raise
        raise NotSupported(
            "No sound server answers. Start PipeWire or PulseAudio: apt install pipewire-pulse"
        )


def _find(devices: list[AudioDevice], direction: Direction, wanted: str) -> AudioDevice:
    matches = (
        [d for d in devices if wanted == d["name"]]
        or [d for d in devices if wanted == str(d["id"])]
        or [d for d in devices if wanted.casefold() == d["description"].casefold()]
    )
    names = " or ".join(device["name"] for device in matches or devices)
    if len(matches) > 1:
        raise InvalidParams(f"Several {direction}s are called {quote(wanted)}. Say {names}.")
    if not matches:
        remedy = f"Try {names}." if names else "Plug one in."
        raise NotFound(f"There is no {direction} {quote(wanted)}. {remedy}")
    return matches[0]


def _devices(listing: str, default: str) -> list[AudioDevice]:
    """From pactl's text. Its JSON loses every name that is not ASCII in release 16."""
    _, *parts = re.split(r"^(?:Sink|Source) #([0-9]+)\n", listing, flags=re.MULTILINE)
    return [
        _device(int(number), text, default)
        for number, text in zip(parts[::2], parts[1::2], strict=True)
    ]


def _device(number: int, text: str, default: str) -> AudioDevice:
    fields = dict(re.findall(r"^\t(\w[^:\n]*): (.*)$", text, re.MULTILINE))
    return {
        "id": number,
        "name": fields["Name"],
        "volume": max(map(int, re.findall(r"([0-9]+)%", fields["Volume"])), default=0),
        "is_muted": fields["Mute"] == "yes",
        "is_default": fields["Name"] == default,
        "is_monitor": fields.get("Monitor of Sink", "n/a") != "n/a",
        "description": fields["Description"],
    }
