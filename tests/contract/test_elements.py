"""Elements on every desktop: their places, and what acting on them leaves alone."""

import json

import pytest
from PIL import Image

from deskbrid import NotFound, NotSupported
from deskbrid.protocol.geometry import edges, overlap, rect
from tests.rigs.accessible import Workbench, desktops_with_places, make_accessible, patient
from tests.rigs.desktops import CheckingClient
from tests.rigs.pictures import box_of
from tests.rigs.poll import SLOWNESS, becomes, until
from tests.rigs.sandbox import SYSTEM_PYTHON

RED = (255, 0, 0)
PAGE = """<title>Red</title><body style="margin: 90px">
<button style="background: #f00; border: 0; padding: 9px">Submit</button>"""


@pytest.fixture(scope="module", params=desktops_with_places())
def desktop(request):
    with request.param() as started:
        yield make_accessible(started)


@pytest.fixture
def bench(desktop, daemon):
    with (
        CheckingClient(daemon.socket_path, desktop.unsupported) as client,
        Workbench(desktop, patient(client)) as made,
    ):
        yield made


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt", "gtk3 x2", "qt x1.5", "chromium"])
def test_bounds_are_where_the_element_is_painted(desktop, bench, toolkit):
    name, _, scale = toolkit.partition(" x")
    if name == "chromium":
        bench.page(PAGE)
    else:
        scales = {"GDK_SCALE" if name == "gtk3" else "QT_SCALE_FACTOR": scale} if scale else {}
        bench.script("forms.py", name, bench.folder / "order", **scales)
        if scale:  # So that the button is on the screen.
            bench.client.windows_move_resize("focused", x=100, y=-300 * ("gtk" in name))

    def misfit():
        (found,) = bench.client.ui_find(name="Submit")
        painted = box_of(desktop.screen(), RED)
        if not painted:
            return "unpainted"
        pairs = zip(
            edges(overlap(found["bounds"], rect(0, 0, *desktop.size))), edges(painted), strict=True
        )
        offsets = [ours - seen for ours, seen in pairs]
        if name == "gtk4":  # It leaves out a widget's padding, and is off by that.
            offsets = [(a + b) // 2 for a, b in zip(offsets[:2], offsets[2:], strict=True)]
        return offsets if max(map(abs, offsets)) > 3 else None

    becomes(misfit, None)


def test_an_elements_own_action_leaves_the_pointer_and_focus_alone(bench):
    client, file = bench.client, bench.folder / "order"
    form = bench.script("forms.py", "gtk3", file)
    other = bench.script("trees.py", "desk", bench.folder / "clicks")
    place = client.input_mouse("move", 3, 3)
    client.ui_set_text("Ada", name="First name")
    client.ui_select("Large", name="Size", window_id=form["id"])
    assert client.ui_click(name="Submit")["window_id"] == form["id"]
    order = json.loads(file.read_text())
    assert (order["First name"], order["Size"]) == ("Ada", "Large")
    assert client.input_mouse_position() == place
    assert client.windows_get("focused")["id"] == other["id"]


def test_qts_modal_dialog_shields_its_window(bench):
    client, file = bench.client, bench.folder / "clicks"
    main = bench.script("dialogs.py", "qt", file)
    client.ui_click(name="Ask")
    client.ui_find(name="Yes")
    with pytest.raises(NotFound, match='behind the dialog "Question"'):
        client.ui_click(name="Remove", window_id=main["id"], timeout_ms=1000 * SLOWNESS)
    client.ui_click(name="Yes")
    client.ui_click(name="Remove")
    assert file.read_text().split() == ["Ask", "Yes", "Remove"]


def test_marks_outline_each_control_at_any_size(bench):
    client = bench.client
    window = bench.script("forms.py", "qt", bench.folder / "order")
    (field,) = client.ui_find(name="Email")
    until(lambda: box_of(bench.desktop.screen(), RED))
    shot = client.screenshot(window_id=window["id"], marks=True, max_size=400)
    assert f'textbox "Email" [{field["ref"]}]' in shot["marks"]
    assert not any("Refund" in line for line in shot["marks"])
    x, y = (round((field["bounds"][k] - shot["region"][k]) * shot["scale"]) for k in "xy")
    image = Image.open(shot["path"]).convert("RGB")
    around = [image.getpixel((x + step, y + 3)) for step in (-1, 0, 1)]
    assert any(max(pixel) - min(pixel) > 100 for pixel in around)


GTK4_APP = """
import sys, gi
gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk

def note(line):
    with open(sys.argv[2], "a") as file:
        print(line, file=file)

def ticks(are_labelled):
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for name in ("Apples", "Pears", "Plums", "Lemons"):
        tick = Gtk.CheckButton(label=name if are_labelled else None, halign=Gtk.Align.START)
        tick.update_property([Gtk.AccessibleProperty.LABEL], [name])
        tick.connect("toggled", lambda _, name=name: note(name))
        box.append(tick)
    style = Gtk.CssProvider()
    style.load_from_data(b"* { padding: 56px 0 0 50px }")
    box.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
    return box

def rows():
    names = [f"Town {number}" for number in range(300)]
    names[250] = "Port Royal"
    chosen = Gtk.SingleSelection(model=Gtk.StringList.new(names))
    chosen.connect("selection-changed", lambda *_: note(names[chosen.get_selected()]))
    factory = Gtk.SignalListItemFactory()
    factory.connect("setup", lambda _, row: row.set_child(Gtk.Label()))
    factory.connect("bind", lambda _, row: row.get_child().set_text(names[row.get_position()]))
    return Gtk.ScrolledWindow(child=Gtk.ListView(model=chosen, factory=factory))

child = rows() if sys.argv[1] == "rows" else ticks(sys.argv[1] == "labelled")
Gtk.Window(title="Market", child=child, default_width=400, default_height=400).present()
GLib.MainLoop().run()
"""


def open_gtk4(bench, kind):
    """Returns a probe for what was ticked or selected."""
    (file := bench.folder / "notes").touch()
    bench.launch(SYSTEM_PYTHON, "-c", GTK4_APP, kind, file)
    return lambda: file.read_text().splitlines()


def test_a_real_click_allows_for_lopsided_padding(bench):
    ticked = open_gtk4(bench, "labelled")
    for name in (names := ["Plums", "Apples", "Lemons"]):
        bench.client.ui_click(name=name)
    assert ticked() == names


def test_with_no_text_to_go_by_a_real_click_hits_or_is_refused(bench):
    ticked, wanted = open_gtk4(bench, "bare"), []
    try:
        bench.client.ui_click(role="checkbox", nth=2)
        wanted.append("Plums")
    except NotSupported as error:
        assert "nothing was clicked" in error.message
    assert ticked() == wanted


@pytest.mark.slow
def test_rows_that_gtk4_has_yet_to_make_are_selected(bench):
    client, selected = bench.client, open_gtk4(bench, "rows")
    for name in ("Town 280", "Royal", "Town 3"):
        client.ui_select(name, role="list")
    with pytest.raises(NotFound, match="no option"):
        client.ui_select("Atlantis", role="list")
    assert selected() == ["Town 280", "Port Royal", "Town 3"]
    assert '"Town 3"' in client.ui_snapshot()["text"]
