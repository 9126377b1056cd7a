"""Acting by meaning: accessibility trees, snapshots and locators.

Each folder uses only those before it: `bus`, `tree`, `seeing`, `acting`.
"""
