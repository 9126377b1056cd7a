"""Notifications against dunst, and against servers that are absent, hung or plain."""

import json
import time

import pytest

from deskbrid.protocol.errors import BackendError, InvalidParams, NotFound, NotSupported
from tests.rigs.buses import Mock, PrivateBus, client_of_new_daemon
from tests.rigs.daemon import Daemon, next_event
from tests.rigs.media import NOTIFICATIONS, start_dunst
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.sandbox import stopped
from tests.rigs.x11 import X11Desktop

PATH = "/org/freedesktop/Notifications"
MARKUP = '<b>1 < 2</b> &amp; <a href="x">żółw 😀</a> \\n %s'


@pytest.fixture(scope="module")
def desktop():
    with X11Desktop(manager=None) as made:
        made.bus = PrivateBus(made)
        made.dunst = start_dunst(made.bus)
        made.daemon = made.enter_context(Daemon(made))
        yield made


@pytest.fixture
def client(desktop):
    desktop.run("dunstctl", "close-all")
    with desktop.daemon.client() as made:
        yield made


@pytest.fixture
def events(client):
    with client.events("notification.*", timeout=PATIENCE) as stream:
        yield stream


def on_screen(desktop):
    return int(desktop.output("dunstctl", "count", "displayed"))


def as_dunst_had_it(desktop, notification_id):
    desktop.run("dunstctl", "close-all")
    (entries,) = json.loads(desktop.output("dunstctl", "history"))["data"]
    entries = [{name: field["data"] for name, field in entry.items()} for entry in entries]
    return next(entry for entry in entries if entry["id"] == notification_id)


def plain_server(bus):
    """It has neither markup nor buttons."""
    server = Mock(bus, NOTIFICATIONS, PATH, NOTIFICATIONS)
    server.add_method(PATH, "", "GetCapabilities", "", "as", "ret = ['body']")
    server.add_method(PATH, "", "Notify", "susssasa{sv}i", "u", "ret = 7")
    server.add_method(PATH, "", "GetServerInformation", "", "ssss", "ret = ('', '', '1', '1.2')")
    return server


def test_dunst_gets_text_and_never_markup(desktop, client):
    sent = client.notification_send("-t <i>", MARKUP, app_name="Tests", expire_ms=60000)
    shown = as_dunst_had_it(desktop, sent["notification_id"])
    assert (shown["appname"], shown["summary"], shown["timeout"]) == ("Tests", "-t <i>", 60e6)
    assert shown["body"] == (
        '&lt;b&gt;1 &lt; 2&lt;/b&gt; &amp;amp; &lt;a href="x"&gt;żółw 😀&lt;/a&gt; \\n %s'
    )
    assert client.notification_history(limit=1)["entries"][0]["body"] == MARKUP


def test_another_apps_notification_is_an_event_and_is_kept(desktop, client, events):
    words = "-p", "-a", "Mail", "-u", "critical", "-i", "inbox", "Hi", "<b>Ann</b> &amp; Bo"
    number = int(desktop.output("notify-send", *words))
    (entry,) = client.notification_history(query="ann & bo")["entries"]
    assert entry == next_event(events, "notification.received")
    assert entry.pop("timestamp") == pytest.approx(time.time(), abs=PATIENCE)
    assert entry == {
        "notification_id": number,
        "app_name": "Mail",
        "urgency": "critical",
        "icon": "inbox",
        "actions": {},
        "body": "Ann & Bo",
        "title": "Hi",
    }
    becomes(lambda: on_screen(desktop), 1)
    client.notification_close(number)
    assert next_event(events, "notification.closed", notification_id=number)["reason"] == "closed"
    assert on_screen(desktop) == 0
    with pytest.raises(NotFound, match="is open"):
        client.notification_close(number)


def test_a_button_sends_its_key_after_the_sender_has_left(desktop, events):
    sent = json.loads(desktop.daemon.cli("notification", "send", "Go?", "--actions=go=Go").stdout)
    assert next_event(events, "notification.received", **sent)["actions"] == {"go": "Go"}
    becomes(lambda: on_screen(desktop), 1)
    desktop.run("dunstctl", "action")
    assert next_event(events, "notification.action") == {**sent, "action": "go"}


def test_replacing_expiring_and_dismissing(desktop, client, events):
    first = client.notification_send("One", expire_ms=0)
    assert client.notification_send("Two", replaces_id=first["notification_id"]) == first
    assert as_dunst_had_it(desktop, first["notification_id"])["summary"] == "Two"
    assert next_event(events, "notification.closed", **first)["reason"] == "dismissed"
    brief = client.notification_send("Brief", expire_ms=50)
    assert next_event(events, "notification.closed", **brief)["reason"] == "expired"


@pytest.mark.parametrize(
    "bad",
    [
        {"title": "a\0b"},
        {"body": "a\0b"},
        {"icon": "\0"},
        {"actions": {"a": "\0"}},
        {"body": "x" * 65537},
        {"actions": {str(number): "x" for number in range(65)}},
        {"replaces_id": 2**32},
    ],
)
def test_bad_input_never_reaches_the_bus(desktop, client, bad):
    client.notification_send("Before")
    names = [name for name in desktop.bus.ask("ListNames") if name.startswith(":")]
    with pytest.raises(InvalidParams, match=r"NUL|limit|must be from"):
        client.call("notification.send", **{"title": "Bad", **bad})
    assert client.notification_history(limit=1)["entries"][0]["title"] == "Before"
    assert set(names) <= set(desktop.bus.ask("ListNames"))


def test_a_stopped_server_is_a_deadline(desktop, client):
    with stopped(desktop.dunst), pytest.raises(BackendError) as failure:
        client.notification_send("Late", timeout_ms=100)
    assert failure.value.details["timed_out"]
    assert client.notification_send("Again")["notification_id"]


def test_a_server_without_markup_gets_the_text_as_it_is(sandbox):
    server = plain_server(PrivateBus(sandbox))
    client = client_of_new_daemon(sandbox)
    assert client.notification_send("Title", MARKUP, urgency="low") == {"notification_id": 7}
    ((*_, body, _, hints, _),) = server.calls("Notify")
    assert (body, hints["urgency"]) == (MARKUP, ("y", 0))
    assert client.notification_history()["entries"][0]["body"] == MARKUP
    client.notification_send("Title", icon="~/a.png")
    assert server.calls("Notify")[-1][2] == f"{sandbox.home}/a.png"
    with pytest.raises(NotSupported, match="no buttons"):
        client.notification_send("Title", actions={"go": "Go"})


def test_a_server_may_answer_an_unknown_id_with_an_error(sandbox):
    server = plain_server(PrivateBus(sandbox))
    client = client_of_new_daemon(sandbox)
    for word in ("Failed", "InvalidArgs"):
        server.refuse(PATH, "", "CloseNotification", "u", f"org.freedesktop.DBus.Error.{word}", "")
        with pytest.raises(NotFound, match="No notification 9 is open"):
            client.notification_close(9, timeout_ms=300)


def test_the_history_is_bounded_and_can_be_cleared(sandbox):
    plain_server(PrivateBus(sandbox))
    client = client_of_new_daemon(sandbox)
    for number in range(205):
        client.notification_send(str(number))
    titles = [entry["title"] for entry in client.notification_history()["entries"]]
    assert titles == [str(number) for number in range(204, 4, -1)]
    for _ in range(20):
        client.notification_send("Large", "😀" * 65536)
    assert client.notification_history_clear() == {"cleared": 15}
    assert client.notification_history() == {"entries": []}


def test_a_server_that_never_starts_is_reported_in_three_seconds(sandbox):
    bus = PrivateBus(sandbox)
    (bus.services / "hang.service").write_text(
        f"[D-BUS Service]\nName={NOTIFICATIONS}\nExec=/bin/sleep 60\n"
    )
    client = client_of_new_daemon(sandbox)
    began = time.monotonic()
    with pytest.raises(NotSupported, match="apt install dunst"):
        client.notification_send("Anyone?")
    assert time.monotonic() - began < 3


def test_events_and_calls_resume_after_the_bus_restarts(sandbox):
    bus = PrivateBus(sandbox)
    client = client_of_new_daemon(sandbox)
    events = sandbox.enter_context(client.events("notification.*", timeout=0.1))
    plain_server(bus)
    client.notification_send("Before")
    bus.stop()
    with pytest.raises((NotSupported, BackendError)):
        client.notification_send("Between")
    bus.start()
    plain_server(bus)

    def is_heard():
        notify = "Notify", "susssasa{sv}i", "App", 0, "", "After", "", [], {}, -1
        bus.call(NOTIFICATIONS, PATH, NOTIFICATIONS, *notify)
        try:
            return next_event(events, "notification.received", title="After")
        except TimeoutError:
            return None

    until(is_heard)
    assert client.notification_send("Ours") == {"notification_id": 7}
    assert client.notification_history()["entries"][-1]["title"] == "Before"


def test_the_bus_follows_a_desktop_that_comes_later():
    with X11Desktop(manager=None) as desktop:
        desktop.stop_server()
        own = plain_server(PrivateBus(desktop, name="own-bus"))
        client = desktop.enter_context(Daemon(desktop, env={"DISPLAY": None})).client()
        client.notification_send("Early")
        desktops = plain_server(PrivateBus(desktop))
        desktop.start_server()
        until(lambda: client.system_info()["desktop"])
        client.notification_send("Late")
        assert [call[3] for call in own.calls("Notify")] == ["Early"]
        assert [call[3] for call in desktops.calls("Notify")] == ["Late"]
        assert [e["title"] for e in client.notification_history()["entries"]] == ["Late", "Early"]


def test_a_headless_daemon_keeps_off_the_users_bus(sandbox):
    users = plain_server(PrivateBus(sandbox, name="bus"))
    client = sandbox.enter_context(Daemon(sandbox, "--headless", "640x480")).client()
    private = client.system_info()["environment"]
    sandbox.start("dunst", env=private)
    until(lambda: sandbox.run("dunstctl", "count", env=private, check=False).returncode == 0)
    sandbox.run("notify-send", "The user's")
    client.notification_send("Private")
    becomes(lambda: sandbox.output("dunstctl", "count", "displayed", env=private), "1\n")
    assert [call[3] for call in users.calls("Notify")] == ["The user's"]
    assert [entry["title"] for entry in client.notification_history()["entries"]] == ["Private"]
