"""Reports, gates and their views."""
