import numpy as np
import pytest

from tests.runs import run
from twinbench.benchmarks.calls import call_benchmark
from twinbench.benchmarks.timing import schedule
from twinbench.benchmarks.timing.turns import Plan
from twinbench.core.cores import usable_cores
from twinbench.core.progress import silent


def path(size, _seed):
    return (np.column_stack([np.arange(size), np.arange(size) + 1]),)


def count(pattern):
    return lambda api, edges: api.count(edges, pattern)


@pytest.fixture(scope="module")
def comparisons():
    calls = [
        call_benchmark("graphs", "wedges", path, count("wedge"), (5,), "edges"),
        call_benchmark("graphs", "edges", path, count("edge"), (5,), "edges", {"numpy": len}),
        call_benchmark("graphs", "miscounted", path, count("edge"), (5,), "edges", {"numpy": np.size}),
    ]
    results, plan = run(), Plan(usable_cores(), limit=60, budget=0)
    schedule.time_all(schedule.choose(calls, full=True), plan, results, lambda: None, silent)
    return {comparison.workload: comparison for comparison in results.comparisons}


def test_the_reference_is_the_peer_only_of_a_call_without_a_peer(comparisons):
    assert comparisons["wedges-5"].ratio().peer == "reference"
    assert comparisons["edges-5"].ratio().peer == "numpy"
    assert comparisons["edges-5"].timing("reference") is None


def test_an_answer_that_differs_from_the_peers_fails_and_gives_no_ratio(comparisons):
    comparison = comparisons["miscounted-5"]
    assert comparison.timing("tuned").note == "miscounted: got 5.0, expected 10.0"
    assert comparison.ratio() is None
