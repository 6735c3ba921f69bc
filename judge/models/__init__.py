"""The back ends that carry out a request."""
