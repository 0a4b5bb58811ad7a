import math

import numpy as np
import pytest

from twinbench.benchmarks.outliers.protocol import protocol_split, protocol_time
from twinbench.benchmarks.scaling.records import Link, Point
from twinbench.benchmarks.scaling.trend import extrapolate, trend_error
from twinbench.core.outliers.stats import Stats, Tally


def by_law(ranks, factor=1.0):
    work = 8 / ranks + 0.5 + 0.001 * ranks
    slowest = work + 0.1
    seconds = slowest + 0.02 * math.log2(ranks) + 0.003 * ranks
    return Point(100, ranks, seconds=[factor * seconds], slowest=[slowest], work=[work])


def test_a_law_of_the_fitted_kind_is_carried_on_exactly():
    points = [by_law(ranks) for ranks in (2, 4, 8, 16)]
    assert extrapolate(points, 1023) == pytest.approx(by_law(1023).median)


def test_the_error_of_the_trend_comes_from_a_point_that_it_has_not_seen():
    assert trend_error([*map(by_law, (2, 4, 8)), by_law(16, factor=2)]) == pytest.approx(-0.5)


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
