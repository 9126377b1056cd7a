"""The command line. Start-up time is its speed, so it imports as little as it can."""
