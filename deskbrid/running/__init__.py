"""Carrying out requests: at once, as jobs, and as waits."""
