"""Sends each action's own example, and keeps the reply with nothing of this machine in it."""

import contextlib
import json

import deskbrid.actions  # noqa: F401 - fills ACTIONS
from deskbrid.protocol.action import ACTIONS
from tests.rigs.poll import SLOWNESS
from tests.rigs.sandbox import CHECKOUT

FILE = CHECKOUT / "man/replies.json"
_ITEMS, _KEYS, _CHARACTERS = 2, 30, 120
_STAND_INS = {"hostname": "laptop", "kernel": "6.1.0", "user": "user", "uid": 1000}


def recorded():
    return json.loads(FILE.read_text())


def play(scene):
    """The scene's exchanges, by action."""
    with Recorder(scene.__name__) as recorder:
        scene(recorder)
    return recorder.exchanges


class Recorder(contextlib.ExitStack):
    def __init__(self, scene):
        super().__init__()
        self.scene, self.exchanges = scene, {}

    def use(self, daemon, against):
        """`against` finishes the sentence "Recorded ..." in the manual."""
        self.against, self._wire = against, daemon.wire()
        self._wire.socket.settimeout(60 * SLOWNESS)
        sandbox = daemon.sandbox
        self._places = {sandbox.home: "/home/user", sandbox.runtime: "/run/user/1000"}
        self._places[sandbox.folder] = "/tmp"

    def __call__(self, action, /, **changes):
        """Record an action's example with these changes, and return the whole data."""
        request = {k: v for k, v in (ACTIONS[action].example | changes).items() if v is not None}
        reply = self._wire.ask(request)
        while reply["type"] == "event":
            reply = self._wire.read()
        assert reply["status"] == "ok", (request, reply)
        self.exchanges[action] = {
            "scene": self.scene,
            "against": self.against,
            "request": self._tidy(request),
            "data": self._tidy(reply["data"]),
        }
        return reply["data"]

    def each(self, actions, /, **changes):
        for action in actions.split():
            self(action, **changes)

    def _tidy(self, value):
        if isinstance(value, list):
            is_long = len(json.dumps(value)) > _CHARACTERS
            return [self._tidy(item) for item in (value[:_ITEMS] if is_long else value)]
        if isinstance(value, dict):
            keys = list(value)[: _ITEMS if len(value) > _KEYS else None]
            return {
                key: _STAND_INS.get(key, self._tidy(value[key])) if value[key] is not None else None
                for key in keys
            }
        if isinstance(value, str):
            for place, usual in self._places.items():
                value = value.replace(str(place), usual)
            return value if len(value) <= _CHARACTERS else f"{value[:_CHARACTERS]}..."
        return value


def differences(old, new, path="data"):
    """Where two replies differ in their keys or types. A null fits any type."""
    if old is None or new is None:
        return []
    if isinstance(old, dict) and isinstance(new, dict):
        lacking = [f"{path}.{key}" for key in old.keys() ^ new.keys()]
        return lacking + [
            each
            for key in old.keys() & new.keys()
            for each in differences(old[key], new[key], f"{path}.{key}")
        ]
    if isinstance(old, list) and isinstance(new, list):
        return differences(old[0], new[0], f"{path}[0]") if old and new else []
    return [] if type(old) is type(new) or {type(old), type(new)} == {int, float} else [path]
