"""Tables to learn from. Columns are shuffled, since in many network files they are in causal order."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from twinbench.benchmarks.benchmark import Task, Workload
from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.network import Network
from twinbench.core.bayesnet.table import read_table
from twinbench.reference import bayesnet as reference
from twinbench.verification.bayesnet.inputs import as_test


def _task(data: np.ndarray, states: Ints, truth: Bools | None = None) -> Task:
    size = f"{len(data):,} rows × {len(states):,} variables"
    return Task((np.ascontiguousarray(data, np.int64), states), size, truth)


def sampled(network: Network, rows: int, seed: int) -> Task:
    """A sample of `network`, whose graph is the truth."""
    order = np.random.default_rng(seed).permutation(len(network.names))
    codes = network.sampler(network.model, rows, seed)
    return _task(codes[order].T, network.states[order], network.adjacency[np.ix_(order, order)])


def from_table(frame: Any) -> Task:
    """A user's table, of which no true graph is known."""
    table = read_table(frame, None)
    return _task(table.codes.T, table.states)


def published(name: str, rows: int, **options: Any) -> Workload:
    """A sample of a network from the bnlearn repository."""
    source = f"sampled from the network {name.title()} of the bnlearn repository, as pgmpy ships it"
    make = partial(_sample_published, name, rows)
    return Workload(f"{name}-{rows}", make, source, packages=("pgmpy",), **options)


def _sample_published(name: str, rows: int, seed: int) -> Task:
    return sampled(reference.load(name), rows, seed)


def random(variables: int, rows: int, **options: Any) -> Workload:
    """A sample of a random network."""
    source = "sampled from a random network whose variables have 0 to 3 parents and 2 to 4 states"
    return Workload(f"random{variables}-{rows}", partial(_sample_random, variables, rows), source, **options)


def _sample_random(variables: int, rows: int, seed: int) -> Task:
    return sampled(reference.random_network(variables, seed=seed), rows, seed)


def _digits(seed: int) -> Task:
    from sklearn.datasets import load_digits

    levels = np.minimum(load_digits().data // 4, 3)
    return _task(np.random.default_rng(seed).permutation(levels, axis=1), np.full(levels.shape[1], 4))


_BY_COST = "rising cost"
"""Slow contenders need longer on each of these in turn, so one time-out spares them the rest."""

CLIMBS = (
    random(10, 1_000),
    Workload(
        "digits",
        _digits,
        "UCI handwritten digits (Alpaydin and Kaynak), as scikit-learn ships them, in 4 levels of grey",
        series=_BY_COST,
        packages=("scikit-learn",),
    ),
    published("alarm", 100_000, large=True, series=_BY_COST),
    published("mildew", 10_000, large=True, series=_BY_COST),
    random(150, 5_000, large=True, series=_BY_COST),
    published("alarm", 2_000, quick=False),
    published("water", 5_000, quick=False),
    *(
        published(name, rows, large=True, quick=False)
        for name, rows in (
            ("child", 20_000),
            ("insurance", 20_000),
            ("alarm", 20_000),
            ("barley", 10_000),
            ("hailfinder", 20_000),
            ("hepar2", 20_000),
            ("win95pts", 10_000),
            ("pathfinder", 5_000),
            ("andes", 5_000),
            ("pigs", 2_000),
            ("link", 5_000),
        )
    ),
    random(30, 500_000, large=True, quick=False),
    *(random(size, 2_000, quick=False, series="variables") for size in (25, 50, 100, 200, 400, 800)),
)

TESTED = (
    random(10, 1_000),
    published("child", 20_000, large=True),
    published("alarm", 20_000, large=True),
    published("insurance", 20_000, large=True),
    random(100, 5_000, large=True),
    *(
        published(name, 5_000, large=True, quick=False)
        for name in ("mildew", "hepar2", "win95pts", "andes", "link")
    ),
)
"""For the learners that rest on tests."""

FOR_ACCURACY = (
    random(20, 5_000),
    published("water", 5_000, large=True),
    published("win95pts", 5_000, large=True),
    random(50, 5_000, large=True),
    random(100, 5_000, large=True, quick=False),
    *(
        published(name, 5_000, large=True, quick=False)
        for name in ("barley", "pathfinder", "munin1", "andes", "pigs", "link")
    ),
)
"""The constants of ``auto`` were chosen on the published ones, and not on the random ones."""

SMALL = (random(8, 1_000), random(14, 5_000, large=True), published("child", 2_000, large=True, quick=False))
"""For exact search."""


def _family(rows: int, parents: int, rest: tuple[float, ...], seed: int) -> Task:
    task = _sample_random(parents + 1, rows, seed)
    return Task((*task.case, 0, tuple(range(1, parents + 1)), *rest), task.size)


def families(*ess: float) -> tuple[Workload, ...]:
    """One family, with the arguments of a score's contract."""
    source = "the first variable of a random network, given all the others"
    return tuple(
        Workload(f"parents{parents}-{rows}", partial(_family, rows, parents, ess), source, large=rows > 1_000)
        for parents, rows in ((2, 1_000), (3, 1_000_000), (7, 100_000))
    )


def _question(family: Workload, seed: int) -> Task:
    task = replace(family, seed=seed).build()
    return Task(as_test(task.case), task.size)


QUESTIONS = tuple(replace(each, make=partial(_question, each)) for each in families())
"""The child of each family against its first parent, given the others."""


def _dag(variables: int, seed: int) -> Task:
    return Task((reference.random_network(variables, seed=seed).adjacency,), f"{variables:,} variables")


DAGS = tuple(
    Workload(
        f"random{size}", partial(_dag, size), "a random DAG with 0 to 3 parents a variable", large=size > 20
    )
    for size in (20, 200, 1_000)
)
