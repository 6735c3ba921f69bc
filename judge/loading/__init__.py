"""Reads the files that users write by hand, as plain data."""
