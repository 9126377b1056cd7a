"""X11 through wmctrl and xdotool, for images where python-xlib is missing or cannot connect."""
