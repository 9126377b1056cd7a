"""Unit names."""

import re
from typing import Literal

from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.phrases import quote

Scope = Literal["system", "user"]

_TYPES = "service socket target device mount automount swap timer path slice scope"
_LONGEST = 255


def unit_name(given: str) -> str:
    """With .service added if it has no type."""
    _, dot, suffix = given.rpartition(".")
    name = given if dot and suffix in _TYPES.split() else f"{given}.service"
    if re.fullmatch(r"[^@]+@\.\w+", name):
        raise InvalidParams(f"{quote(name)} is a template. Put an instance's name after the @.")
    if len(name) > _LONGEST or not re.fullmatch(r"[\w:.\\-][\w:.\\@-]*\.\w+", name, re.ASCII):
        raise InvalidParams(
            f"{quote(given)} is no unit name. Use up to {_LONGEST} letters, digits and :_.\\@-, "
            "as in ssh.service."
        )
    return name


def unit_at(path: str) -> str:
    """The name of the unit that has this object path."""
    return re.sub("_(..)", lambda found: chr(int(found[1], 16)), path.rpartition("/")[2])
