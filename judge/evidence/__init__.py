"""A Case and a Run as text, for a judge or a person to read."""
