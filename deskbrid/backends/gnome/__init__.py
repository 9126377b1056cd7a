"""GNOME on Wayland: Mutter's D-Bus interfaces, and a Shell extension for what they lack."""
