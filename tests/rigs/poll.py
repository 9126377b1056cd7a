"""Tests poll to a deadline, and never sleep in the hope that something has happened."""

import os
import time

#: How many times slower than a real machine this one is. The guest sets it.
SLOWNESS = int(os.environ.get("TEST_SLOWNESS", 1))
PATIENCE = 15 * SLOWNESS
# On a slow machine, eager probes would starve what they wait for.
_INTERVAL = 0.01 * SLOWNESS**2


def until(probe, patience=PATIENCE):
    """The probe's first true result."""
    deadline = time.monotonic() + patience
    while not (result := probe()):
        assert time.monotonic() < deadline, f"Still {result!r} after {patience} s"
        time.sleep(_INTERVAL)
    return result


def becomes(probe, expected, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while (result := probe()) != expected and time.monotonic() < deadline:
        time.sleep(_INTERVAL)
    assert result == expected
