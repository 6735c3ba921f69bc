"""Reads spans from each file format and convention. `trace_runs.py` makes a Run of them."""
