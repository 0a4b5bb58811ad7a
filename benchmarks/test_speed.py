"""The twins of every suite under pytest-benchmark: ``pytest --pyargs twinbench.benchmarks``."""

from twinbench.benchmarks.history.testing import timing
from twinbench.benchmarks.history.trials import trials

test_speed = timing(trials())
