"""What each profile refuses, by every route."""

import json

import pytest

import deskbrid.actions  # noqa: F401
from deskbrid import NotFound, PermissionDenied
from deskbrid.protocol.action import ACTIONS, CONDITIONS
from tests.rigs.daemon import next_event
from tests.rigs.poll import PATIENCE
from tests.rigs.requests import step, waiting_for
from tests.rigs.sandbox import DESKBRID

CHANGING = sorted(name for name, action in ACTIONS.items() if action.effect != "read")
ROUTES = {
    "plain": lambda request: request,
    "dry run": lambda request: {**request, "dry_run": True},
    "job": lambda request: {**request, "async": True},
    "batch": lambda request: step("batch", steps=[step("ping"), request], stop_on_error=False),
    "batch as a job": lambda request: step("batch", steps=[request], **{"async": True}),
}


def refusals(daemon, profile, request):
    """The routes on which the profile itself refuses the request before anything has run."""
    with daemon.wire() as wire:
        wire.ask(step("profile.use", name=profile))
        errors = {name: wire.ask(route(request)).get("error", {}) for name, route in ROUTES.items()}
    return {
        name
        for name, error in errors.items()
        if error.get("details") == {"profile": profile} or "cannot be a step" in str(error)
    }


@pytest.fixture
def example(desktop):
    """An action's example, aimed at what the test owns in case it is let through."""
    own = dict.fromkeys(("path", "source", "destination"), str(desktop.folder / "unused"))
    own["pid"] = desktop.start("sleep", 300).pid
    return lambda name: {key: own.get(key, value) for key, value in ACTIONS[name].example.items()}


def test_read_only_refuses_every_changing_action_by_every_route(daemon, example):
    assert len(CHANGING) > 60
    assert [n for n in CHANGING if refusals(daemon, "read-only", example(n)) != ROUTES.keys()] == []


def test_mcp_refuses_every_admin_action_by_every_route(daemon, example):
    admin = [name for name in CHANGING if ACTIONS[name].effect == "admin"]
    assert [n for n in admin if refusals(daemon, "mcp", example(n)) != ROUTES.keys()] == []


@pytest.mark.parametrize(
    ("profile", "asked"),
    [
        *(
            ("mcp", step(name))
            for name in ("clipboard.history", "notification.history", "audit.log")
        ),
        ("mcp", step("screenshot", output="~/a.png")),
        ("mcp", step("screenshot.diff", before_path="~/a.png", diff_path="~/b.png")),
        ("mcp", waiting_for("notification", since=0)),
        ("read-only", step("files.read", path="~/a")),
        ("read-only", step("screenshot", output="~/a.png")),
        ("read-only", step("screenshot.ocr", path="~/a.png")),
        ("read-only", step("screenshot.diff", before_path="~/a.png")),
        ("read-only", waiting_for("file_exists", path="~/a")),
        ("read-only", waiting_for("file_content", path="~/a", text="x")),
        ("no-launching", step("windows.activate_or_launch", app_id="x", command=["true"])),
        ("no-launching", step("apps.launch", app_id="x", env={"LD_PRELOAD": "x"})),
        ("windows", step("windows.activate_or_launch", app_id="x", command=["true"])),
        ("windows", waiting_for("clipboard_contains", text="x")),
        ("windows", waiting_for("notification")),
        ("blind", step("screenshot.ocr")),
        ("blind", step("color.pick", x=1, y=1)),
        ("blind", waiting_for("text_visible", text="x")),
        ("no-hands", ACTIONS["input.mouse.drag"].example),
    ],
    ids=lambda value: value if isinstance(value, str) else value.get("condition", value["type"]),
)
def test_one_action_cannot_do_the_work_of_a_refused_one(daemon, profile, asked):
    assert refusals(daemon, profile, asked) == ROUTES.keys()


def test_every_path_outside_the_file_actions_says_whose_work_it_is():
    # A program opens these itself, or only starts in them.
    exempt = {"workdir", "cwd", "ui.choose_file"}
    assert [
        (name, param.name)
        for name, action in {**ACTIONS, **CONDITIONS}.items()
        for param in action.params.values()
        if param.kind == "path"
        and not (action.acts_as or name).startswith("files.")
        and not (param.implies or {name, param.name} & exempt)
    ] == []


def test_focusing_needs_no_right_to_launch(using, apps, desktop):
    editor, narrow = apps.gtk(), using("no-launching")
    assert narrow.windows_activate_or_launch("editor")["window"]["id"] == editor.id
    with pytest.raises(PermissionDenied, match=r"counts as process\.start"):
        narrow.windows_activate_or_launch("xterm")


def test_eyes_can_compare_their_own_screenshots_and_no_other_file(using, desktop):
    eyes = using("read-only")
    path = eyes.screenshot()["path"]
    assert eyes.screenshot_diff(path, path)["changed"] is False
    with pytest.raises(PermissionDenied):
        eyes.screenshot_diff(path.rpartition("/")[0] + "/../../Xauthority")


def test_eyes_do_not_take_a_terminals_output_from_its_owner(client, using):
    terminal = client.terminal_create(["echo", "done"])["terminal_id"]
    for reader in (using("read-only"), client):
        assert reader.terminal_read(terminal, until="done")["output"] == "done"


def test_rights_only_narrow(using):
    narrow = using("read-only", "default", "mcp")
    with pytest.raises(PermissionDenied):
        narrow.clipboard_write("x")
    with pytest.raises(NotFound, match="Did you mean read-only"):
        narrow.profile_use("readonly")
    listed = {each["name"]: each["effect"] for each in narrow.actions_list()["actions"]}
    assert (set(listed.values()), "files.read" in listed) == ({"read"}, False)


def test_subscriptions_follow_the_profile(client, using, desktop, apps):
    early, late = using(), using("windows")
    early.events_subscribe(["*"])
    early.profile_use("windows")
    late.events_subscribe(["*"])
    for profile, pattern in (
        ("mcp", "input.key"),
        ("read-only", "file.*"),
        ("windows", "terminal.*"),
    ):
        with pytest.raises(PermissionDenied):
            using(profile).events_subscribe([pattern])
    with client.events("input.key", timeout=PATIENCE) as raw:
        desktop.physical_tap(42)
        next_event(raw, "input.key", pressed=False)
    client.terminal_read(
        client.terminal_create(["echo", "private"])["terminal_id"], until="private"
    )
    client.clipboard_write("private")
    apps.gtk()
    assert [each.next_event(PATIENCE)["event"] for each in (early, late)] == ["window.opened"] * 2


@pytest.mark.parametrize(
    ("profile", "line", "words"),
    [
        ({"effects": ["read"], "deny": ["file.read"]}, 8, "Did you mean files.read?"),
        ({"effects": ["read"], "deny": ["files"]}, 8, "Did you mean files.*?"),
        ({"effects": ["read"], "denied": ["files.*"]}, 7, "Did you mean deny?"),
        ({"effects": ["write"]}, 5, "read, change, admin"),
        ({"effects": ["read"], "apps": []}, 7, "empty apps"),
        ({"deny": ["files.*"]}, 3, "allows nothing"),
        ({"effects": [1]}, 4, "list of names"),
        (["read"], 3, "must be an object"),
    ],
)
def test_a_profile_that_would_not_do_what_was_meant_stops_the_daemon(sandbox, profile, line, words):
    (folder := sandbox.home / ".config/deskbrid").mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps({"profiles": {"mine": profile}}, indent=1))
    complaint = sandbox.run(*DESKBRID, "daemon", check=False).stderr.decode()
    assert f"line {line}:" in complaint
    assert words in complaint


def test_the_python_client_keeps_its_profile_on_every_connection_that_it_makes(using):
    eyes = using("read-only")
    with pytest.raises(PermissionDenied):
        eyes.events("input.key")
    # As after an interrupted call, or a restart of the daemon.
    eyes.close()
    with pytest.raises(PermissionDenied):
        eyes.clipboard_write("x")
