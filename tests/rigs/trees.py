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
    box = column(
        *(button("Ask", ask), button("Remove", doomed.destroy), doomed, button("Twin")),
        *(button("Twin"), button("Prepare", lambda: GLib.timeout_add(700, later)), late),
        *(button("Send later"), button("Bookmarks"), short, tabs),
    )
    return box


def buttons():
    lines = [Gtk.Box() for _ in range(int(sys.argv[3]) // 50)]
    for number in range(50 * len(lines)):
        lines[number // 50].add(button(f"B{number}"))
    return Gtk.ScrolledWindow(child=column(*lines))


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


window.add({"desk": desk, "buttons": buttons, "rows": rows}[KIND]())
window.show_all()
Gtk.main()
