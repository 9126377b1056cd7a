"""Behaviour that is the same on every desktop, written once above the ports."""
