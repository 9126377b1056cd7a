"""Hyprland: windows and workspaces over its two sockets, and the rest from `wayland`."""
