"""Conditions on the elements in windows."""

from functools import partial
from time import monotonic
from typing import Any

from deskbrid import waiting
from deskbrid.actions.common import WindowId
from deskbrid.actions.ui import Name, Nth, Ref, RoleName, check_locator
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Windows
from deskbrid.host.bus.buses import JEEPNEY
from deskbrid.protocol.action import condition
from deskbrid.running.waits import Attempts, after
from deskbrid.ui.service import Accessibility

# Not every toolkit reports every change, and pixels report none.
_RECHECK_SECONDS = 0.25

_about_an_element = partial(condition, acts_as="ui.find", check=check_locator, modules=JEEPNEY)


def _await(desktop: Desktop, accessibility: Accessibility, exists: bool, *wanted: Any) -> Attempts:
    from deskbrid.ui.seeing.locator import Locator, present_matches
    from deskbrid.ui.seeing.scene import Scene

    def sees_change(seconds: float) -> bool:
        def is_due() -> bool:
            return accessibility.changes != seen and monotonic() >= rested

        return bool(waiting.wait_until(is_due, monotonic() + seconds))

    def look() -> object:
        found = present_matches(Scene(desktop, accessibility), Locator(*wanted))
        return found is not None and bool(found) == exists and (found or True)

    # Listening takes a connection, and sets every app reporting.
    if value := look():
        return value
    with accessibility.listening():
        while True:
            seen, began = accessibility.changes, monotonic()
            if value := look():
                return value
            # An app that never stops changing must still get half of the time.
            rested = 2 * monotonic() - began
            yield after(_RECHECK_SECONDS, sees_change)


@_about_an_element("element_exists")
def element_exists(
    desktop: Desktop,
    _: Windows,
    accessibility: Accessibility,
    /,
    *,
    name: Name | None = None,
    role: RoleName | None = None,
    nth: Nth | None = None,
    ref: Ref | None = None,
    window_id: WindowId | None = None,
) -> Attempts:
    """A locator has matches. The value is as from ui.find."""
    return _await(desktop, accessibility, True, ref, name, role, nth, window_id)


@_about_an_element("element_gone")
def element_gone(
    desktop: Desktop,
    _: Windows,
    accessibility: Accessibility,
    /,
    *,
    name: Name | None = None,
    role: RoleName | None = None,
    nth: Nth | None = None,
    ref: Ref | None = None,
    window_id: WindowId | None = None,
) -> Attempts:
    """A locator has none, and no app is too busy to say so. The value is true."""
    return _await(desktop, accessibility, False, ref, name, role, nth, window_id)
