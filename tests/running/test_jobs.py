import json

import pytest

from deskbrid import InvalidParams, NotFound
from tests.rigs.daemon import next_event
from tests.rigs.poll import PATIENCE, until
from tests.rigs.requests import step

NEVER = {"condition": "window_exists", "params": {"title": "never"}}
LONG = PATIENCE * 1000


def test_the_id_comes_first_and_the_reply_follows_unasked(daemon):
    wire = daemon.wire()
    for number in range(50):
        started = wire.ask(step("ping", id=number, **{"async": True}))
        finished = wire.read()
        assert (finished["event"], finished["data"]["job_id"]) == (
            "job.finished",
            started["data"]["job_id"],
        )
        assert (finished["data"]["reply"]["status"], finished["data"]["reply"]["id"]) == (
            "ok",
            number,
        )


def test_a_job_outlives_its_connection(daemon, client, desktop):
    flag = desktop.folder / "flag"
    started = daemon.cli("wait", "for", "file_exists", "path=flag", "--async", cwd=desktop.folder)
    job = json.loads(started.stdout)["job_id"]
    assert client.jobs_get(job)["state"] == "running"
    with client.events("job.*", timeout=PATIENCE) as events:
        flag.touch()
        heard = next_event(events, "job.finished", job_id=job)
    assert heard == client.jobs_get(job)
    assert heard["reply"]["data"]["value"] == {"path": str(flag), "size": 0}


def test_a_wrong_request_is_refused_at_once_and_a_failure_is_kept(client):
    with pytest.raises(InvalidParams):
        client.start("windows.focus")
    with pytest.raises(InvalidParams, match="needs its connection"):
        client.start("events.subscribe")
    job = client.jobs_get(client.start("windows.focus", window_id="none such"), wait_ms=LONG)
    assert (job["state"], job["reply"]["error"]["code"]) == ("finished", "not_found")
    with pytest.raises(NotFound):
        client.jobs_get("job_0")


def test_cancelling_stops_typing_midway(client, apps):
    editor = apps.gtk()
    job = client.start("input.keyboard", action="type", text="x" * 5000, delay_ms=10)
    until(editor.text)
    ended = client.jobs_cancel(job)
    typed = ended["reply"]["error"]["details"]["typed"]
    until(lambda: len(editor.text()) == typed)
    assert (ended["state"], typed < 5000, editor.held()) == ("cancelled", True, [])


def test_running_jobs_are_limited_and_old_ones_forgotten(client):
    running = [client.start("wait.for", **NEVER) for _ in range(64)]
    with pytest.raises(InvalidParams) as refused:
        client.start("ping")
    assert refused.value.details["limit"] == "running_jobs"
    for job in running[1:]:
        client.jobs_cancel(job)
    for _ in range(250):
        client.jobs_get(client.start("ping"), wait_ms=LONG)
    assert len(client.jobs_list()["jobs"]) == 201
    assert client.jobs_cancel(running[0]) == client.jobs_get(running[0])


@pytest.mark.parametrize(
    ("profile", "action"),
    [("mcp", "clipboard.history"), ("editor", "windows.list"), ("blind", "screenshot")],
)
def test_a_job_is_hidden_from_those_who_could_not_ask_for_it(client, using, profile, action):
    narrow = using(profile)
    narrow.events_subscribe(["job.*"])
    job = client.start(action)
    assert client.jobs_get(job, wait_ms=LONG)["reply"]["status"] == "ok"
    assert job not in [each["job_id"] for each in narrow.jobs_list()["jobs"]]
    for use in (narrow.jobs_get, narrow.jobs_cancel):
        with pytest.raises(NotFound):
            use(job)
    own = narrow.start("ping")
    assert narrow.next_event(PATIENCE)["data"]["job_id"] == own


def test_a_hidden_job_does_not_show_through_another(client, using):
    hidden = client.start("clipboard.history")
    looking = client.start("jobs.get", job_id=hidden, wait_ms=LONG)
    with pytest.raises(NotFound):
        using("mcp").jobs_get(looking)


def test_an_agent_cannot_cancel_the_users_job_but_the_user_can_cancel_the_agents(client, using):
    users, agents = (each.start("wait.for", **NEVER) for each in (client, using("mcp")))
    with pytest.raises(NotFound):
        using("mcp").jobs_cancel(users)
    assert using("mcp").jobs_get(agents)["state"] == "running"
    assert [client.jobs_cancel(job)["state"] for job in (users, agents)] == ["cancelled"] * 2
