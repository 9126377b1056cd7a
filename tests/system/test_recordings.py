"""The replies in deskbrid-actions(7) are those that the daemon gives."""

import pytest

from deskbrid.protocol.action import ACTIONS
from tests.recording.recorder import differences, play, recorded
from tests.recording.scenes import SCENES

NEEDS_A_ROOT = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.mark.parametrize(
    "scene", [pytest.param(name, marks=NEEDS_A_ROOT * (name == "systemd")) for name in SCENES]
)
def test_each_reply_still_has_its_recorded_shape(scene):
    old = {name: each for name, each in recorded().items() if each["scene"] == scene}
    new = play(SCENES[scene])
    assert old.keys() == new.keys(), f"Run: make record ONLY={scene}"
    changes = [
        change
        for name in old
        for part in ("request", "data")
        for change in differences(old[name][part], new[name][part], f"{name} {part}")
    ]
    assert changes == [], f"Run: make record ONLY={scene}"


def test_every_action_has_a_recording():
    assert recorded().keys() == ACTIONS.keys(), "See docs/architecture.md, Adding an action"


def test_a_change_of_shape_is_seen():
    old = {"windows": [{"id": "w1", "pid": None, "x": 1}]}
    assert differences(old, {"windows": [{"id": "w2", "pid": 7, "x": 1.5}]}) == []
    assert sorted(differences(old, {"windows": [{"id": 2, "pid": 7, "y": 1}]})) == [
        f"data.windows[0].{key}" for key in ("id", "x", "y")
    ]
