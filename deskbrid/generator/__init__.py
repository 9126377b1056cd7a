"""Writes the client, the command table and the man pages from the actions."""
