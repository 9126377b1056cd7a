"""The parts that any Wayland compositor with the protocols for them can use."""
