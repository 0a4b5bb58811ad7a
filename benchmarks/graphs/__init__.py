"""The races of the graph family: workloads, peers and judges."""
