"""Judges: from a case and a run to a verdict."""
