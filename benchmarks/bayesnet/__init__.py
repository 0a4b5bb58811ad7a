"""Benchmarks of learners and scores: workloads, peers and judges."""
