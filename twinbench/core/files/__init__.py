"""Readers of users' files: `sheet` gives cells, which `points`, `tables` and `graphs` make into data."""
