"""Seeded fuzzing of the replies that apps send on the accessibility bus, or on their own socket."""

import contextlib
from unittest.mock import patch

import jeepney
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskbrid.ui.bus import pipeline
from tests.unit.test_parsers import SEEDED, damaged, peer_that_said, texts

QUERY = pipeline.Query("org.example", "Get")
bodies = st.one_of(
    st.tuples(st.just("s"), texts),
    st.tuples(st.just("au"), st.lists(st.integers(0, 9), max_size=3)),
    st.tuples(st.just("a(so)"), st.lists(st.tuples(texts, st.just("/a")), max_size=2)),
    st.tuples(st.just("v"), st.tuples(st.just("s"), texts)),
)


def reply(signature, value, order=jeepney.Endianness.little):
    call = jeepney.new_method_call(jeepney.DBusAddress("/", "org.example"), "Get")
    call.header.serial = 1
    message = jeepney.new_method_return(call, signature, (value,))
    message.header.endianness = order
    return message.serialise(serial=9)


def ask(data):
    with peer_that_said(data) as connected, patch.object(pipeline, "prep_socket") as dial:
        dial.return_value = connected
        return pipeline.Pipeline("unix:path=/", None, 0).ask([("/", QUERY)], 1)[0]


@SEEDED
@given(st.data(), bodies, st.sampled_from(jeepney.Endianness))
def test_any_bytes_from_an_app(data, body, order):
    signature, value = body
    whole = reply(signature, value, order)
    assert ask(whole) == (value[1] if signature == "v" else value)
    with contextlib.suppress(OSError):
        ask(data.draw(damaged(st.just(whole))))


@pytest.mark.parametrize(
    "signature",
    [b"\4a(\1)\0", b"\3a()\0\0", b"\4a(s)\0"],
    ids=["no such type", "empty structures", "a string past the end"],
)
def test_a_malformed_reply_ends_the_connection(signature):
    with pytest.raises(ConnectionAbortedError):
        ask(reply("a(u)", [(1,)]).replace(b"\4a(u)\0", signature))
