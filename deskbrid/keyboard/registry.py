"""Layouts' short names and descriptions, from the system's libxkbregistry."""

import functools
from ctypes import c_bool, c_char_p, c_int, c_void_p

from deskbrid.host.libraries import load_shared
from deskbrid.protocol.errors import NotSupported

_WITH_EXOTIC_LAYOUTS = 2
_FIELDS = ("name", "variant", "description")


@functools.cache
def _descriptions() -> dict[str, str]:
    """By names such as us and us(intl). Without the library, each stands for the other."""
    try:
        lib = load_shared(
            "libxkbregistry.so.0",
            "libxkbregistry0",
            {
                "rxkb_context_new": (c_void_p, c_int),
                "rxkb_context_parse_default_ruleset": (c_bool, c_void_p),
                "rxkb_context_unref": (c_void_p, c_void_p),
                "rxkb_layout_first": (c_void_p, c_void_p),
                "rxkb_layout_next": (c_void_p, c_void_p),
                **{f"rxkb_layout_get_{field}": (c_char_p, c_void_p) for field in _FIELDS},
            },
        )
    except NotSupported:
        return {}
    context, found = lib.rxkb_context_new(_WITH_EXOTIC_LAYOUTS), {}
    layout = lib.rxkb_context_parse_default_ruleset(context) and lib.rxkb_layout_first(context)
    while layout:
        name, variant, description = (
            (getattr(lib, f"rxkb_layout_get_{field}")(layout) or b"").decode() for field in _FIELDS
        )
        found[f"{name}({variant})" if variant else name] = description
        layout = lib.rxkb_layout_next(layout)
    lib.rxkb_context_unref(context)
    return found


def description_of(name: str) -> str:
    return _descriptions().get(name, name)


def short_name(description: str) -> str:
    return next(
        (name for name, each in _descriptions().items() if each == description), description
    )
