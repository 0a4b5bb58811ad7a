"""Workloads, peers, benchmarks and the study for continuous data."""
