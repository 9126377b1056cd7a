"""Giving a desktop the buses that accessibility needs."""

from tests.rigs.buses import PrivateBus

#: Without the sandbox's switches, apps behave as they do in a user's session.
_SWITCHES = ("NO_AT_BRIDGE", "GTK_A11Y")


def make_accessible(desktop):
    """For all that the desktop starts from now on. Accessibility itself is left switched off."""
    for name in _SWITCHES:
        desktop.env.pop(name, None)
    desktop.env["GSK_RENDERER"] = "cairo"
    bus = PrivateBus(desktop)
    bus.serve("org.a11y.Bus", "/usr/libexec/at-spi-bus-launcher", "--launch-immediately")
    return bus
