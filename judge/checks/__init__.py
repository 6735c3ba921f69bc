"""Deterministic checks of a run."""
