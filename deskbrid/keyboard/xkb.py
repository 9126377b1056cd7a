"""The system's libxkbcommon."""

import contextlib
import ctypes
import functools
from collections.abc import Iterator
from ctypes import c_char_p, c_int, c_size_t, c_uint32, c_void_p

from deskbrid.host.libraries import load_shared
from deskbrid.protocol.errors import NotSupported

NO_DEFAULT_INCLUDES = 1
NO_ENVIRONMENT_NAMES = 2
IGNORE_CASE = 1
TEXT_FORMAT = 1


@functools.cache
def library() -> ctypes.CDLL:
    return load_shared(
        "libxkbcommon.so.0",
        "libxkbcommon0",
        {
            "xkb_context_new": (c_void_p, c_int),
            "xkb_context_unref": (None, c_void_p),
            "xkb_keymap_new_from_names": (c_void_p, c_void_p, c_void_p, c_int),
            "xkb_keymap_new_from_string": (c_void_p, c_void_p, c_char_p, c_int, c_int),
            "xkb_keymap_unref": (None, c_void_p),
            "xkb_keymap_min_keycode": (c_uint32, c_void_p),
            "xkb_keymap_max_keycode": (c_uint32, c_void_p),
            "xkb_keymap_num_layouts": (c_uint32, c_void_p),
            "xkb_keymap_num_layouts_for_key": (c_uint32, c_void_p, c_uint32),
            "xkb_keymap_layout_get_name": (c_char_p, c_void_p, c_uint32),
            "xkb_state_new": (c_void_p, c_void_p),
            "xkb_state_unref": (None, c_void_p),
            "xkb_state_update_key": (c_int, c_void_p, c_uint32, c_int),
            "xkb_state_update_mask": (c_int, c_void_p, *[c_uint32] * 6),
            "xkb_state_key_get_one_sym": (c_uint32, c_void_p, c_uint32),
            "xkb_compose_table_new_from_locale": (c_void_p, c_void_p, c_char_p, c_int),
            "xkb_compose_table_unref": (None, c_void_p),
            "xkb_compose_state_new": (c_void_p, c_void_p, c_int),
            "xkb_compose_state_unref": (None, c_void_p),
            "xkb_compose_state_reset": (None, c_void_p),
            "xkb_compose_state_feed": (c_int, c_void_p, c_uint32),
            "xkb_compose_state_get_one_sym": (c_uint32, c_void_p),
            "xkb_keysym_from_name": (c_uint32, c_char_p, c_int),
            "xkb_keysym_get_name": (c_int, c_uint32, c_char_p, c_size_t),
            "xkb_keysym_to_utf32": (c_uint32, c_uint32),
            "xkb_utf32_to_keysym": (c_uint32, c_uint32),
        },
    )


@contextlib.contextmanager
def context(flags: int) -> Iterator[int]:
    """A `struct xkb_context`. What is made from it outlives the block."""
    if not (handle := library().xkb_context_new(flags)):
        raise NotSupported("XKB's layouts are missing. Install them: apt install xkb-data")
    try:
        yield handle
    finally:
        library().xkb_context_unref(handle)
