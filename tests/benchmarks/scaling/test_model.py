import numpy as np

from twinbench.benchmarks.outliers.protocol import protocol_split, protocol_time
from twinbench.benchmarks.scaling.records import Link
from twinbench.core.outliers.stats import Stats, Tally


def test_a_round_of_the_protocol_waits_for_its_slowest_node_and_its_busiest_party():
    none = np.zeros((2, 3), np.int64)
    rounds = Tally(
        distances=none,
        seconds=np.array([[1, 3, 0.5], [2, 1, 0.25]]),
        sent=np.array([[10, 10, 5], [50, 0, 0]]),
        received=np.array([[5, 5, 20], [0, 50, 0]]),
        messages=np.array([[2, 2, 3], [1, 1, 0]]),
        held=none,
    )
    stats, link = Stats(rounds, np.zeros(2, np.int64), 0.0, 0), Link(latency=100, bandwidth=8)
    assert protocol_time(stats, link) == (5, 0.75, 325 + 150)
    assert protocol_split(stats, link) == (480.75, 5.75, 3.5)
