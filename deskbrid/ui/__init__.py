"""Acting by meaning: accessibility trees, snapshots and locators."""
