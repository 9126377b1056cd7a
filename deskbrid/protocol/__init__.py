"""The wire format and the declaration of actions. Nothing here does I/O."""
