import numpy as np
import pytest

from twinbench.benchmarks.calls import Call, calls_race
from twinbench.benchmarks.results import Status
from twinbench.benchmarks.timing import Plan, time_race
from twinbench.core.cores import usable_cores


def path(size, _seed):
    return (np.column_stack([np.arange(size), np.arange(size) + 1]),)


def count(pattern):
    return lambda api, edges: api.count(edges, pattern)


@pytest.fixture(scope="module")
def heats():
    calls = [
        Call("wedges", path, count("wedge"), (5,), "edges"),
        Call("edges", path, count("edge"), (5,), "edges", {"numpy": len}),
        Call("miscounted", path, count("edge"), (5,), "edges", {"numpy": np.size}),
    ]
    race = calls_race("graphs", calls)
    plan = Plan(usable_cores(), limit=60, budget=0)
    return {heat.workload: heat for heat in time_race(race, race.contenders, race.workloads, plan)}


def test_the_reference_is_the_rival_only_of_a_call_without_a_peer(heats):
    assert heats["wedges-5"].ratio().peer == "reference"
    assert heats["edges-5"].ratio().peer == "numpy"
    assert heats["edges-5"].timing("reference").status is Status.NOT_RUN


def test_an_answer_that_differs_from_the_peers_fails_and_gives_no_ratio(heats):
    heat = heats["miscounted-5"]
    assert heat.timing("tuned").note == "miscounted: got 5.0, expected 10.0"
    assert heat.ratio() is None
