"""Stands in for a person's keyboard and mouse, on a compositor that reads no real ones.

Each line of its input is a JSON [method, arguments...], answered by an empty line when done.
"""

import ctypes
import json
import os
import sys
import time

from deskbrid import waiting
from deskbrid.backends.sessions import connect_unix
from deskbrid.backends.wayland.connection import Connection, shared_file
from tests.rigs.poll import PATIENCE

xkb = ctypes.CDLL("libxkbcommon.so.0")
for function in ("context_new", "keymap_new_from_names", "state_new"):
    getattr(xkb, f"xkb_{function}").restype = ctypes.c_void_p
xkb.xkb_keymap_get_as_string.restype = ctypes.c_char_p
DEPRESSED, LOCKED = 1, 4


def now():
    return int(time.monotonic() * 1000) & 0xFFFFFFFF


class Person:
    def __init__(self, wayland):
        seat = wayland.bind("wl_seat")
        keyboards = wayland.bind("zwp_virtual_keyboard_manager_v1")
        pointers = wayland.bind("zwlr_virtual_pointer_manager_v1")
        self.keyboard = keyboards.send("create_virtual_keyboard", seat)
        self.pointer = pointers.send("create_virtual_pointer", seat)
        self.layout("us", "")

    def layout(self, layouts, variants):
        names = (ctypes.c_char_p * 5)(None, None, layouts.encode(), variants.encode(), None)
        context = ctypes.c_void_p(xkb.xkb_context_new(0))
        keymap = ctypes.c_void_p(xkb.xkb_keymap_new_from_names(context, names, 0))
        self.state = ctypes.c_void_p(xkb.xkb_state_new(keymap))
        text = xkb.xkb_keymap_get_as_string(keymap, 1) + b"\0"
        with shared_file(len(text)) as descriptor:
            os.write(descriptor, text)
            self.keyboard.send("keymap", 1, descriptor, len(text))

    def key(self, code, pressed):
        self.keyboard.send("key", now(), code, pressed)
        if xkb.xkb_state_update_key(self.state, code + 8, pressed):
            down, locked = (
                xkb.xkb_state_serialize_mods(self.state, k) for k in (DEPRESSED, LOCKED)
            )
            self.keyboard.send("modifiers", down, 0, locked, 0)

    def move(self, across, down):
        """In thousandths of the desktop."""
        self.pointer.send("motion_absolute", now(), across, down, 1000, 1000).send("frame")


waiting.deadline.__defaults__ = (PATIENCE,)
path = os.path.join(os.environ["XDG_RUNTIME_DIR"], os.environ["WAYLAND_DISPLAY"])
with Connection(connect_unix(path), path) as connection:
    connection.catch_up()
    person = Person(connection)
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        getattr(person, method)(*arguments)
        connection.catch_up()
        print(flush=True)
