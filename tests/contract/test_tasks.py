"""Whole tasks in real apps, with no sleep and no coordinate, each judged by what it leaves."""

import json
import urllib.parse
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.rigs.accessible import Workbench, desktops_with_places, make_accessible, patient
from tests.rigs.daemon import Daemon
from tests.rigs.desktops import CheckingClient
from tests.rigs.poll import PATIENCE, SLOWNESS, becomes, until
from tests.rigs.sandbox import SYSTEM_PYTHON
from tests.rigs.x11 import X11Desktop

MIXED = "Héllo wörld, Привет, 日本語, مرحبا 😀"
TASKS = []


def task(function):
    TASKS.append(function)
    return function


@pytest.fixture(scope="module", params=desktops_with_places())
def desktop(request):
    with request.param() as started:
        yield make_accessible(started)


def perform(each, desktop, daemon):
    with (
        CheckingClient(daemon.socket_path, desktop.unsupported) as client,
        Workbench(desktop, client) as bench,
    ):
        if each.__name__.endswith("_by_ocr"):
            # On a desktop that gives no pictures, the refusal ends the test.
            client.screenshot()
        each(patient(client), bench)


def content(path):
    return lambda: path.read_text() if path.exists() else None


@task
def mousepad_saves_mixed_scripts_in_one_batch(client, bench):
    file = bench.folder / "заметка 1.txt"
    steps = [
        bench.launching("mousepad", "--disable-server"),
        {"type": "ui.click", "role": "textbox"},
        {"type": "input.keyboard", "action": "type", "text": MIXED},
        {"type": "ui.click", "name": "File"},
        {"type": "ui.click", "name": "Save As"},
        {"type": "ui.choose_file", "path": str(file)},
        {"type": "ui.find", "role": "textbox", "window_id": file.name},
        {"type": "ui.snapshot", "window_id": file.name},
    ]
    patience = {"timeout_ms": 5000 * SLOWNESS} if SLOWNESS > 1 else {}
    results = client.batch([patience | step for step in steps])["results"]
    assert file.read_text() == MIXED
    assert MIXED in results[-1]["data"]["text"]


@task
def mousepad_opens_a_file_and_replaces_a_word(client, bench):
    (file := bench.folder / "pets.txt").write_text("One cat, two cats.\n")
    # Its name starts with the other's, so that the dialog has something to complete.
    (bench.folder / "pets.txt.bak").write_text("Not this one.\n")
    bench.launch("mousepad", "--disable-server")
    client.ui_click(name="File")
    client.ui_click(name="Open")
    client.ui_choose_file(str(file))
    client.ui_click(name="Search", window_id="pets.txt")
    client.ui_click(name="Find and Replace")
    client.ui_set_text("cat", name="Search for")
    client.ui_set_text("żółw", name="Replace with")
    client.ui_click(name="Replace all in")
    # Releases count "occurrences" or "matches".
    client.ui_find(name="2", role="label")
    client.ui_click(name="Replace All", role="button")
    client.ui_click(name="Close", role="button", nth=-1)
    client.ui_click(name="File")
    client.ui_click(name="Save", role="menuitem")
    becomes(content(file), "One żółw, two żółws.\n")


@task
def zenity_form_is_filled_by_its_labels(client, bench):
    printed = bench.launch_printing(
        *("zenity", "--forms", "--add-entry=First name", "--add-entry=Last name"),
        *("--add-password=Password", "--add-combo=Size", "--combo-values=Small|Medium|Large"),
    )
    client.ui_set_text("Lovelace", name="Last name")
    client.ui_set_text("Ада", name="First name")
    client.ui_set_text("s3cret", name="Password")
    client.ui_select("Medium", name="Size")
    client.ui_click(name="OK")
    becomes(printed, "Ада|Lovelace|s3cret|Medium\n")


@task
def zenity_list_gives_a_row_far_below(client, bench):
    rows = (word for number in range(150) for word in (f"Town {number}", f"{number}000"))
    printed = bench.launch_printing("zenity", "--list", "--column=Town", "--column=People", *rows)
    client.ui_select("Town 120", role="table")
    client.ui_click(name="OK")
    becomes(printed, "Town 120\n")


@task
def zenity_slider_takes_a_number(client, bench):
    printed = bench.launch_printing("zenity", "--scale", "--text=Volume", "--value=10")
    client.ui_set_text("73", role="slider")
    client.ui_click(name="OK")
    becomes(printed, "73\n")


def fill_order(client):
    order = {"First name": "Ада", "Last name": "日本語 😀", "Email": "ada@example.org"}
    order |= {"Password": "s3cret é", "Notes": "Two\nlines"}
    for name, text in order.items():
        client.ui_set_text(text, name=name)
    client.ui_select("Large", name="Size")
    client.ui_set_text("12", name="Count")
    assert "checked" in client.ui_click(name="Gift wrap")["states"]
    client.ui_click(name="Submit")
    return order


def order_in(toolkit, client, bench):
    bench.script("forms.py", toolkit, file := bench.folder / "order.json")
    order = fill_order(client)
    assert json.loads(file.read_text()) == order | {"Size": "Large", "Count": 12, "Gift wrap": True}


@task
def gtk4_form_is_submitted(client, bench):
    order_in("gtk4", client, bench)


@task
def gnome_text_editor_saves(client, bench):
    bench.launch("gnome-text-editor", "--standalone")
    client.ui_set_text(MIXED, role="textbox")
    client.input_keyboard("combo", keys="ctrl+s")
    client.ui_choose_file(str(file := bench.folder / "note.txt"))
    becomes(content(file), MIXED + "\n")


@task
def qt_form_is_submitted(client, bench):
    order_in("qt", client, bench)


@task
def featherpad_saves_over_a_file(client, bench):
    (file := bench.folder / "old.txt").write_text("Old")
    bench.launch("featherpad", "--standalone")
    client.ui_set_text(MIXED, role="textbox", nth=0)
    client.ui_click(name="Save")
    client.ui_choose_file(str(file), overwrite=True)
    becomes(content(file), MIXED + "\n")


ORDER_PAGE = """<title>Order</title><form method=post>
<table><tr><td>First name<td><input name="First name" value=old>
<tr><td>Last name<td><input name="Last name"></table>
<p><label>Email <input name=Email></label> <input type=password name=Password placeholder=Password>
<p><label for=size>Size</label> <select id=size name=Size><option>Small<option>Large</select>
<label>Count <input type=number name=Count value=1></label>
<div>Notes</div><textarea name=Notes></textarea>
<div style="height: 3000px"></div>
<label><input type=checkbox name=Gift>Gift wrap</label> <button>Submit</button></form>"""


@task
def chromium_posts_a_long_form(client, bench):
    posts = bench.page(ORDER_PAGE)
    client.ui_find(name="Submit", timeout_ms=1000 * PATIENCE)
    order = fill_order(client) | {"Size": "Large", "Count": "12", "Gift": "on"}
    posted = dict(urllib.parse.parse_qsl(posts.get(timeout=PATIENCE)))
    assert posted == order | {"Notes": "Two\r\nlines"}


SHOP_PAGE = """<title>Shop</title><a href=# onclick="setTimeout(show, 300)">Show offers</a>
<div id=offers></div><script>
const show = () => offers.innerHTML = `<p>Your code is <b>K7-42</b></p><div style="height: 2000px">
  </div><input aria-label=Code id=code> <button id=go disabled onclick=send()>Redeem</button>`;
oninput = () => setTimeout(() => go.disabled = false, 300);
const send = () => fetch("/", {method: "POST", body: code.value});
</script>"""


@task
def chromium_waits_for_a_page_that_changes(client, bench):
    posts = bench.page(SHOP_PAGE)
    client.ui_click(name="Show offers", timeout_ms=1000 * PATIENCE)
    code = client.ui_get_text(name="Your code is")["text"].split()[-1]
    client.ui_set_text(code, name="Code")
    client.ui_click(name="Redeem")
    assert posts.get(timeout=PATIENCE) == "K7-42"


UPLOAD_PAGE = """<title>Upload</title><label>Letter <input type=file
onchange="fetch('/', {method: 'POST', body: files[0]})"></label>"""


@task
def chromium_uploads_a_file(client, bench):
    (file := bench.folder / "létter.txt").write_text(MIXED)
    (bench.folder / "létter.txt.bak").write_text("Not this one")
    posts = bench.page(UPLOAD_PAGE)
    client.ui_click(name="Letter", role="button", timeout_ms=1000 * PATIENCE)
    client.ui_choose_file(str(file))
    assert posts.get(timeout=PATIENCE) == MIXED


def parts_of(file, tag):
    until(lambda: zipfile.is_zipfile(file))
    with zipfile.ZipFile(file) as archive:
        return ElementTree.fromstring(archive.read("content.xml")).findall(f".//{{*}}{tag}")


@task
def writer_saves_a_text_with_a_table(client, bench):
    bench.office("--writer")
    client.ui_set_text(f"teh first line\n{MIXED}", role="document", timeout_ms=2000 * PATIENCE)
    client.ui_click(name="Table", role="menu")
    client.ui_click(name="Insert Table")
    client.ui_set_text("3", name="Columns")
    client.ui_set_text("4", name="Rows")
    client.ui_click(name="Insert", role="button")
    client.ui_click(name="File", role="menu")
    client.ui_click(name="Save As")
    client.ui_choose_file(str(file := bench.folder / "report.odt"))
    texts = ["".join(paragraph.itertext()) for paragraph in parts_of(file, "p")]
    assert list(filter(None, texts)) == ["teh first line", MIXED]
    assert len(parts_of(file, "table-cell")) == 12


@task
def calc_sums_cells_among_billions(client, bench):
    bench.office("--calc")
    client.ui_find(name="A1", timeout_ms=2000 * PATIENCE)
    for cell, text in (("B2", "19"), ("B3", "23"), ("C4", "=B2+B3")):
        client.ui_set_text(text, name=cell)
    client.input_keyboard("combo", keys="ctrl+s")
    client.ui_choose_file(str(file := bench.folder / "sums.ods"))
    assert [paragraph.text for paragraph in parts_of(file, "table-cell/{*}p")] == ["19", "23", "42"]


@task
def xterm_menu_is_clicked_by_ocr(client, bench):
    script, file = Path(__file__).parents[1] / "rigs/no_tree.py", bench.folder / "fruit"
    font = "-fa", "DejaVu Sans Mono", "-fs", "10"
    bench.launch("xterm", *font, "-e", SYSTEM_PYTHON, script, "menu", file)
    assert client.ui_click(name="Lemons")["source"] == "ocr"
    becomes(content(file), "Lemons")


@task
def tk_form_is_filled_by_ocr(client, bench):
    bench.script("no_tree.py", "tk", file := bench.folder / "parcel", app_id="tk")
    assert client.ui_set_text("Lisbon", name="Town")["source"] == "ocr"
    client.ui_set_text("Harbour Road", name="Street")
    client.ui_click(name="Send")
    becomes(content(file), "Harbour Road|Lisbon")


every_task = pytest.mark.parametrize("each", TASKS, ids=lambda each: each.__name__)


@every_task
@pytest.mark.slow_on("writer_saves_a_text_with_a_table", "calc_sums_cells_among_billions")
@pytest.mark.timeout(120 * SLOWNESS)
def test_task(each, desktop, daemon):
    perform(each, desktop, daemon)


@every_task
@pytest.mark.slow
@pytest.mark.timeout(1200 * SLOWNESS)
def test_twenty_times_running(each):
    with X11Desktop() as desktop, Daemon(make_accessible(desktop)) as daemon:
        for _ in range(20):
            perform(each, desktop, daemon)
