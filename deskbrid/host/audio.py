"""Speakers and microphones of PulseAudio or PipeWire, through pactl."""

import re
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
        default = self._pactl(f"get-default-{direction}").strip()
        # Not its JSON, which loses every name that is not ASCII in release 16.
        listing = self._pactl("list", f"{direction}s")
        _, *parts = re.split(r"^(?:Sink|Source) #([0-9]+)\n", listing, flags=re.MULTILINE)
        return [
            _device(int(number), text, default)
            for number, text in zip(parts[::2], parts[1::2], strict=True)
        ]

    def find(self, direction: Direction, wanted: str | None) -> AudioDevice:
        devices = self.devices(direction)
        if wanted is None:
            matches = [device for device in devices if device["is_default"]]
        else:
            matches = [d for d in devices if wanted in (d["name"], str(d["id"]))] or [
                d for d in devices if wanted.casefold() == d["description"].casefold()
            ]
        names = " or ".join(device["name"] for device in matches or devices)
        if len(matches) > 1:
            raise InvalidParams(f"Several {direction}s are called {quote(wanted)}. Say {names}.")
        if not matches:
            what = f"{direction} {quote(wanted)}" if wanted else f"default {direction}"
            raise NotFound(f"There is no {what}. " + (f"Try {names}." if names else "Plug one in."))
        return matches[0]

    def change(
        self, direction: Direction, wanted: str | None, command: str, *values: str
    ) -> AudioDevice:
        """Run a pactl command on a device, and return the device as it then is."""
        device = self.find(direction, wanted)
        self._pactl(command, device["name"], *values)
        return self.find(direction, device["name"])

    def make_default(self, direction: Direction, wanted: str) -> AudioDevice:
        name = self.change(direction, wanted, f"set-default-{direction}")["name"]

        def settled() -> AudioDevice | None:
            device = self.find(direction, name)
            return device if device["is_default"] else None

        # PipeWire's session manager decides a moment later, and passes over what is unplugged.
        if device := waiting.wait_until(settled, waiting.deadline()):
            return device
        raise timed_out(f"The sound server did not switch to {name}. Check that it is plugged in.")

    def _pactl(self, *words: str) -> str:
        self.check()
        try:
            return programs.run(
                ["pactl", "--", *words], {**self._variables.current(), "LC_ALL": "C"}
            )
        except BackendError as error:
            if "Connection failure" not in error.message:
                raise
        raise NotSupported(
            "No sound server answers. Start PipeWire or PulseAudio: apt install pipewire-pulse"
        )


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
