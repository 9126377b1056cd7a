"""KDE Plasma on Wayland: KWin 5.27 and 6."""
