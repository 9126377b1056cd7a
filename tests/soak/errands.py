"""What the clients do. Each errand asserts on its replies, and touches only what the soak owns."""

import base64
import io
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from PIL import Image

from deskbrid import __version__
from tests.rigs.requests import step, typing, waiting_for
from tests.soak.stage import ACCESSIBILITY, CANVAS, DISPLAY, EDITOR, FORM, SESSION

_LONG_MS = 60_000
_ON_CANVAS = {"from_x": 500, "from_y": 150, "to_x": 700, "to_y": 250}


class Errand(NamedTuple):
    run: Callable
    weight: float
    #: The servers without which it may fail, or wait.
    needs: frozenset
    #: Limits how many clients are on it at once.
    places: threading.Semaphore


ERRANDS = []


def errand(weight, *needs, at_once=1000):
    def register(run):
        ERRANDS.append(Errand(run, weight, frozenset(needs), threading.Semaphore(at_once)))
        return run

    return register


@errand(300)
def ping(client):
    assert client.ask("ping") == {"version": __version__}


@errand(40)
def mistake(client):
    action, params, code = client.random.choice(
        [
            ("ping", {"timeout_ms": "soon"}, "invalid_params"),
            ("windows.focus", {}, "invalid_params"),
            ("jobs.get", {"job_id": client.token()}, "not_found"),
            ("terminal.read", {"terminal_id": client.token()}, "not_found"),
        ]
    )
    assert client.reply_to(step(action, **params))["error"]["code"] == code


@errand(30)
def batch(client):
    ids = [client.token() for _ in range(client.random.randint(1, 5))]
    results = client.ask("batch", steps=[step("ping", id=each) for each in ids])["results"]
    assert [result["id"] for result in results] == ids


@errand(5)
def reconnect(client):
    client.reconnect()
    ping(client)


@errand(30)
def read_a_file(client):
    assert client.ask("files.read", path=str(client.stage.files / "fixed"))["content"] == "żółw"


@errand(1, at_once=16)
def await_a_file(client):
    path, token = str(client.stage.files / client.name), client.token()
    job = client.start(waiting_for("file_content", _LONG_MS, path=path, text=token))
    client.ask("files.write", path=path, content=token, overwrite=True)
    assert client.outcome_of(job)["value"]["size"] == len(token)


@errand(2, at_once=16)
def cancel_a_job(client):
    job = client.start(waiting_for("file_exists", _LONG_MS, path=str(client.stage.files / "never")))
    assert client.ask("jobs.cancel", job_id=job)["state"] == "cancelled"


@errand(3)
def subscribe(client):
    assert client.ask("events.subscribe", events=["terminal.*"]) == {"events": ["terminal.*"]}
    assert client.ask("events.unsubscribe") == {"events": []}


@errand(0.3, at_once=16)
def use_a_terminal(client):
    token = client.token()
    terminal = {"terminal_id": client.ask("terminal.create", command=["cat"])["terminal_id"]}
    try:
        client.ask("terminal.write", **terminal, input=token, enter=True)
        output = client.ask("terminal.read", **terminal, until=f"{token}\n{token}")["output"]
        assert output == f"{token}\n{token}"
    finally:
        client.ask("terminal.kill", **terminal)


@errand(0.3)
def run_a_program(client):
    status = client.random.randrange(100)
    pid = client.ask("process.start", command=["sh", "-c", f"exit {status}"])["pid"]
    assert client.ask("process.wait", pid=pid)["exit_code"] == status


@errand(120, DISPLAY)
def list_windows(client):
    assert sorted(w["title"] for w in client.ask("windows.list")) == [FORM, CANVAS, EDITOR]


@errand(60, DISPLAY)
def get_a_window(client):
    title = client.random.choice([EDITOR, CANVAS, FORM])
    assert client.ask("windows.get", window_id=title)["title"] == title


@errand(20, DISPLAY)
def describe_the_desktop(client):
    assert [(m["width"], m["height"]) for m in client.ask("monitor.list")] == [(1280, 800)]
    assert sum(workspace["is_active"] for workspace in client.ask("workspaces.list")) == 1
    assert client.ask("system.info")["desktop"] == client.stage.kind


@errand(10, DISPLAY)
def await_a_window(client):
    met = client.ask("wait.for", condition="window_exists", params={"title": EDITOR})
    assert met["value"]["title"] == EDITOR


@errand(3, DISPLAY, at_once=16)
def list_windows_in_a_job(client):
    assert len(client.outcome_of(client.start(step("windows.list")))) == 3


@errand(0.5, DISPLAY, at_once=1)
def move_a_window(client):
    y = client.random.randrange(40, 100)
    assert client.ask("windows.move_resize", window_id=FORM, y=y)["geometry"]["y"] == y


@errand(0.3, DISPLAY)
def save_a_layout(client):
    saved = client.ask("layout_profiles.save", name=client.name, overwrite=True)
    assert client.ask("layout_profiles.get", name=client.name) == saved


@errand(10, DISPLAY, at_once=1)
def copy(client):
    text = client.token() * client.random.choice([1, 1, 1, 100, 10_000])
    client.ask("clipboard.write", text=text)
    assert client.ask("clipboard.read")["text"] == text


@errand(2, DISPLAY)
def look(client):
    # Clear of the pointer, which a compositor may paint in.
    region = {"x": 440, "y": 280, "width": client.random.randint(1, 300), "height": 20}
    data = base64.b64decode(client.ask("screenshot", region=region, inline=True)["data"])
    colors = Image.open(io.BytesIO(data)).convert("RGB").getcolors()
    assert colors == [(region["width"] * 20, (255, 0, 0))]


@errand(5, DISPLAY)
def point(client):
    place = {"x": client.random.randrange(500, 700), "y": client.random.randrange(150, 230)}
    assert client.ask("input.mouse", action="move", **place) == place


@errand(1, DISPLAY)
def type_text(client):
    text = client.token() + ("żółw日本" if client.random.random() < 0.05 else "")
    assert client.ask(**typing(text, window_id=EDITOR)) == {"typed": len(text)}
    client.stage.typed.append(text)


def gestures(duration_ms):
    """Requests that keep a key, a button or a keymap of ours in use for about that long."""
    drag = step("input.mouse.drag", **_ON_CANVAS, duration_ms=duration_ms)
    down, up = (step("input.keyboard", action=action, key="shift") for action in ("down", "up"))
    ways = (
        [{**drag, "modifiers": ["shift"]}],
        [typing("ß" * (1 + duration_ms // 100), delay_ms=20)],
        [down, drag, up],
    )
    return [step("batch", steps=[step("windows.focus", window_id=CANVAS), *way]) for way in ways]


@errand(0.2, DISPLAY)
def make_a_gesture(client):
    client.ask(**client.random.choice(gestures(20)))


@errand(0.3, DISPLAY, at_once=8)
def vanish_in_a_gesture(client):
    client.send(client.random.choice(gestures(5000)))
    time.sleep(client.random.uniform(0, 0.3))
    client.reconnect()


@errand(2, SESSION)
def list_players(client):
    assert client.ask("mpris.list") == {"players": []}


@errand(0.5, SESSION, at_once=16)
def notify(client):
    sent = client.ask("notification.send", title=(title := client.token()))
    (kept,) = client.ask("notification.history", query=title)["entries"]
    assert kept["notification_id"] == sent["notification_id"]


@errand(0.3, DISPLAY, SESSION, ACCESSIBILITY, at_once=4)
def find_an_element(client):
    (found,) = client.ask("ui.find", window_id=FORM, name="Submit")
    assert (found["role"], found["source"]) == ("button", "accessibility")


@errand(0.2, DISPLAY, SESSION, ACCESSIBILITY, at_once=1)
def fill_in_a_field(client):
    field, text = {"window_id": FORM, "name": "Email", "role": "textbox"}, client.token()
    client.ask("ui.set_text", **field, text=text)
    assert client.ask("ui.get_text", **field)["text"] == text
