"""A real GTK 3 app that tells a test what it received.

It evaluates each line of its input as a JSON [method, arguments...], and prints the result.
"""

import argparse
import json
import sys
import time

import gi

gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import Gdk, GLib, Gtk  # noqa: E402

MODIFIERS = {
    "shift": Gdk.ModifierType.SHIFT_MASK,
    "ctrl": Gdk.ModifierType.CONTROL_MASK,
    "alt": Gdk.ModifierType.MOD1_MASK,
    "super": Gdk.ModifierType.MOD4_MASK,
}
POINTER_EVENTS = {
    Gdk.EventType.BUTTON_PRESS: "press",
    Gdk.EventType.BUTTON_RELEASE: "release",
    Gdk.EventType._2BUTTON_PRESS: "double",
    Gdk.EventType.MOTION_NOTIFY: "motion",
    Gdk.EventType.SCROLL: "scroll",
}


def held(event):
    return [name for name, mask in MODIFIERS.items() if event.state & mask]


class App:
    def __init__(self, options):
        self.options, self.keys, self.pointer, self.others = options, [], [], []
        self.down = set()
        self.window = Gtk.Window(title=options.title, default_width=420, default_height=300)
        self.view = Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR)
        self.frame = Gtk.Box()
        if options.color:
            self.content = Gtk.DrawingArea()
            self.content.add_events(
                Gdk.EventMask.ALL_EVENTS_MASK & ~Gdk.EventMask.POINTER_MOTION_HINT_MASK
            )
            self.content.connect("event", self.on_pointer)
            self.style = Gtk.CssProvider()
            self.frame.get_style_context().add_provider(self.style, 800)
            self.set_color(options.color)
        else:
            self.content = Gtk.ScrolledWindow(child=self.view)
        if options.own_frame:
            self.window.set_titlebar(Gtk.HeaderBar(title=options.title))
        self.window.set_resizable(not options.fixed_size)
        self.frame.pack_start(self.content, True, True, 0)
        self.window.add(self.frame)
        self.window.connect("key-press-event", self.on_key, True)
        self.window.connect("key-release-event", self.on_key, False)
        self.window.connect("delete-event", self.on_close)
        self.window.show_all()

    def on_key(self, _, event, pressed):
        time.sleep(self.options.ms_per_event / 1000)
        (self.down.add if pressed else self.down.discard)(f"key {event.hardware_keycode}")
        self.keys.append([Gdk.keyval_name(event.keyval), pressed, held(event)])

    def on_pointer(self, _, event):
        if kind := POINTER_EVENTS.get(event.type):
            _, x, y = event.get_coords()
            which = event.get_button()[1]
            if kind in ("press", "release"):
                (self.down.add if kind == "press" else self.down.discard)(f"button {which}")
            if kind == "scroll":
                is_smooth, dx, dy = event.get_scroll_deltas()
                smooth = ("right" if dx > 0 else "left") if dx else "down" if dy > 0 else "up"
                which = smooth if is_smooth else event.get_scroll_direction()[1].value_nick
            modifiers = [name for name, mask in MODIFIERS.items() if event.get_state()[1] & mask]
            self.pointer.append([kind, which, round(x), round(y), modifiers])

    def on_close(self, *_):
        if self.options.ask_before_closing:
            Gtk.MessageDialog(transient_for=self.window, text="Save?", title="Question").show()
        else:
            Gtk.main_quit()
        return True

    def text(self):
        return self.view.get_buffer().props.text

    def wait_for_length(self, length):
        while self.view.get_buffer().get_char_count() < length:
            Gtk.main_iteration()

    def selected(self):
        buffer = self.view.get_buffer()
        bounds = buffer.get_selection_bounds()
        return buffer.get_text(*bounds, True) if bounds else ""

    def held(self):
        return sorted(self.down)

    def key_events(self):
        return self.keys

    def pointer_events(self):
        return self.pointer

    def clear(self):
        self.view.get_buffer().set_text("")
        self.keys, self.pointer = [], []

    def states(self):
        return self.window.get_window().get_state().value_nicks

    def is_active(self):
        return self.window.is_active()

    def content_size(self):
        return [self.content.get_allocated_width(), self.content.get_allocated_height()]

    def set_color(self, color):
        mark = f"image({self.options.corner or color}) 10px 10px / 20px 20px no-repeat"
        self.style.load_from_data(f"box {{ background: {mark} {color}; }}".encode())

    def set_title(self, title):
        self.window.set_title(title)

    def open_window(self, title):
        self.others.append(Gtk.Window(title=title))
        self.others[-1].show()

    def churn(self):
        """Fifty windows a second come and go, while the title flips between two lengths."""

        def step():
            self.open_window("churn")
            if len(self.others) > 3:
                self.others.pop(0).destroy()
            self.set_title("xy" if len(self.window.get_title()) > 2 else "é" * 100)
            Gdk.Display.get_default().sync()
            return True

        # No faster than the desktop and the painting keep up, or no window would ever be shown.
        GLib.timeout_add(20, step, priority=GLib.PRIORITY_LOW)

    def has_popup(self):
        return any(w.get_mapped() and w is not self.window for w in Gtk.Window.list_toplevels())

    def open_menu(self):
        self.others.append(menu := Gtk.Menu())
        menu.append(Gtk.MenuItem(label="Item", visible=True))
        menu.popup_at_widget(self.content, Gdk.Gravity.CENTER, Gdk.Gravity.CENTER, None)

    def copy(self, text):
        Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).set_text(text, -1)

    def copy_secret(self, text):
        owner = Gtk.Invisible()
        self.others.append(owner)
        owner.realize()
        names = "UTF8_STRING", "text/plain;charset=utf-8", "x-kde-passwordManagerHint"
        targets = [Gtk.TargetEntry.new(name, 0, 0) for name in names]
        Gtk.selection_add_targets(owner, Gdk.SELECTION_CLIPBOARD, targets)

        def serve(_, data, *__):
            is_hint = "Hint" in data.get_target().name()
            data.set(data.get_target(), 8, b"secret" if is_hint else text.encode())

        owner.connect("selection-get", serve)
        Gtk.selection_owner_set(owner, Gdk.SELECTION_CLIPBOARD, Gdk.CURRENT_TIME)

    def pasted_text(self):
        return Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).wait_for_text()


def serve(app):
    def on_line(*_):
        if not (line := sys.stdin.readline()):
            return Gtk.main_quit()
        method, *arguments = json.loads(line)
        result = getattr(app, method)(*arguments)
        Gdk.Display.get_default().sync()
        print(json.dumps(result), flush=True)
        return True

    GLib.io_add_watch(0, GLib.PRIORITY_LOW, GLib.IO_IN | GLib.IO_HUP, on_line)
    Gtk.main()


parser = argparse.ArgumentParser()
parser.add_argument("--title")
parser.add_argument("--app-id")
parser.add_argument("--color", help="Show this colour and record the pointer; no text field")
parser.add_argument("--corner", help="The colour of a small square around 20,20")
parser.add_argument("--ms-per-event", type=int, default=0)
for flag in ("--own-frame", "--fixed-size", "--ask-before-closing"):
    parser.add_argument(flag, action="store_true")
options = parser.parse_args()
GLib.set_prgname(options.app_id)
Gdk.set_program_class(options.app_id)
serve(App(options))
