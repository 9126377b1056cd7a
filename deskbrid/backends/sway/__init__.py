"""Sway: windows and workspaces over its IPC socket, and the rest from `wayland`."""
