"""The server, which joins actions to backends."""
