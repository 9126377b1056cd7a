"""The calls and numbers of AT-SPI that Deskbrid uses."""

import functools
from collections.abc import Sequence

from deskbrid.host.bus.remote import PROPERTIES
from deskbrid.protocol.geometry import rect
from deskbrid.protocol.records import Rect
from deskbrid.ui.bus.pipeline import Query

ROOT = "/org/a11y/atspi/accessible/root"
NULL = "/org/a11y/atspi/null"
PREFIX = "org.a11y.atspi."
#: Stands in a text for a child element.
EMBEDDED = "\ufffc"
#: What extents are relative to.
SCREEN, WINDOW = 0, 1
# GTK 3 puts what is nowhere at the least integer.
_FARTHEST = 1 << 30


def method(name: str, signature: str = "", *arguments: object) -> Query:
    """`name` is an interface's last word and a member, as in Text.GetText."""
    interface, member = name.split(".")
    return Query(PREFIX + interface, member, signature, *arguments)


def _property(name: str) -> Query:
    interface, member = name.split(".")
    return Query(PROPERTIES, "Get", "ss", PREFIX + interface, member)


@functools.lru_cache(1024)
def child_at(index: int) -> Query:
    return method("Accessible.GetChildAtIndex", "i", index)


def do_action(index: int) -> Query:
    return method("Action.DoAction", "i", index)


@functools.cache
def action_name(index: int) -> Query:
    return method("Action.GetName", "i", index)


@functools.lru_cache(1024)
def text_up_to(end: int) -> Query:
    return method("Text.GetText", "ii", 0, end)


@functools.lru_cache(1024)
def extents_of_text(start: int, length: int, origin: int) -> Query:
    return method("Text.GetRangeExtents", "iiu", start, start + length, origin)


def set_value(number: float) -> Query:
    return Query(PROPERTIES, "Set", "ssv", PREFIX + "Value", "CurrentValue", ("d", number))


NAME = _property("Accessible.Name")
DESCRIPTION = _property("Accessible.Description")
PARENT = _property("Accessible.Parent")
CHILD_COUNT = _property("Accessible.ChildCount")
TOOLKIT = _property("Application.ToolkitName")
TOOLKIT_VERSION = _property("Application.Version")
CHARACTER_COUNT = _property("Text.CharacterCount")
ACTION_COUNT = _property("Action.NActions")
COLUMN_COUNT = _property("Table.NColumns")
VALUE = _property("Value.CurrentValue")
LEAST_VALUE = _property("Value.MinimumValue")
GREATEST_VALUE = _property("Value.MaximumValue")
ROLE = method("Accessible.GetRole")
STATE = method("Accessible.GetState")
CHILDREN = method("Accessible.GetChildren")
INDEX = method("Accessible.GetIndexInParent")
INTERFACES = method("Accessible.GetInterfaces")
RELATIONS = method("Accessible.GetRelationSet")
ATTRIBUTES = method("Accessible.GetAttributes")
OWN_ADDRESS = method("Application.GetApplicationBusAddress")
FIRST_LINE_AS_SHOWN = method("Text.GetStringAtOffset", "iu", 0, 3)
GRAB_FOCUS = method("Component.GrabFocus")
SELECTED_CHILD = method("Selection.GetSelectedChild", "i", 0)
EXTENTS = [method("Component.GetExtents", "u", origin) for origin in (SCREEN, WINDOW)]

LABELLED_BY = 2

ACTIVE, CHECKED, DEFUNCT, EDITABLE, ENABLED = (1 << bit for bit in (1, 4, 6, 7, 8))
EXPANDABLE, EXPANDED, FOCUSABLE, FOCUSED = (1 << bit for bit in (9, 10, 11, 12))
MODAL, MULTI_LINE, PRESSED, SELECTED = (1 << bit for bit in (16, 17, 20, 23))
SENSITIVE, SHOWING, VISIBLE, INDETERMINATE = (1 << bit for bit in (24, 25, 30, 32))
REQUIRED, INVALID, HAS_POPUP, READ_ONLY = (1 << bit for bit in (33, 36, 42, 43))


def state_bits(reply: list[int] | None) -> int:
    """An element that does not answer has gone."""
    return reply[0] | reply[1] << 32 if reply else DEFUNCT


def area(extents: Sequence[int] | None) -> Rect | None:
    is_real = extents and extents[0] > -_FARTHEST and extents[2] > 0 and extents[3] > 0
    return rect(*extents) if extents and is_real else None
