"""The system's libxkbcommon."""

import ctypes
import functools
from ctypes import c_char_p, c_int, c_size_t, c_uint32, c_void_p

from deskbrid.host.libraries import load_shared

NO_DEFAULT_INCLUDES = 1
IGNORE_CASE = 1


@functools.cache
def library() -> ctypes.CDLL:
    return load_shared(
        "libxkbcommon.so.0",
        "libxkbcommon0",
        {
            "xkb_context_new": (c_void_p, c_int),
            "xkb_context_unref": (None, c_void_p),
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
            "xkb_keysym_from_name": (c_uint32, c_char_p, c_int),
            "xkb_keysym_get_name": (c_int, c_uint32, c_char_p, c_size_t),
            "xkb_keysym_to_utf32": (c_uint32, c_uint32),
            "xkb_utf32_to_keysym": (c_uint32, c_uint32),
        },
    )
