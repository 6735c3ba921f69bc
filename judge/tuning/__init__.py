"""Improves a rubric against labels, and tests the gain on rows that the work never saw."""
