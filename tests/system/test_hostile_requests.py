"""Seeded property tests on a live desktop: whatever a client sends, it gets one proper reply."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import deskbrid.actions  # noqa: F401
from deskbrid.protocol.action import ACTIONS
from deskbrid.protocol.errors import BY_CODE
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon, Wire
from tests.rigs.x11 import X11Desktop

SEEDED = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
# The others reach beyond the test's own desktop, so they are only validated.
CONFINED = (
    "windows",
    "workspaces",
    "layout_profiles",
    "monitor",
    "input",
    "clipboard",
    "screenshot",
    "color",
    "actions",
)
UNSAFE_PARAMETERS = {"app_id", "output"}

texts = st.text(st.characters(), max_size=12) | st.text(
    st.characters(categories=["Cs"]), max_size=2
)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | texts
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
words = st.sampled_from(
    [
        "focused",
        "Editor",
        "primary",
        "0",
        "..",
        "/",
        "%2F",
        "ctrl",
        "+",
        "a+",
        "U110000",
        "0x7fffffff",
        "İ",
        "ß",
        "x" * 300,
        "text/plain",
        "a/b",
    ]
)
small = st.integers(-40000, 40000) | st.integers(-2, 900)
PLAUSIBLE = {
    "boolean": st.booleans(),
    "integer": small,
    "number": small | st.floats(0, 9),
    "rect": st.fixed_dictionaries(dict.fromkeys(("x", "y", "width", "height"), small)),
    "names": st.lists(words | texts, max_size=3),
    "keys": st.lists(words | texts, max_size=3),
}


def plausible(param):
    if param.name.endswith("_ms"):
        return st.integers(-1, 3)
    if param.choices:
        return st.sampled_from(param.choices)
    return PLAUSIBLE.get(param.kind, words | texts)


@st.composite
def requests(draw, action):
    request = {"type": action.name}
    for name, param in action.params.items():
        verbs = param.required_for or param.only_for
        fits = not verbs or request.get("action") in verbs
        if (
            param.required
            or (param.required_for and fits)
            or draw(st.integers(0, 9)) < (4 if fits else 1)
        ):
            request[name] = draw(values if draw(st.integers(0, 9)) == 9 else plausible(param))
    is_confined = action.name.startswith(CONFINED) and (
        action.name.startswith("monitor") or not UNSAFE_PARAMETERS & request.keys()
    )
    return {**request, "timeout_ms": 60} if is_confined else {**request, "dry_run": True}


@pytest.fixture(scope="module")
def wire():
    with X11Desktop(size="640x480") as desktop, Daemon(desktop) as daemon:
        Apps(desktop, daemon.client()).gtk(ask_before_closing=True)
        with Wire(daemon.socket_path) as connected:
            yield connected


def check(wire, line):
    wire.send(line + b'\n{"type":"ping","id":"end"}\n')
    replies = [wire.read()]
    while replies[-1].get("id") != "end":
        replies.append(wire.read())
    for reply in replies:
        code = reply.get("error", {}).get("code", "not_found")
        assert code in BY_CODE.keys() - {"internal_error"}, reply
    return len(replies) - 1


@settings(SEEDED, max_examples=400)
@given(st.binary().map(lambda line: line.replace(b"\n", b"")))
def test_any_bytes(wire, line):
    assert check(wire, line) == bool(line.removeprefix(b"\xef\xbb\xbf").strip())


@settings(SEEDED, max_examples=400)
@given(
    values
    | st.dictionaries(
        st.sampled_from(["type", "id", "timeout_ms", "dry_run"]), values | st.just("ping")
    )
)
def test_any_json(wire, value):
    assert check(wire, json.dumps(value).encode()) == 1


@settings(SEEDED, max_examples=300)
@given(st.integers(0, 70), st.integers(0, 3), st.binary(max_size=3))
def test_any_damage_to_a_request(wire, position, length, noise):
    line = b'{"type":"actions.describe","name":"ping","id":1.5e3,"timeout_ms":100}'
    assert check(wire, line[:position] + noise.replace(b"\n", b"") + line[position + length :]) == 1


@pytest.mark.parametrize("name", sorted(ACTIONS))
def test_any_parameters(wire, name):
    @settings(SEEDED, max_examples=200 if name.startswith("input") else 25)
    @given(requests(ACTIONS[name]))
    def run(request):
        assert check(wire, json.dumps(request).encode()) == 1

    run()
