"""Installed applications, as the Desktop Entry Specification describes them."""
