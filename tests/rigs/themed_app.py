"""A real GTK 3 app with small labels on mixed themes. It prints each one that is clicked."""

import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

STYLE = b"""
* { font: 10px "DejaVu Sans"; }
.side { background: #1e1e28; color: #b0b0c0; }
.page { background: white; color: #333; }
.go { background: #1c71d8; color: white; padding: 4px 12px; }
"""


def clickable(text, *styles):
    """Only the label itself takes a click."""
    box = Gtk.EventBox(child=Gtk.Label(label=text), halign=Gtk.Align.START, margin=8)
    box.connect("button-press-event", lambda *_: print(text, flush=True))
    for style in styles:
        box.get_child().get_style_context().add_class(style)
    return box


window, panes = Gtk.Window(title=sys.argv[1], default_width=380, default_height=220), Gtk.Box()
provider = Gtk.CssProvider()
provider.load_from_data(STYLE)
Gtk.StyleContext.add_provider_for_screen(window.get_screen(), provider, 800)
for name, labels in (
    ("side", [("Inbox",), ("Drafts",), ("Archive",)]),
    ("page", [("Weekly report",), ("Attach",), ("Send", "go")]),
):
    pane = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, hexpand=name == "page")
    pane.get_style_context().add_class(name)
    for label in labels:
        pane.add(clickable(*label))
    panes.add(pane)
window.add(panes)
window.show_all()
Gtk.main()
