"""What each desktop can do, behind the interfaces of `ports`."""
