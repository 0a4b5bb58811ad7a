"""A contender over its commits: regressions, and the benchmarks that asv and pytest-benchmark run."""
