"""Seeded fuzzing of the parsers that we wrote: any input gives a result, or one of our errors."""

import contextlib
import json
import socket
import struct
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from deskbrid import BackendError, InvalidParams
from deskbrid.backends import i3ipc
from deskbrid.backends.hyprland import ipc as hyprland
from deskbrid.backends.wayland import wire
from deskbrid.backends.wayland.connection import Connection
from deskbrid.keyboard import keysyms
from deskbrid.protocol.parameters import KINDS

SEEDED = settings(
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    max_examples=100,
)
texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=9)
documents = st.dictionaries(texts, texts | st.lists(st.integers(), max_size=2), max_size=2)
DEEP = b"[" * 100_000


@st.composite
def damaged(draw, whole):
    data = draw(whole)
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=4)) + data[start + draw(st.integers(0, 4)) :]


@contextlib.contextmanager
def peer_that_said(data):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        theirs.sendall(data)
        theirs.shutdown(socket.SHUT_WR)
        yield ours


signed = st.integers(-(2**31), 2**31 - 1)
ARGUMENTS = {
    "i": signed,
    "u": st.integers(0, 2**32 - 1),
    "f": signed.map(lambda number: number / 256),
    "s": texts,
    "a": st.binary(max_size=9),
}


@SEEDED
@given(st.data(), st.text(list(ARGUMENTS), max_size=6))
def test_wayland_messages_survive_being_cut_anywhere(data, signature):
    values = [data.draw(ARGUMENTS[kind]) for kind in signature]
    sent = wire.encode(7, 3, signature, values) * 2
    cut = data.draw(st.integers(0, len(sent)))
    messages = wire.split(stream := bytearray(sent[:cut]))
    stream += sent[cut:]
    messages += wire.split(stream)
    assert [wire.decode(message, signature, int) for message in messages] == [values] * 2


REGISTRY, KEYBOARD = 2, 4
wayland_events = st.builds(
    wire.encode,
    st.integers(0, 5),
    st.integers(0, 3),
    st.just("usu"),
    st.tuples(st.integers(0, 5), texts, st.integers(0, 5)),
)


def hear_from_a_compositor(data):
    with peer_that_said(data) as connected:
        wayland = Connection(connected, "test")
        wayland.globals[1] = "wl_seat", 1
        assert wayland.bind("wl_seat").send("get_keyboard").id == KEYBOARD
        wayland.exchange(0)
        wayland.handle_events()


@SEEDED
@given(damaged(st.lists(wayland_events, max_size=3).map(b"".join)))
def test_any_bytes_from_a_compositor(data):
    with contextlib.suppress(BackendError):
        hear_from_a_compositor(data)


@pytest.mark.parametrize(
    "event",
    [
        pytest.param(wire.encode(REGISTRY, 0, "u", [1]), id="too few arguments"),
        pytest.param(wire.encode(REGISTRY + 1, 1, "u", [99]), id="a string past the end"),
        pytest.param(wire.encode(KEYBOARD, 0, "uu", [1, 1]), id="no descriptor"),
    ],
)
def test_a_malformed_wayland_event_ends_the_connection(event):
    with pytest.raises(BackendError, match="gone away"):
        hear_from_a_compositor(event)


def i3_reply(body, length=None):
    return struct.pack("=6sII", b"i3-ipc", length or len(body), i3ipc.GET_TREE) + body


def ask_i3(data):
    with peer_that_said(data) as connected:
        ipc = i3ipc.Ipc("")
        ipc._socket = connected
        return ipc.ask(i3ipc.GET_TREE)


@SEEDED
@given(st.data(), documents)
def test_any_bytes_from_sway_or_i3(data, document):
    whole = i3_reply(json.dumps(document, ensure_ascii=False).encode())
    assert ask_i3(whole) == document
    with contextlib.suppress(BackendError):
        ask_i3(data.draw(damaged(st.just(whole))))


@pytest.mark.parametrize(
    "reply",
    [i3_reply(b"{"), i3_reply(DEEP), i3_reply(b"{}", 2**32 - 1), b"not-i3" + i3_reply(b"{}")[6:]],
    ids=["not JSON", "too deep", "4 GiB long", "another protocol"],
)
def test_a_malformed_i3_reply_is_an_error(reply):
    with pytest.raises(BackendError):
        ask_i3(reply)


def ask_hyprland(data):
    def connect(_):
        return peer_that_said(data)

    with patch.object(hyprland, "connect_unix", connect):
        return hyprland.Ipc("").ask("clients", "monitors")


@SEEDED
@given(st.data(), documents, documents, st.sampled_from(["", "\n\n\n"]))
def test_any_bytes_from_hyprland(data, first, second, gap):
    whole = gap.join(json.dumps(each, ensure_ascii=False) for each in (first, second)).encode()
    assert ask_hyprland(whole) == [first, second]
    with contextlib.suppress(BackendError):
        assert len(ask_hyprland(data.draw(damaged(st.just(whole))))) == 2


def test_a_reply_from_hyprland_that_is_too_deep_is_an_error():
    with pytest.raises(BackendError, match="no proper answer"):
        ask_hyprland(DEEP)


key_parts = (
    texts
    | st.sampled_from(["+", " ", "ctrl", "Page_Up", "F", "XF86", "KP_", "0x", "U", "İ", "\r"])
    | st.integers(0, 0x110001).map("U{:04X}".format)
)


@settings(SEEDED, max_examples=300)
@given(st.lists(key_parts, max_size=4).map("".join))
@example("UD800")
@example("U0000")
@example("U007F")
def test_any_key_names(names):
    with contextlib.suppress(InvalidParams):
        try:
            parts = KINDS["keys"].check(names)
        except ValueError:
            return
        for keysym in keysyms.of_combo(parts):
            # Keymaps are written with these names.
            assert keysyms.canonical(keysyms.of_name(keysyms.name_of(keysym))) == keysym != 0
