"""Stands in for a person's keyboard, mouse and eyes on KWin. It runs under a grant of its own.

Each line of its input is a JSON [method, arguments...], answered by an empty line when done.
"""

import json
import os
import sys

from jeepney import DBusAddress, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg
from PIL import Image

from deskbrid import waiting
from deskbrid.backends.sessions import connect_unix
from deskbrid.backends.wayland.connection import Connection
from tests.rigs.poll import PATIENCE

SERVICE = "org.kde.KWin.ScreenShot2"


class Person:
    def __init__(self, wayland):
        self.device = wayland.bind("org_kde_kwin_fake_input", 4).send("authenticate", "", "")
        self.selections = wayland.bind("zwlr_data_control_manager_v1", 2)
        self.seat = wayland.bind("wl_seat")
        self.bus = open_dbus_connection(enable_fds=True)

    def key(self, code, pressed):
        self.device.send("keyboard_key", code, pressed)

    def move(self, x, y):
        self.device.send("pointer_motion_absolute", x, y)

    def select(self):
        source = self.selections.send("create_data_source").send("offer", "application/x-nothing")
        device = self.selections.send("get_data_device", self.seat)
        device.send("set_primary_selection", source)

    def look(self, path, *area):
        service = DBusAddress("/org/kde/KWin/ScreenShot2", SERVICE, SERVICE)
        reading, writing = os.pipe()
        call = new_method_call(service, "CaptureArea", "iiuua{sv}h", (*area, {}, writing))
        unwrap_msg(self.bus.send_and_get_reply(call, timeout=PATIENCE))
        os.close(writing)
        with open(reading, "rb") as pipe:
            Image.frombytes("RGB", area[2:], pipe.read(), "raw", "BGRX").save(path)


waiting.deadline.__defaults__ = (PATIENCE,)
path = os.path.join(os.environ["XDG_RUNTIME_DIR"], os.environ["WAYLAND_DISPLAY"])
connection = Connection(connect_unix(path), path)
connection.catch_up()
person = Person(connection)
connection.listen("events", lambda: None)
for line in sys.stdin:
    method, *arguments = json.loads(line)
    with connection:
        getattr(person, method)(*arguments)
        connection.catch_up()
    print(flush=True)
