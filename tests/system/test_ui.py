"""Locators, snapshots and the faults of accessibility, on real apps under X11."""

import contextlib
import json
import os
import re
import signal
import threading

import pytest

from deskbrid import BackendError, InvalidParams, NotFound, NotSupported, PermissionDenied
from tests.rigs.accessible import Workbench, make_accessible, patient
from tests.rigs.buses import PROPERTIES
from tests.rigs.container import debian_root
from tests.rigs.daemon import Daemon
from tests.rigs.labwc import LabwcDesktop
from tests.rigs.pictures import box_of
from tests.rigs.poll import PATIENCE, SLOWNESS, becomes, until
from tests.rigs.sandbox import CHECKOUT, DESKBRID, SYSTEM_PYTHON
from tests.rigs.wayland import SwayDesktop
from tests.rigs.x11 import X11Desktop

SOON = {"timeout_ms": 1000 * SLOWNESS}
PROFILES = {"forms": {"effects": ["read", "change"], "apps": ["forms.py"]}}


@pytest.fixture(scope="module")
def daemon():
    with (
        X11Desktop() as desktop,
        Daemon(make_accessible(desktop), config={"profiles": PROFILES}) as started,
    ):
        yield started


@pytest.fixture
def bench(daemon):
    with daemon.client() as client, Workbench(daemon.sandbox, patient(client)) as made:
        yield made


@pytest.fixture
def client(bench):
    return bench.client


def open_tree(bench, kind, *more, script="trees.py"):
    """The window, with a probe for its clicks."""
    (file := bench.folder / kind).touch()
    window = bench.script(script, kind, file, *more)
    return {**window, "clicks": lambda: file.read_text().splitlines()}


@pytest.fixture
def desk(bench):
    return open_tree(bench, "desk")


@contextlib.contextmanager
def hung(window):
    os.kill(window["pid"], signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(window["pid"], signal.SIGCONT)


def without_refs(text):
    return re.sub(r" \[\w+\]| focused", "", text)


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_a_form_reads_the_same_in_each_toolkit_and_hides_its_password(bench, client, toolkit):
    bench.script("forms.py", toolkit, file := bench.folder / "order")
    replies = [client.ui_set_text("hunter2", name="Password")]
    assert client.ui_set_text("--", name="First name")["value"] == "--"
    assert client.ui_set_text("日本語", name="first NAME:")["value"] == "日本語"
    assert without_refs(client.ui_snapshot()["text"]).splitlines()[-10:] == [
        '  textbox "First name" = "日本語"',
        '  textbox "Last name"',
        '  textbox "Email"',
        '  textbox "Password" password',
        '  combobox "Size" = "Small"',
        '  spinbutton "Count" = "1"',
        '  textbox "Notes" multiline',
        '  checkbox "Gift wrap"',
        '  button "Submit"',
        '  button "Refund" disabled',
    ]
    replies += client.ui_snapshot(format="json"), client.ui_get_text(role="window")
    replies += client.ui_find(role="textbox"), client.screenshot(marks=True)
    assert "hunter2" not in json.dumps(replies)
    with pytest.raises(PermissionDenied, match="password"):
        client.ui_get_text(name="Password")
    # Qt counts each of these as two.
    for text in ("😀" * 300, "a" + "😀" * 600):
        client.ui_set_text(text, name="Notes")
        assert client.ui_get_text(name="Notes")["text"] == text
        assert client.ui_find(name="Notes")[0]["value"].startswith(text[:500])
    client.ui_click(name="Submit")
    order = json.loads(file.read_text())
    assert (order["First name"], order["Last name"], order["Password"]) == ("日本語", "", "hunter2")


def test_a_page_hides_its_password_and_cannot_forge_a_line(bench, client):
    bench.page(
        '<title>Page</title><label>PIN <input type=password value="hunter2"></label>'
        '<pre>x" [a1]\nbutton "Pay" [a2]</pre><button hidden>Unseen</button>'
        "<ul style='list-style: none'><li>Terms <a href=#>apply</a></ul>"
    )
    client.ui_find(name="PIN", timeout_ms=1000 * PATIENCE)
    text = client.ui_snapshot()["text"]
    assert 'textbox "PIN" password' in without_refs(text)
    assert client.ui_get_text(role="list")["text"].split() == ["Terms", "apply"]
    assert not re.search(r'hunter2|Unseen|^ *button "Pay"', text, re.MULTILINE)


def test_long_text_is_cut_in_snapshots_and_whole_in_get_text(bench, client):
    bench.script("forms.py", "gtk3", bench.folder / "order")
    client.ui_set_text(text := "é😀 line\n" * 10000, name="Notes")
    assert client.ui_get_text(name="Notes")["text"] == text
    snapshot = client.ui_snapshot()["text"]
    assert "(80000 characters)" in snapshot
    assert len(snapshot) < 1500


def test_what_a_field_cannot_take_is_refused(bench, client):
    bench.script("forms.py", "gtk3", bench.folder / "order")
    with pytest.raises(InvalidParams, match="from 1 to 99"):
        client.ui_set_text("100", name="Count")
    with pytest.raises(InvalidParams, match="one line"):
        client.ui_set_text("a\nb", name="Email")
    with pytest.raises(NotFound, match='Did you mean "Large"'):
        client.ui_select("Lurge", name="Size")
    with pytest.raises(InvalidParams, match="not a field"):
        client.ui_set_text("a", ref=client.ui_find(name="Submit")[0]["ref"])


def test_a_value_that_the_app_cuts_is_an_error(client, desk):
    with pytest.raises(BackendError, match='holds "ABC" instead'):
        client.ui_set_text("ABCDE", name="Initials")


@pytest.mark.parametrize(
    ("locator", "words"),
    [
        ({}, "give name, role or ref"),
        ({"ref": "a1", "name": "Save"}, "Leave out"),
        ({"role": "buton"}, "Did you mean button"),
        ({"name": " "}, "white space"),
    ],
)
def test_a_malformed_locator_is_refused(client, locator, words):
    with pytest.raises(InvalidParams, match=words):
        client.ui_click(**locator, dry_run=True)


def test_a_modal_dialog_is_readable_and_shields_its_window(client, desk):
    client.ui_click(name="Ask")
    client.ui_find(name="Yes")
    assert 'label "Sure?"' in client.ui_snapshot(window_id="Question")["text"]
    with pytest.raises(NotFound, match="behind the dialog"):
        client.ui_click(name="Remove", **SOON)
    client.ui_click(name="Yes")
    assert desk["clicks"]() == ["Ask", "answer 1"]


def test_qt_hears_of_ticks_and_is_usable_beside_a_dialog_that_is_not_modal(bench, client):
    main = open_tree(bench, "qt", script="dialogs.py")
    assert client.ui_set_text("3", name="Height")["name"] == "Height"
    for name in ("Bold", "Metric"):
        assert "checked" in client.ui_click(name=name)["states"]
    client.ui_click(name="Show tools")
    client.ui_find(name="Hammer")
    client.ui_click(name="Remove")
    assert main["clicks"]() == ["Bold", "Metric", "Show tools", "Remove"]


def test_gtk4_has_named_tabs_and_disables_what_a_disabled_box_holds(bench, client):
    main = open_tree(bench, "gtk4", script="dialogs.py")
    with pytest.raises(NotFound, match="is disabled"):
        client.ui_set_text("a", role="textbox", **SOON)
    client.ui_select("Advanced", role="tablist")
    client.ui_click(name="General", role="tab")
    assert main["clicks"]()[-2:] == ["page 1", "page 0"]


def test_switches_tick_boxes_and_calendars_go_by_their_labels(bench, client):
    settings = open_tree(bench, "settings")
    text = without_refs(client.ui_snapshot()["text"])
    assert '  button "Ink"\n  calendar "Day"\n  textbox\n  label "A remark"\n' in text
    client.ui_click(name="Dark mode")
    becomes(settings["clicks"], ["switched"])
    assert "checked" in client.ui_click(name="Pears")["states"]
    assert settings["clicks"]() == ["switched", "Pears"]
    with pytest.raises(BackendError, match="still not checked"):
        client.ui_click(name="Stuck", **SOON)


def test_a_near_miss_is_not_taken(bench, client):
    settings = open_tree(bench, "settings")
    with pytest.raises(InvalidParams, match="read-only"):
        client.ui_set_text("Ada", name="Name", **SOON)
    for name in ("Room 1", "ок"):
        with pytest.raises(NotFound):
            client.ui_click(name=name, **SOON)
    # It has a Name, a table and a Save.
    with pytest.raises(NotFound, match="No open or save dialog"):
        client.ui_choose_file(str(bench.folder / "a.txt"), **SOON)
    assert (client.ui_get_text(name="Last name")["text"], settings["clicks"]()) == ("", [])


def test_an_ambiguous_name_lists_its_matches(client, desk):
    with pytest.raises(InvalidParams, match="more than one") as refusal:
        client.ui_click(name="Twin")
    first, second = refusal.value.details["matches"]
    assert first["bounds"]["y"] < second["bounds"]["y"]
    assert client.ui_click(name="Twin", nth=-1)["ref"] == second["ref"]
    with pytest.raises(NotFound, match="among 2 matches"):
        client.ui_click(name="Twin", nth=2, **SOON)
    assert desk["clicks"]() == ["Twin"]


def test_a_miss_names_the_nearest(client, desk):
    with pytest.raises(NotFound, match='Did you mean the button "Remove"') as refusal:
        client.ui_click(name="Remvoe", **SOON)
    assert refusal.value.details["timed_out"]
    with pytest.raises(NotFound):
        client.ui_click(name="OK", **SOON)  # As in Bookmarks.
    assert desk["clicks"]() == []


def test_it_waits_for_the_exact_name_to_be_enabled(client, desk):
    with pytest.raises(NotFound, match="is disabled"):
        client.ui_click(name="Send", **SOON)
    client.ui_click(name="Prepare")
    client.ui_click(name="Send")
    client.ui_click(name="later")
    assert desk["clicks"]() == ["Prepare", "Send", "Send later"]


def test_it_waits_for_a_window_to_open(daemon, bench):
    replies = []
    click = daemon.client().ui_click
    waiter = threading.Thread(
        target=lambda: replies.append(click(name="Ask", window_id="Desk", timeout_ms=60000))
    )
    waiter.start()
    desk = open_tree(bench, "desk")
    waiter.join()
    assert (replies[0]["source"], desk["clicks"]()) == ("accessibility", ["Ask"])


def test_a_tab_shows_its_page(client, desk):
    assert "Reset advanced" not in client.ui_snapshot()["text"]
    assert client.ui_select("Advanced", role="tablist")["value"] == "Advanced"
    client.ui_click(name="Reset")
    assert "selected" in client.ui_click(name="General")["states"]
    client.ui_click(name="Reset")
    assert desk["clicks"]() == ["Reset advanced", "Reset general"]
    client.ui_click(name="my_notes")
    assert client.ui_get_text(name="my_notes")["text"] == "notes"


def test_refs_last_and_since_gives_what_changed(bench, client, desk):
    # The app learns of its focus a little after the desktop.
    first = until(lambda: "focused" in (found := client.ui_snapshot())["text"] and found)
    doomed, remove = (client.ui_find(name=name)[0]["ref"] for name in ("Doomed", "Remove"))
    assert f'button "Doomed" [{doomed}]' in first["text"]
    assert client.ui_snapshot(since=first["snapshot_id"])["text"] == "(No change.)"
    fewer = client.ui_snapshot(since=first["snapshot_id"], max_nodes=2, format="json")
    assert fewer["removed"] == []
    client.ui_click(ref=remove)
    client.ui_click(name="Prepare")
    client.ui_find(name="Ready")
    changes = client.ui_snapshot(since=first["snapshot_id"])["text"]
    assert without_refs(changes).splitlines() == [
        '- button "Doomed"',
        '~ button "Send"',
        '+ label "Ready"',
    ]
    assert client.ui_snapshot(since=first["snapshot_id"], format="json")["removed"] == [doomed]
    with pytest.raises(NotFound, match="stale: its element has gone"):
        client.ui_click(ref=doomed)
    client.windows_close(desk["id"])
    open_tree(bench, "desk")
    assert client.ui_find(name="Remove")[0]["ref"] != remove
    for ref, words in ((remove, "its window has closed"), ("e1", "unknown")):
        with pytest.raises(NotFound, match=words):
            client.ui_click(ref=ref, timeout_ms=3600000)
    with pytest.raises(NotFound, match="without since"):
        client.ui_snapshot(since="s1")


def test_a_hung_app_gets_an_answer_and_stalls_no_other(daemon, bench, client):
    bench.script("forms.py", "gtk3", file := bench.folder / "order")
    desk = open_tree(bench, "desk")
    client.ui_find(name="Ask")
    with hung(desk):
        snapshot = daemon.client().ui_snapshot()
        assert snapshot["truncated"]
        assert "does not answer" in snapshot["text"]
        with pytest.raises(BackendError, match="does not answer"):
            client.ui_click(name="Remove", window_id=desk["id"], **SOON)
        # The window that has the focus may have a Submit too.
        with pytest.raises(BackendError, match="does not answer"):
            client.ui_click(name="Submit", **SOON)
        assert client.ui_find(name="Submit")
        assert not file.exists()
        client.ui_click(name="Submit", window_id="Order")
        assert file.exists()
    client.ui_click(name="Bookmarks")
    assert desk["clicks"]() == ["Bookmarks"]


def test_an_app_that_hangs_before_it_is_first_asked(bench, client, desk):
    with hung(desk):
        assert "does not answer" in client.ui_snapshot(**SOON)["text"]
    client.ui_click(name="Bookmarks")
    assert desk["clicks"]() == ["Bookmarks"]


def test_a_long_list_is_read_where_it_is_scrolled_to(bench, client):
    rows = open_tree(bench, "rows", 100000)
    client.ui_click(name="Row 50003")
    becomes(lambda: rows["clicks"]()[-1:], ["Row 50003"])
    snapshot = client.ui_snapshot()
    assert snapshot["truncated"]
    assert re.search(r'header "Rows".*"Row 50001"', snapshot["text"], re.DOTALL)
    assert len(snapshot["text"]) < 2000
    assert client.ui_get_text(role="table")["truncated"]


def test_a_large_tree_is_cut_to_max_nodes_and_searched_whole(bench, client):
    grid = open_tree(bench, "buttons", 2000)
    snapshot = client.ui_snapshot(max_nodes=30)
    assert snapshot["truncated"]
    assert (snapshot["text"].count("button"), "offscreen" in snapshot["text"]) == (29, False)
    clicked = client.ui_click(name="B1999")
    assert client.ui_click(ref=clicked["ref"])["name"] == "B1999"
    assert grid["clicks"]() == ["B1999"] * 2


def test_reading_changes_nothing_and_starts_no_screen_reader():
    with X11Desktop() as desktop, Daemon(make_accessible(desktop)) as daemon:

        def status():
            launcher = "org.a11y.Bus", "/org/a11y/bus", PROPERTIES
            (found,) = desktop.bus.call(*launcher, "GetAll", "s", "org.a11y.Status")
            return {name for name, (_, is_on) in found.items() if is_on}

        client = daemon.client()
        with Workbench(desktop, client) as bench:
            desk = open_tree(bench, "desk")
            assert client.system_health()["ok"]
            assert status() == set()
            before = client.ui_snapshot()
            client.ui_snapshot(format="json")
            client.ui_get_text(name="Initials")
            client.screenshot(marks=True)
            assert status() == {"IsEnabled"}
            assert client.ui_snapshot()["text"] == before["text"]
            assert desk["clicks"]() == []


def test_a_confined_profile_reaches_no_other_app(daemon, bench, client):
    bench.script("forms.py", "gtk3", bench.folder / "order")
    desk = open_tree(bench, "desk")
    (ask,), snapshot = client.ui_find(name="Ask"), client.ui_snapshot()
    confined = daemon.client()
    confined.profile_use("forms")
    for locator in ({"name": "Ask"}, {"ref": ask["ref"]}, {"name": "Ask", "window_id": "Desk"}):
        with pytest.raises(NotFound) as refusal:
            confined.ui_click(**locator, **SOON)
        assert "Remove" not in refusal.value.message
    own = confined.ui_snapshot(window_id="Order", since=snapshot["snapshot_id"], format="json")
    assert not re.search(f'Ask|"{ask["ref"]}"', json.dumps(own))
    assert confined.ui_find(name="Submit")
    assert desk["clicks"]() == []


def test_a_pause_stops_an_elements_own_action(client, desk):
    client.control_pause()
    try:
        with pytest.raises(PermissionDenied):
            client.ui_click(name="Bookmarks")
    finally:
        client.control_resume()
    assert desk["clicks"]() == []


def test_choosing_a_file_replaces_nothing_unasked(bench, client):
    (old := bench.folder / "old.txt").write_text("Old")
    printed = bench.launch_printing("zenity", "--file-selection", "--save")
    with pytest.raises(InvalidParams, match="overwrite"):
        client.ui_choose_file(str(old))
    with pytest.raises(NotFound, match="folder"):
        client.ui_choose_file(str(bench.folder / "no/such.txt"))
    # The dialog would complete this to old.txt.
    client.ui_choose_file(new := str(bench.folder / "old"))
    becomes(printed, f"{new}\n")


def test_with_no_window_a_snapshot_says_what_to_do(client):
    with pytest.raises(NotFound, match="Give a window_id"):
        client.ui_snapshot()


def test_an_open_dialog_needs_a_file_that_exists(bench, client):
    with pytest.raises(NotFound, match="No open or save dialog"):
        client.ui_choose_file("/tmp/a.txt", **SOON)
    printed = bench.launch_printing("zenity", "--file-selection")
    with pytest.raises(NotFound, match="does not exist"):
        client.ui_choose_file(str(file := bench.folder / "a b#%.txt"))
    file.touch()
    client.ui_choose_file(str(file))
    becomes(printed, f"{file}\n")


def test_a_terminal_that_shows_the_name_loses_to_a_button(bench, client, desk):
    bench.launch("xterm", "-fa", "DejaVu Sans Mono", "-e", "sh", "-c", "echo Bookmarks; cat")
    snapshot = until(lambda: "Bookmarks" in (found := client.ui_snapshot())["text"] and found)
    assert snapshot["source"] == "ocr"
    assert client.ui_click(name="Bookmarks")["source"] == "accessibility"
    assert desk["clicks"]() == ["Bookmarks"]


def test_by_ocr_no_keys_follow_a_click_on_a_disabled_field(bench, client):
    bench.script("no_tree.py", "tk", file := bench.folder / "parcel", app_id="tk")
    for text in ("", "Lisbon"):  # The second time it is empty, and has the cursor already.
        reply = client.ui_set_text(text, name="Town")
    assert (reply["role"], reply["states"]) == ("textbox", [])
    with pytest.raises(BackendError, match="nothing was typed"):
        client.ui_set_text("Portugal", name="Country")
    client.ui_click(name="Send")
    becomes(lambda: file.exists() and file.read_text(), "unknown|Lisbon")


def test_with_no_bus_doctor_says_so_and_ocr_serves():
    with X11Desktop() as desktop, Daemon(desktop) as daemon:
        report = daemon.cli("doctor", check=False).stdout.decode()
        assert re.search(r"^lack +accessibility\s+There is no accessibility bus", report, re.M)
        with Workbench(desktop, client := patient(daemon.client())) as bench:
            desk = open_tree(bench, "desk")
            assert client.ui_click(name="Bookmarks", role="button")["source"] == "ocr"
            becomes(desk["clicks"], ["Bookmarks"])
            with pytest.raises(NotSupported, match="no accessibility tree"):
                client.ui_select("Advanced", name="General")


def test_the_headless_desktop_has_trees_and_the_command_line_prints_them(sandbox):
    with Daemon(sandbox, "--headless") as daemon, Workbench(sandbox, daemon.client()) as bench:
        bench.script("forms.py", "qt", file := bench.folder / "order")
        daemon.cli("ui", "set-text", "Ada", "--name", "First name")
        daemon.cli("ui", "click", "Submit")
        assert json.loads(file.read_text())["First name"] == "Ada"
        shown = bench.client.terminal_create(command=[*DESKBRID, "ui", "snapshot"])
        output = bench.client.terminal_read(shown["terminal_id"], until="--since", wait_ms=30000)
        assert re.search(r'^  textbox "First name" \[\w+\].* = "Ada"$', output["output"], re.M)


def test_a_page_that_scripts_its_controls(bench, client):
    posts = bench.page(
        """<title>Page</title>
        <script>const post = body => fetch("/", {method: "POST", body})</script>
        <div contenteditable role=textbox aria-multiline=true aria-label=Rich><p>One<p>Two</div>
        <input aria-label=Fixed readonly value=kept> <input type=range aria-label=Volume>
        <div style="height: 3000px"></div><div onclick="post(document.body.firstElementChild
        .innerText.trim() + document.querySelector('[type=range]').value)">Far below</div>"""
    )
    assert client.ui_get_text(name="Rich", timeout_ms=1000 * PATIENCE)["text"] == "One\nTwo"
    assert client.ui_find(name="Fixed")[0]["states"] == ["readonly"]
    client.ui_set_text("Three", name="Rich")
    client.ui_set_text("30", name="Volume")
    client.ui_click(name="Far below")
    assert posts.get(timeout=PATIENCE) == "Three30"


def test_a_page_with_a_dialog_a_date_and_a_bare_editor(bench, client):
    posts = bench.page(
        """<title>Page</title><label>When <input type=date></label>
        <input aria-label=PIN style="-webkit-text-security: disc" id=pin>
        <p>Comment</p><div contenteditable id=comment></div>
        <button onclick="cover.hidden = false">Send</button><button>Behind</button>
        <div id=cover hidden style="position: fixed; inset: 0"><div role=dialog aria-modal=true
        aria-label=Sure><button onclick="fetch('/', {method: 'POST', body: comment.innerText +
        pin.value})">Send</button></div></div>"""
    )
    client.ui_set_text("Hello", name="Comment", timeout_ms=1000 * PATIENCE)
    assert client.ui_set_text("1234", name="PIN")["value"] is None
    assert client.ui_find(name="Year")[0]["role"] == "spinbutton"
    client.ui_click(name="Send")
    client.ui_find(name="Sure")
    with pytest.raises(NotFound, match='behind the dialog "Sure"'):
        client.ui_click(name="Behind", **SOON)
    client.ui_click(name="Send")
    assert posts.get(timeout=PATIENCE) == "Hello1234"


WEB_VIEW = """
import sys, gi
gi.require_versions({"Gtk": "3.0", "WebKit2": "4.1"})
from gi.repository import Gtk, WebKit2
(view := WebKit2.WebView()).load_html(sys.argv[1])
view.connect("notify::title", lambda *_: print(view.get_title(), flush=True))
Gtk.Window(child=view, default_width=500, default_height=400).show_all()
Gtk.main()
"""


@pytest.mark.slow
def test_webkit_has_its_page_in_another_process_and_no_elements_for_text(bench, client):
    page = """<div>Send it <a href=#>by post</a> today</div><div><span>Town</span> <input id=town>
        </div><select aria-label=Size id=size><option>Small<option>Large</select>
        <button onclick="document.title = town.value + size.value">Send</button>"""
    printed = bench.launch_printing(SYSTEM_PYTHON, "-c", WEB_VIEW, page)
    client.ui_find(role="link", timeout_ms=1000 * PATIENCE)
    assert client.ui_get_text(role="document")["text"].split()[:5] == [
        "Send",
        "it",
        "by",
        "post",
        "today",
    ]
    assert client.ui_click(name="today")["bounds"]["width"] < 100
    field = client.ui_set_text("Oslo", name="Town")
    assert client.ui_get_text(ref=field["ref"]) == {"text": "Oslo", "source": "accessibility"}
    client.ui_select("Large", name="Size")
    client.ui_click(name="Send")
    becomes(lambda: printed().split(), ["OsloLarge"])


def test_a_context_menu_belongs_to_its_window(bench, client):
    (file := bench.folder / "a.txt").write_text("Some words")
    bench.launch("mousepad", "--disable-server", file)
    client.ui_click(role="textbox")
    client.input_mouse("click", button="right")
    client.ui_click(name="Delete Line")
    becomes(lambda: client.ui_get_text(role="textbox")["text"], "")


def test_on_sway_a_new_windows_bounds_allow_for_its_title_bar():
    with (
        SwayDesktop() as desktop,
        Daemon(make_accessible(desktop)) as daemon,
        Workbench(desktop, patient(daemon.client())) as bench,
    ):
        bench.script("forms.py", "qt", bench.folder / "order")
        (first,) = bench.client.ui_find(name="Submit")
        becomes(lambda: box_of(desktop.screen(), (255, 0, 0)), first["bounds"])


@pytest.mark.slow
@pytest.mark.timeout(1200 * SLOWNESS)
def test_the_later_gtk4_of_debian_13(bench, client):
    root = debian_root("zenity", "zenity,fonts-dejavu-core", "--variant=apt")
    inside = "--ro-bind", root, "/", "--bind", "/tmp", "/tmp", "--proc", "/proc", "--dev", "/dev"
    zenity = "env", "GDK_DEBUG=no-portals", "bwrap", *inside, "zenity"
    (file := bench.folder / "a.txt").touch()
    for options, overwrite in (((), False), (("--save",), True)):
        printed = bench.launch_printing(*zenity, "--file-selection", *options)
        if overwrite:
            with pytest.raises(InvalidParams, match="overwrite"):
                client.ui_choose_file(str(file))
        client.ui_choose_file(str(file), overwrite=overwrite)
        becomes(printed, f"{file}\n")
    form = "--forms", "--add-password=PIN", "--add-combo=Size", "--combo-values=Small|Medium|Large"
    printed = bench.launch_printing(*zenity, *form)
    client.ui_set_text("hunter2", name="PIN")
    assert client.ui_select("Large", name="Size")["value"] == "Large"
    assert "hunter2" not in client.ui_snapshot()["text"]
    client.ui_click(name="OK")
    becomes(printed, "hunter2|Large\n")


@pytest.mark.slow
def test_own_actions_work_where_windows_have_no_places():
    with LabwcDesktop() as desktop, Daemon(make_accessible(desktop)) as daemon:
        client, file = patient(daemon.client()), desktop.home / "order"
        desktop.start(SYSTEM_PYTHON, CHECKOUT / "tests/rigs/forms.py", "gtk3", file)
        client.ui_set_text("Ada", name="First name", timeout_ms=1000 * PATIENCE)
        assert client.ui_click(name="Submit")["bounds"] is None
        assert json.loads(file.read_text())["First name"] == "Ada"
