"""The asv benchmarks of our twins."""

from twinbench.benchmarks.history.asv_benchmarks import benchmark_classes
from twinbench.benchmarks.history.trials import trials

globals().update(benchmark_classes(trials()))
