"""systemd: its units, its journal and logind."""
