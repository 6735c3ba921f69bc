"""A small agent of our own, and readers for the results of other people's."""
