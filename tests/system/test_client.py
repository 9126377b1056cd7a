from concurrent.futures import ThreadPoolExecutor

import pytest

import deskbrid
from deskbrid import Client
from deskbrid.protocol import limits
from tests.rigs.poll import until


def test_an_error_is_its_own_exception_with_details(headless):
    with Client(headless.socket_path) as client:
        with pytest.raises(deskbrid.InvalidParams) as failure:
            client.call("windows.lst")
        assert failure.value.details["nearest"][0] == "windows.list"
        with pytest.raises(deskbrid.NotFound):
            client.windows_focus("nothing")
        assert client.ping() == {"version": deskbrid.__version__}


def test_threads_share_a_client(headless):
    client = headless.client()
    names = ["ping", "windows.list", "screenshot"] * 100
    with ThreadPoolExecutor(8) as pool:
        assert [found["name"] for found in pool.map(client.actions_describe, names)] == names


def test_an_event_stream_misses_nothing_after_it_is_made(headless):
    client = headless.client()
    with client.events("input.mouse", timeout=0.2) as events:
        client.input_mouse("move", 3, 4)
        assert next(events)["data"]["x"] == 3
        with pytest.raises(TimeoutError):
            next(events)
        client.input_mouse("move", 5, 6)
        assert next(events)["data"]["x"] == 5


def test_events_between_replies_are_kept(headless):
    client = headless.client()
    client.events_subscribe(["input.mouse"])
    for x in range(20):
        assert client.input_mouse("move", x, 0)["x"] == x
    assert [client.next_event(15)["data"]["x"] for _ in range(20)] == list(range(20))


def test_unread_job_events_are_bounded(headless, monkeypatch):
    monkeypatch.setattr(limits, "QUEUED_EVENTS", 5)
    client = headless.client()
    started = [client.start("ping") for _ in range(20)]
    until(lambda: client.ping() and client._events._dropped == 15)
    dropped, *kept = (client.next_event(0) for _ in range(6))
    assert (dropped["event"], dropped["data"]) == ("events.dropped", {"count": 15})
    assert len({event["data"]["job_id"] for event in kept} & set(started)) == 5
