"""Top-n distance outliers, tuned."""
