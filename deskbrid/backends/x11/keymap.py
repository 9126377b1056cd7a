"""The server's keymap, read by libxkbcommon-x11 over a short-lived connection of its own."""

import contextlib
import ctypes
import functools
import os
import socket
import threading
from ctypes import c_char_p, c_int, c_int32, c_uint16, c_void_p

from deskbrid import waiting
from deskbrid.backends.x11.address import COOKIE
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.extensions import XTEST_KEYBOARD
from deskbrid.host.libraries import load_shared
from deskbrid.keyboard import xkb
from deskbrid.keyboard.keymap import Keymap
from deskbrid.protocol.errors import BackendError


class _AuthInfo(ctypes.Structure):
    _fields_ = (("namelen", c_int), ("name", c_char_p), ("datalen", c_int), ("data", c_char_p))


@functools.cache
def library() -> ctypes.CDLL:
    """Its handle also finds the symbols of libxcb, which it links to."""
    return load_shared(
        "libxkbcommon-x11.so.0",
        "libxkbcommon-x11-0",
        {
            "xcb_connect_to_fd": (c_void_p, c_int, ctypes.POINTER(_AuthInfo)),
            "xcb_disconnect": (None, c_void_p),
            "xkb_x11_setup_xkb_extension": (
                *(c_int, c_void_p, c_uint16, c_uint16, c_int),
                *[c_void_p] * 4,
            ),
            "xkb_x11_keymap_new_from_device": (c_void_p, c_void_p, c_void_p, c_int32, c_int),
        },
    )


def read_keymap(x: Connection) -> Keymap:
    """The XTEST keyboard's map: apps read our keys by it, whatever the real keyboards have."""
    lib = library()
    with x.address.connect() as server, xkb.context(xkb.NO_DEFAULT_INCLUDES) as context:
        cookie = x.address.cookie(server)
        auth = _AuthInfo(len(COOKIE), COOKIE, len(cookie), cookie) if cookie else None
        # libxcb has no timeouts, but it gives up on a socket that is shut down.
        watchdog = threading.Timer(waiting.remaining(x.deadline()), _shut_down, [server])
        watchdog.start()
        xcb = lib.xcb_connect_to_fd(os.dup(server.fileno()), auth)
        ready = lib.xkb_x11_setup_xkb_extension(xcb, 1, 0, 0, None, None, None, None)
        handle = ready and lib.xkb_x11_keymap_new_from_device(context, xcb, XTEST_KEYBOARD, 0)
        watchdog.cancel()
        lib.xcb_disconnect(xcb)
    if not handle:
        raise BackendError(f"Cannot read the keymap of the X server on {x.address.name}.")
    return Keymap(handle)


def _shut_down(server: socket.socket) -> None:
    with contextlib.suppress(OSError):
        server.shutdown(socket.SHUT_RDWR)
