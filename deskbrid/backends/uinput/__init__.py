"""Input through the kernel, for desktops that have no protocol for it."""
