"""Pseudo-terminals: their programs, their output as text, and their screens."""
