"""GTK 3 apps with awkward trees. Run: trees.py KIND FILE. Each click adds a line to FILE."""

import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

KIND, FILE = sys.argv[1:3]
window = Gtk.Window(title=KIND.title(), default_width=500, default_height=400)


def note(line):
    with open(FILE, "a") as file:
        print(line, file=file)


def button(name, then=None, **options):
    made = Gtk.Button(label=name, **options)
    made.connect("clicked", lambda _: (note(name), then and then()))
    return made


def column(*widgets):
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=4, valign=Gtk.Align.START)
    for widget in widgets:
        box.add(widget)
    return box


def ask():
    dialog = Gtk.MessageDialog(transient_for=window, modal=True, title="Question", text="Sure?")
    dialog.add_buttons("No", 0, "Yes", 1)
    note(f"answer {dialog.run()}")
    dialog.destroy()


def desk():
    def later():
        late.set_sensitive(True)
        box.add(Gtk.Label(label="Ready", visible=True))

    doomed, late = button("Doomed"), button("Send", sensitive=False)
    short = Gtk.Entry(max_length=3, placeholder_text="Initials")
    short.connect("changed", lambda _: note("changed"))
    tabs = Gtk.Notebook()
    for name in ("General", "Advanced"):
        tabs.append_page(button(f"Reset {name.lower()}"), Gtk.Label(label=name))
    tabs.append_page(Gtk.Label(label="notes"), Gtk.Label(label="my_notes"))
    box = column(
        *(button("Ask", ask), button("Remove", doomed.destroy), doomed, button("Twin")),
        *(button("Twin"), button("Prepare", lambda: GLib.timeout_add(700, later)), late),
        *(button("Send later"), button("Bookmarks"), short, tabs),
    )
    return box


def settings():
    store = Gtk.ListStore(bool, str)
    for name in ("Apples", "Pears"):
        store.append([False, name])

    def toggled(_, row):
        store[row][0] = not store[row][0]
        note(store[row][1])

    tick, table = Gtk.CellRendererToggle(), Gtk.TreeView(model=store)
    tick.connect("toggled", toggled)
    table.append_column(Gtk.TreeViewColumn("Buy", tick, active=0))
    table.append_column(Gtk.TreeViewColumn("Fruit", Gtk.CellRendererText(), text=1))
    switch, stuck = Gtk.Switch(halign=Gtk.Align.START), Gtk.CheckButton(label="Stuck")
    switch.connect("notify::active", lambda *_: note("switched"))
    stuck.connect("toggled", lambda _: stuck.set_active(False))
    fields = {"Name": Gtk.Entry(editable=False), "Last name": Gtk.Entry(), "Dark mode": switch}
    grid = Gtk.Grid(column_spacing=8)
    for row, (name, widget) in enumerate(
        {**fields, "Ink:": Gtk.ColorButton(), "Day": Gtk.Calendar()}.items()
    ):
        grid.attach(Gtk.Label(label=name), 0, row, 1, 1)
        grid.attach(widget, 1, row, 1, 1)
    grid.attach(Gtk.Entry(), 0, 9, 1, 1)
    grid.attach(Gtk.Label(label="A remark", xalign=0), 1, 9, 1, 1)
    return column(grid, stuck, table, button("Save"), button("Room 12"), button("Блок"))


def buttons():
    lines = [Gtk.Box() for _ in range(int(sys.argv[3]) // 50)]
    for number in range(50 * len(lines)):
        lines[number // 50].add(button(f"B{number}"))
    return Gtk.ScrolledWindow(child=column(*lines, Gtk.Entry(placeholder_text="Initials")))


def rows():
    store = Gtk.ListStore(str)
    for number in range(int(sys.argv[3])):
        store.insert_with_valuesv(-1, [0], [f"Row {number}"])
    table = Gtk.TreeView(model=store, fixed_height_mode=True)
    heading = Gtk.TreeViewColumn("Rows", Gtk.CellRendererText(), text=0)
    heading.set_sizing(Gtk.TreeViewColumnSizing.FIXED)
    table.append_column(heading)
    table.scroll_to_cell(len(store) // 2, None, True, 0, 0)
    table.connect("cursor-changed", lambda _: note(store[table.get_cursor()[0]][0]))
    return column(button("Close"), Gtk.ScrolledWindow(child=table, height_request=300))


window.add({"desk": desk, "buttons": buttons, "rows": rows, "settings": settings}[KIND]())
window.show_all()
Gtk.main()
