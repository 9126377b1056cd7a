import contextlib
import shlex
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from deskbrid import BackendError, InvalidParams, NotFound
from tests import desktop_table
from tests.rigs.daemon import next_event
from tests.rigs.pictures import RED, box_of, painted_box
from tests.rigs.poll import PATIENCE, SLOWNESS, becomes, until

PLACE = {"x": 150, "y": 120, "width": 500, "height": 320}


def geometry(client, app):
    return client.windows_get(app.id)["geometry"]


def outlined(frame, line):
    x, y, width, height = frame.values()
    return {"x": x - line, "y": y - line, "width": width + 2 * line, "height": height + 2 * line}


def test_a_window_is_listed_as_it_is(desktop, client, apps):
    app = apps.gtk("Notes – żółw", app_id="org.example.Notes")
    (window,) = client.windows_list()
    assert window["app_id"] == "org.example.Notes"
    assert window["title"] == "Notes – żółw"
    assert window["pid"] == (app.process.pid if desktop.knows_pids else None)
    assert window["monitor"] == client.monitor_list()[0]["name"]
    assert [window[f"is_{state}"] for state in ("focused", "minimized", "fullscreen")] == [1, 0, 0]
    assert window["workspace_id"] in [each["id"] for each in client.workspaces_list()]


def test_a_change_by_the_app_shows_in_the_very_next_reply(client, apps):
    app = apps.gtk()
    for number in range(30):
        app.set_title(f"Title {number}")
        assert client.windows_get(app.id)["title"] == f"Title {number}"


@pytest.mark.slow_on("i3", "gnome", "kwin")
def test_selectors_are_tried_in_order_and_the_latest_wins(client, apps):
    by_app = apps.gtk("First", app_id="code")
    by_title = apps.gtk("Code", app_id="viewer")
    by_part = apps.gtk("My code review", app_id="vscode-like")

    def found(selector):
        return client.windows_get(selector)["id"]

    assert found("CODE") == by_app.id
    assert found("focused") == found("vscode") == found("REVIEW") == found("cod") == by_part.id
    client.windows_focus(by_app.id)
    assert found("cod") == by_app.id
    assert [window["id"] for window in client.windows_list()] == [
        by_app.id,
        by_part.id,
        by_title.id,
    ]
    apps.quit(by_app)
    assert found("code") == by_title.id
    with pytest.raises(NotFound, match="Did you mean viewer"):
        found("veiwer")


@pytest.mark.slow_on("i3", "gnome", "kwin")
def test_a_stale_id_never_falls_through_to_a_title(client, apps):
    gone = apps.gtk()
    apps.quit(gone)
    successor = apps.gtk(f"About {gone.id}")
    assert successor.id != gone.id
    with pytest.raises(NotFound):
        client.windows_close(gone.id)


def test_closing(client, apps):
    first, second = apps.gtk("Draft one"), apps.gtk("Draft two")
    with pytest.raises(InvalidParams) as refusal:
        client.windows_close("Draft")
    assert {match["id"] for match in refusal.value.details["matches"]} == {first.id, second.id}
    assert client.windows_close("Draft one") == {"window_id": first.id, "closed": True}
    assert first.process.wait(10 * SLOWNESS) == 0
    assert second.process.poll() is None


def test_an_app_that_asks_first_is_not_closed(client, apps):
    app = apps.gtk(ask_before_closing=True)
    assert client.windows_close(app.id) == {"window_id": app.id, "closed": False}
    assert app.process.poll() is None


@pytest.mark.parametrize("kind", ["decorated", "own_frame", "xterm"])
def test_geometry_is_the_visible_frame_and_feeds_back(desktop, client, apps, kind):
    options = {"own_frame": True} if kind == "own_frame" else {}
    app = apps.xterm() if kind == "xterm" else apps.gtk(color="red", **options)
    placed = client.windows_move_resize(app.id, **PLACE)["geometry"]
    assert (placed["x"], placed["y"]) == (PLACE["x"], PLACE["y"])
    assert kind == "xterm" or placed == PLACE
    for _ in range(10):
        client.windows_move_resize(app.id, **{**placed, "x": placed["x"] + 40})
        assert client.windows_move_resize(app.id, **placed)["geometry"] == placed
    line = 0 if kind == "own_frame" else desktop.outline
    becomes(lambda: painted_box(desktop.screen()), outlined(placed, line))


def test_only_the_given_values_change(client, apps):
    app = apps.gtk()
    client.windows_move_resize(app.id, **PLACE)
    assert client.windows_move_resize(app.id, x=0)["geometry"] == {**PLACE, "x": 0}
    assert client.windows_move_resize(app.id, height=325)["geometry"] == {
        **PLACE,
        "x": 0,
        "height": 325,
    }


def test_maximize(desktop, client, apps):
    app = apps.gtk()
    client.windows_move_resize(app.id, **PLACE)
    window = client.windows_maximize(app.id)
    assert window["is_maximized"]
    assert window["geometry"]["width"] == desktop.size[0]
    until(lambda: "maximized" in app.states())
    assert client.windows_restore(app.id)["geometry"] == PLACE
    client.windows_maximize(app.id)
    moved = client.windows_move_resize(app.id, **{**PLACE, "x": 30})
    assert (moved["is_maximized"], moved["geometry"]) == (False, {**PLACE, "x": 30})
    becomes(lambda: "maximized" in app.states(), desktop.tells_all_apps_maximized)


def test_fullscreen(desktop, client, apps):
    app, (width, height) = apps.gtk(color="red"), desktop.size
    whole = {"x": 0, "y": 0, "width": width, "height": height}
    window = client.windows_fullscreen(app.id)
    assert (window["is_fullscreen"], window["geometry"]) == (True, whole)
    becomes(lambda: box_of(desktop.screen(), RED), whole)
    moved = client.windows_move_resize(app.id, **PLACE)
    assert (moved["is_fullscreen"], moved["geometry"]) == (False, PLACE)
    until(lambda: "fullscreen" not in app.states())


def test_minimize_and_restore(desktop, client, apps):
    app = apps.gtk(color="red")
    client.windows_move_resize(app.id, **PLACE)
    until(lambda: box_of(desktop.screen(), RED))
    assert client.windows_minimize(app.id)["is_minimized"]
    becomes(lambda: box_of(desktop.screen(), RED), None)
    restored = client.windows_restore(app.id)
    assert not restored["is_minimized"]
    assert restored["geometry"] == PLACE
    client.input_mouse("click", 400, 300)
    until(app.clicks)


def test_a_hidden_window_on_another_workspace_gets_the_keys_at_once(desktop, client, apps):
    hidden, other = apps.gtk(), apps.gtk()
    for round_ in range(1, 6):
        client.workspaces_move_window(hidden.id, desktop.second_workspace)
        client.windows_minimize(hidden.id)
        client.windows_focus(other.id)
        client.windows_focus(hidden.id)
        client.input_keyboard("type", text="here")
        becomes(hidden.text, "here" * round_)
    assert other.text() == ""


@pytest.mark.parametrize("growth", [20, 300])
def test_a_size_that_the_app_forbids_is_an_error_or_really_shown(desktop, client, apps, growth):
    app = apps.gtk(fixed_size=True)
    before = client.windows_move_resize(app.id, x=100, y=100)["geometry"]
    with contextlib.suppress(BackendError):
        # A compositor may give a window a frame larger than its content.
        after = client.windows_move_resize(app.id, width=before["width"] + growth)["geometry"]
        assert after != before
    becomes(lambda: painted_box(desktop.screen()), outlined(geometry(client, app), desktop.outline))


def test_every_preset(desktop, client, apps):
    app, (width, height) = apps.gtk(color="red"), desktop.size
    half, tall = width // 2, height // 2
    expected = {
        "left": (0, 0, half, height),
        "right": (half, 0, half, height),
        "top": (0, 0, width, tall),
        "bottom": (0, tall, width, tall),
        "fill": (0, 0, width, height),
        "top_left": (0, 0, half, tall),
        "top_right": (half, 0, half, tall),
        "bottom_left": (0, tall, half, tall),
        "bottom_right": (half, tall, half, tall),
        "center": (half // 2, tall // 2, half, tall),
    }
    for preset, frame in expected.items():
        assert tuple(client.windows_tile(app.id, preset)["geometry"].values()) == frame
    padded = client.windows_tile(app.id, "right", padding=20)["geometry"]
    assert tuple(padded.values()) == (half + 10, 20, half - 30, height - 40)
    until(lambda: padded["width"] - 12 <= app.content_size()[0] <= padded["width"])


def test_odd_titles(client, apps):
    app = apps.gtk()
    for title in ("two\nlines", 'quotes " \\ ; , [x] $(y)', "😀" * 200, "x"):
        app.set_title(title)
        # KWin makes one line of every title.
        forms = title, title.replace("\n", " ")
        until(lambda forms=forms: client.windows_get(app.id)["title"] in forms)


@pytest.mark.slow_on("i3", "gnome", "kwin")
def test_churn(client, apps, events):
    app = apps.gtk()
    app.churn()
    titles, opened = set(), 0
    while opened < 100:
        opened += next(events)["event"] == "window.opened"
        windows = client.windows_list()
        assert len({window["id"] for window in windows}) == len(windows)
        titles.update(window["title"] for window in windows if window["id"] == app.id)
    assert titles - {app.title} == {"xy", "é" * 100}
    apps.quit(app)
    becomes(client.windows_list, [])


def test_workspaces(desktop, client, apps, events):
    app, other = apps.gtk(color="red"), desktop.second_workspace
    home = app.window["workspace_id"]
    assert client.workspaces_move_window(app.id, other)["workspace_id"] == other
    becomes(lambda: box_of(desktop.screen(), RED), None)
    there = client.workspaces_switch(other)
    assert desktop.active_workspace_name() == there["name"]
    assert next_event(events, "workspace.changed", id=other) == there
    until(lambda: box_of(desktop.screen(), RED))
    followed = client.workspaces_move_window(app.id, home, follow=True)
    assert followed["is_focused"]
    assert [each["id"] for each in client.workspaces_list() if each["is_active"]] == [home]
    with pytest.raises(NotFound, match="no workspace -7"):
        client.workspaces_switch(-7)


def test_events_report_what_others_do(desktop, apps, events):
    first = apps.gtk("First")
    assert next_event(events, "window.opened")["window"]["title"] == "First"
    second = apps.gtk()
    next_event(events, "window.focused", window_id=second.id)
    desktop.focus(first.window)
    assert next_event(events, "window.focused", window_id=first.id)["window"]["is_focused"]
    first.set_title("Renamed")
    assert next_event(events, "window.changed", fields=["title"])["window"]["title"] == "Renamed"
    first.process.kill()
    assert next_event(events, "window.closed")["window_id"] == first.id


@pytest.mark.slow_on("i3", "gnome", "kwin")
def test_initial_events_leave_no_gap(client, apps):
    app = apps.gtk()
    app.churn()
    until(lambda: len(client.windows_list()) > 2)
    with client.events("window.*", initial=True, timeout=PATIENCE) as stream:
        open_now, closed, last_seq = set(), 0, 0
        while closed < 30:
            event = next(stream)
            assert event["seq"] > last_seq
            last_seq, window_id = event["seq"], event["data"]["window_id"]
            assert (window_id in open_now) == (event["event"] != "window.opened")
            open_now.add(window_id)
            if event["event"] == "window.closed":
                open_now.remove(window_id)
                closed += 1
    assert app.id in open_now


def test_activate_or_launch(desktop, daemon, client, apps):
    record = desktop.folder / "launched"
    script = f'echo "$PWD $GREETING $0" > {shlex.quote(str(record))}; exec cat'
    command = [
        "xterm",
        *("-class", "Launched", "-name", "launched"),
        "-e",
        "sh",
        "-c",
        script,
        "$(touch x); *",
    ]
    started = client.windows_activate_or_launch(
        "launched", command=command, workdir=desktop.runtime, env={"GREETING": "hé"}
    )
    try:
        assert (started["launched"], started["window"]["is_focused"]) == (True, True)
        until(lambda: record.exists() and record.read_text())
        assert record.read_text() == f"{desktop.runtime} hé $(touch x); *\n"
        apps.gtk()
        again = client.windows_activate_or_launch("launched", command=["false"])
        assert (again["launched"], again["window"]["id"]) == (False, started["window"]["id"])
        assert again["window"]["is_focused"]
    finally:
        assert client.windows_close(started["window"]["id"])["closed"]
    until(lambda: not psutil.Process(daemon.process.pid).children())


@pytest.mark.slow_on("i3", "gnome", "kwin")
def test_two_requests_at_once_launch_one_app(daemon, client):
    with ThreadPoolExecutor() as pool:
        launch = [
            pool.submit(daemon.client().windows_activate_or_launch, "/usr/bin/xterm") for _ in "ab"
        ]
    assert sorted(each.result()["launched"] for each in launch) == [False, True]
    assert client.windows_close("xterm")["closed"]


@pytest.mark.slow_on("i3", "gnome", "kwin")
def test_a_launch_that_fails_says_so_at_once(client):
    started = time.monotonic()
    with pytest.raises(NotFound, match="no-such-program"):
        client.windows_activate_or_launch("no-such-program")
    with pytest.raises(BackendError, match="status 3"):
        client.windows_activate_or_launch("quitter", command=["sh", "-c", "exit 3"])
    assert time.monotonic() - started < 10 * SLOWNESS


@pytest.mark.slow_on("i3", "gnome", "kwin")
def test_a_layout_profile_matches_apps_that_have_restarted(desktop, client, apps):
    places = {
        "report.txt - Editor": PLACE,
        "todo.txt - Editor": {"x": 700, "y": 50, "width": 400, "height": 500},
    }
    old = [apps.gtk(title) for title in places] + [apps.gtk("Mail", app_id="mail")]
    for app, place in zip(old, places.values(), strict=False):
        client.windows_move_resize(app.id, **place)
    client.workspaces_move_window(old[1].id, desktop.second_workspace)
    client.layout_profiles_save("work", overwrite=True)
    for app in old:
        apps.quit(app)

    todo, report = apps.gtk("*todo.txt - Editor"), apps.gtk("*report.txt - Editor", color="red")
    client.windows_fullscreen(report.id)
    result = client.layout_profiles_restore("work")
    assert [entry["app_id"] for entry in result["missing"]] == ["mail"]
    assert {window["id"] for window in result["restored"]} == {todo.id, report.id}
    assert [geometry(client, app) for app in (report, todo)] == list(places.values())
    assert client.windows_get(todo.id)["workspace_id"] == desktop.second_workspace
    until(lambda: 0 <= (box_of(desktop.screen(), RED) or {"x": 0})["x"] - PLACE["x"] < 10)


def test_capabilities_and_health(desktop, client):
    capabilities = client.system_capabilities()["actions"]
    refused = {name for name, each in capabilities.items() if not each["supported"]}
    assert {name for name in refused if name.startswith(DESKTOP_DOMAINS)} == {
        name for name in desktop.unsupported if " " not in name
    }
    assert all(capabilities[name]["reason"] for name in refused)
    checks = client.system_health()["checks"]
    failed = [check["name"] for check in checks if not (check["ok"] or check.get("optional"))]
    causes = {"screenshot": "screenshots", "screenshot.ocr": "ocr"}
    assert failed == [check for name, check in causes.items() if name in desktop.unsupported][:1]


def test_the_table_in_the_manual_is_current(desktop, client):
    published = desktop_table.published(desktop.rig)
    if desktop.rig in desktop_table.TWINS:
        published |= dict.fromkeys(desktop.unsupported & published.keys(), "no")
    assert desktop_table.observed(client) == published, "Run: python -m tests.desktop_table"


DESKTOP_DOMAINS = (
    *("windows", "workspaces", "layout", "monitor"),
    *("input", "clipboard", "screenshot", "color"),
)
