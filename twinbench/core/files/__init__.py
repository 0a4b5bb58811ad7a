"""Readers of users' files. `sheet` turns any tabular format into cells; `points`, `tables` and `graphs` read those."""
