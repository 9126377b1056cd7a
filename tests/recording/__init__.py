"""The requests and replies in deskbrid-actions(7), from real daemons. See `make record`."""
