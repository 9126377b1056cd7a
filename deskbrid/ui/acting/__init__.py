"""Clicking, filling and choosing, each confirmed by looking again."""
