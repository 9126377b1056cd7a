"""Written by `make generate` from the declarations of the actions."""
