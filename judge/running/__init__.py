"""Grading, one run at a time and in bulk."""
