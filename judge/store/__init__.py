"""Calls and reports, kept in SQLite."""
