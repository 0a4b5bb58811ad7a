"""The benchmarks of the outliers family."""
