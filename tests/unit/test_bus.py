"""The D-Bus layer itself, on a private bus."""

import os
import queue
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskbrid import waiting
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.errors import Peer, translate
from deskbrid.host.bus.remote import THE_BUS, Remote
from deskbrid.host.notifications import markup
from deskbrid.protocol.errors import BackendError, InvalidParams, NotFound, NotSupported
from tests.rigs.buses import PROPERTIES, Mock, PrivateBus
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.sandbox import end, stopped

NAME, PATH = "org.example.Echo", "/org/example"


@pytest.fixture
def bus(sandbox):
    waiting.begin(None, None)
    return PrivateBus(sandbox)


@pytest.fixture
def echo(bus):
    connection = Connection(bus.address, THE_BUS)
    yield Remote(connection, Peer(NAME, "Echo"), PATH, NAME)
    connection.close()


def start(bus, name=NAME):
    mock = Mock(bus, name, PATH, NAME)
    mock.add_method(PATH, "", "Say", "s", "s", "ret = args[0]")
    return mock


def emit(mock, text):
    mock.do("EmitSignal", "sssav", NAME, "Said", "s", [("s", text)])


def test_threads_get_their_own_replies_while_listeners_come_and_go(bus, echo):
    mock, heard = start(bus), []
    mock.add_method(
        PATH, "", "Say", "s", "s", "self.EmitSignal('', 'Said', 's', args); ret = args[0]"
    )

    def say(text):
        with echo.listen("Said", heard.append, arg0=text):
            return echo.call("Say", "s", text, patience=PATIENCE)[0]

    texts = [f"it's {number} €" for number in range(300)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(say, texts)) == texts
    assert sorted(signal.body[0] for signal in heard) == sorted(texts)


def test_a_listener_follows_its_name_and_hears_no_other_sender(bus, echo):
    ours, theirs = queue.Queue(), queue.Queue()
    echo.listen("Said", ours.put)
    echo._replace(peer=Peer("org.example.Other", "Other")).listen("Said", theirs.put)
    other = start(bus, "org.example.Other")
    for text in ("first", "restarted"):
        mock = start(bus)
        emit(other, "other")
        assert theirs.get(timeout=PATIENCE).body == ("other",)
        emit(mock, text)
        assert ours.get(timeout=PATIENCE).body == (text,)
        end(mock.process)
        becomes(lambda: bus.ask("NameHasOwner", "s", NAME), False)


def test_what_would_make_the_bus_hang_up_is_refused(bus, echo):
    start(bus)
    for remote, signature, value in (
        (echo, "a{sv}", {"key": ("as", ["a\0b"])}),
        (echo, "s", "x" * (17 << 20)),
        (echo.at("/a b"), "s", ""),
        (echo._replace(peer=Peer("", "Nobody")), "s", ""),
    ):
        with pytest.raises(InvalidParams):
            remote.call("Say", signature, value)
    assert echo.call("Say", "s", "€" * 100000) == ("€" * 100000,)


def test_more_objects_than_a_bus_lets_calls_wait(bus, echo):
    busy = "time.sleep(0.3); ret = {'Here': True}"
    start(bus).add_method(PATH, PROPERTIES, "GetAll", "s", "a{sv}", busy)
    paths = [PATH, *(f"/gone/{number}" for number in range(200))]
    assert echo.get_all_of(paths, NAME) == {PATH: {"Here": True}}


def test_a_late_reply_passes_for_no_other(bus, echo):
    with stopped(start(bus).process), pytest.raises(BackendError) as failure:
        echo.call("Say", "s", "late", patience=0.05)
    assert failure.value.details == {"timed_out": True}
    assert echo.call("Say", "s", "prompt") == ("prompt",)


def test_losing_the_bus_fails_a_waiting_call_at_once(bus, echo):
    with stopped(start(bus).process):
        call = echo.begin("Say", "s", "")
        bus.process.kill()
        with pytest.raises(BackendError, match="closed"):
            call.result(waiting.deadline(PATIENCE))


def test_a_bus_that_reads_nothing_cannot_block_a_sender(bus, echo):
    with stopped(bus.process), pytest.raises(BackendError, match="closed"):
        echo.call("Say", "s", "x" * (8 << 20))


def test_an_exported_object_answers_later_and_gets_descriptors(bus, echo):
    ours, calls = Connection(bus.address, THE_BUS), queue.Queue()
    ours.exports.add(PATH, NAME, calls.put)
    assert ours.exports.own(NAME) and not echo.connection.exports.own(NAME)
    reading, writing = os.pipe()
    asked = echo.begin("Say", "hs", writing, "x" * (1 << 20))
    os.close(writing)
    call = calls.get(timeout=PATIENCE)
    assert call.heard.sender == echo.connection.unique_name
    with call.heard.body[0].to_file("w") as sent:
        sent.write("through the pipe")
    with open(reading) as pipe:
        assert pipe.read() == "through the pipe"
    with pytest.raises(NotFound):
        echo.at("/other").call("Say", patience=PATIENCE)
    call.reply("s", "later")
    assert asked.result(waiting.deadline(PATIENCE)) == ("later",)
    ours.close()


def test_a_direct_connection_says_no_hello(bus):
    """A bus is a peer too, and takes Hello only once."""
    direct = Connection(bus.address, THE_BUS, is_direct=True)
    assert direct.bus.call("Hello")[0].startswith(":")
    direct.close()


def test_closed_connections_leave_nothing_behind(bus):
    def held():
        return len(os.listdir("/proc/self/fd")) + threading.active_count()

    before = held()
    for _ in range(20):
        Connection(bus.address, THE_BUS).close()
    until(lambda: held() <= before)


def test_polkit_is_not_blamed_for_a_service_that_does_not_ask_it():
    denied = "org.freedesktop.DBus.Error.AccessDenied"
    error = translate(Peer("org.example.Portal", "The portal"), "Take", denied, "Not allowed")
    assert error.code == "permission_denied"
    assert error.message == "The portal refused Take: Not allowed."


def test_a_service_whose_unit_is_missing_is_not_supported():
    error = translate(
        Peer("org.bluez", "BlueZ"),
        "GetManagedObjects",
        "org.freedesktop.systemd1.NoSuchUnit",
        "Unit dbus-org.bluez.service not found.",
    )
    assert isinstance(error, NotSupported)


@given(st.lists(st.sampled_from(["<b>", "</b>", "&amp;", "&#60;", "<", "&"]) | st.text()))
def test_escaped_text_reads_back_as_it_was(pieces):
    assert markup.as_text(markup.escape("".join(pieces))) == "".join(pieces)


def test_other_apps_markup():
    body = '<a href="x">&#x20ac;</a> <ann@example.org> R&D &#55296; &nope;<img src="y"/>'
    assert markup.as_text(body) == "€ <ann@example.org> R&D &#55296; &nope;"
