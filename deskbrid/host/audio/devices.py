"""Listing and changing sinks and sources."""

import os
import threading
from collections.abc import Callable, Mapping
from time import monotonic, sleep
from typing import Any, Literal, NamedTuple, TypedDict

from deskbrid import waiting
from deskbrid.host.audio import locating
from deskbrid.host.audio.connection import Connection, Value, stalled
from deskbrid.host.session import SessionVariables
from deskbrid.protocol.errors import InvalidParams, NotFound, timed_out
from deskbrid.protocol.phrases import quote
from deskbrid.services import Service

Direction = Literal["sink", "source"]

# The protocol's commands.
_SERVER_INFO = 20
_LIST = {"sink": 22, "source": 24}
_SET_VOLUME = {"sink": 36, "source": 38}
_SET_MUTE = {"sink": 39, "source": 40}
_SET_DEFAULT = {"sink": 44, "source": 45}

_DEFAULT_IN_SERVER_INFO = {"sink": 5, "source": 6}
_VALUES_PER_DEVICE = 13
_FULL_VOLUME, _NO_INDEX = 0x10000, 0xFFFFFFFF
_EXACT_SECONDS, _FIRST_DELAY_SECONDS, _LONGEST_DELAY_SECONDS = 0.25, 0.001, 0.05


class AudioDevice(TypedDict):
    """volume is the loudest channel's, in percent. A monitor is a source that copies a sink."""

    id: int
    name: str
    volume: int
    is_muted: bool
    is_default: bool
    is_monitor: bool
    description: str


class _Found(NamedTuple):
    device: AudioDevice
    #: Each channel's, in percent.
    volumes: list[int]


class Audio(Service):
    mechanism = "PulseAudio's protocol"

    def __init__(self, variables: SessionVariables) -> None:
        self._variables = variables
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._dialled_with: Mapping[str, str] = {}

    def check(self) -> None:
        locating.addresses({**os.environ, **self._variables.current()})

    def devices(self, direction: Direction) -> list[AudioDevice]:
        return [found.device for found in self._all(direction)]

    def set_volume(self, direction: Direction, wanted: str | None, volume: int) -> AudioDevice:
        device, channels = self._find(direction, wanted)
        levels = [volume * _FULL_VOLUME // 100] * len(channels)
        self._ask(_SET_VOLUME[direction], device["id"], None, levels)
        exact_until = waiting.briefly(_EXACT_SECONDS)

        def is_set(now: _Found) -> bool:
            # Some hardware has steps of its own, but the old volume may be just as near.
            slack = 0 if monotonic() < exact_until else 1
            return all(abs(each - volume) <= slack for each in now.volumes)

        return self._once(direction, device, is_set, "Another program may control it.")

    def mute(self, direction: Direction, wanted: str | None, muted: bool) -> AudioDevice:
        device = self._find(direction, wanted).device
        self._ask(_SET_MUTE[direction], device["id"], None, muted)
        remedy = "Another program may control it."
        return self._once(direction, device, lambda now: now.device["is_muted"] == muted, remedy)

    def make_default(self, direction: Direction, wanted: str) -> AudioDevice:
        device = self._find(direction, wanted).device
        self._ask(_SET_DEFAULT[direction], device["name"])
        # PipeWire's session manager decides a moment later, and passes over what is unplugged.
        remedy = "Is it plugged in?"
        return self._once(direction, device, lambda now: now.device["is_default"], remedy)

    def _once(
        self,
        direction: Direction,
        device: AudioDevice,
        has_happened: Callable[[_Found], bool],
        remedy: str,
    ) -> AudioDevice:
        def look() -> AudioDevice | None:
            same = (now for now in self._all(direction) if now.device["id"] == device["id"])
            return next((now.device for now in same if has_happened(now)), None)

        # No event wakes us, and PipeWire takes only a few milliseconds.
        until, delay = waiting.deadline(), _FIRST_DELAY_SECONDS
        while not (changed := look()):
            if not (left := waiting.remaining(until)):
                name = device["name"]
                raise timed_out(f"The sound server agreed, but {name} did not change. {remedy}")
            sleep(min(delay, left))
            delay = min(1.5 * delay, _LONGEST_DELAY_SECONDS)
        return changed

    def _find(self, direction: Direction, wanted: str | None) -> _Found:
        known = self._all(direction)
        if wanted is None:
            matches = [each for each in known if each.device["is_default"]]
        else:
            matches = (
                [each for each in known if wanted == each.device["name"]]
                or [each for each in known if wanted == str(each.device["id"])]
                or [e for e in known if wanted.casefold() == e.device["description"].casefold()]
            )
        if len(matches) == 1:
            return matches[0]
        names = " or ".join(each.device["name"] for each in matches or known)
        if matches:
            raise InvalidParams(f"Several {direction}s are called {quote(wanted)}. Say {names}.")
        what = f"default {direction}" if wanted is None else f"{direction} {quote(wanted)}"
        raise NotFound(f"There is no {what}. " + (f"Try {names}." if names else "Plug one in."))

    def _all(self, direction: Direction) -> list[_Found]:
        default = self._ask(_SERVER_INFO)[_DEFAULT_IN_SERVER_INFO[direction]]
        values = self._ask(_LIST[direction])
        return [
            _found(direction, values[start : start + _VALUES_PER_DEVICE], default)
            for start in range(0, len(values), _VALUES_PER_DEVICE)
        ]

    def _ask(self, command: int, *arguments: Value) -> list[Any]:
        variables = self._variables.current()
        with waiting.holding(self._lock, waiting.deadline(), stalled):
            held = self._connection
            if not (held and held.is_open() and variables == self._dialled_with):
                if held:
                    held.close()
                held = self._connection = Connection({**os.environ, **variables})
                self._dialled_with = variables
            return held.ask(command, *arguments)


def _found(direction: Direction, values: list[Any], default: str | None) -> _Found:
    index, name, description, _format, _map, _module, levels, is_muted, partner, *_ = values
    volumes = [(100 * level + _FULL_VOLUME // 2) // _FULL_VOLUME for level in levels]
    device: AudioDevice = {
        "id": index,
        "name": name,
        "volume": max(volumes, default=0),
        "is_muted": is_muted,
        "is_default": name == default,
        # A sink's partner is its monitor, and a monitor's is its sink.
        "is_monitor": direction == "source" and partner != _NO_INDEX,
        "description": description or name,
    }
    return _Found(device, volumes)
