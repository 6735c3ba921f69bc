"""The data shapes that every layer shares, with their validation."""
