"""The benchmarks of the graph family: workloads, peers and judges."""
