"""The asv benchmarks of our tuned twins on MPI ranks."""

from twinbench.benchmarks.history.rank_benchmarks import rank_benchmarks

globals().update(rank_benchmarks())
