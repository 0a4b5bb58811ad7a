"""Top-n distance outliers: the public functions, their results and the generators."""
