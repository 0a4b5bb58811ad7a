"""Continuous tables to learn from.

Samples are standardised, or else their variances would give the causal order away (Reisach, Seiler and
Weichwald 2021). Their columns are shuffled, since in many network files they are in causal order.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from twinbench.benchmarks.benchmark import Task, Workload
from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.gaussian_network import GaussianNetwork
from twinbench.reference import bayesnet as reference
from twinbench.verification.bayesnet.inputs import as_test


def _task(data: Any, truth: Bools | None = None) -> Task:
    return Task(
        (np.ascontiguousarray(data, np.float64),), f"{len(data):,} rows × {data.shape[1]:,} variables", truth
    )


def sampled(network: GaussianNetwork, rows: int, seed: int) -> Task:
    """A sample of `network`, whose graph is the truth."""
    order = np.random.default_rng(seed).permutation(len(network.names))
    values = network.sampler(network.model, rows, seed)[order].T
    return _task((values - values.mean(axis=0)) / values.std(axis=0), network.adjacency[np.ix_(order, order)])


def from_table(frame: Any) -> Task:
    """A user's table as it is, of which no true graph is known."""
    return _task(frame)


def _sample_published(name: str, rows: int, seed: int) -> Task:
    network = reference.load(name)
    assert isinstance(network, GaussianNetwork)
    return sampled(network, rows, seed)


def published(name: str, rows: int, **options: Any) -> Workload:
    """A sample of a Gaussian network from the bnlearn repository."""
    source = f"sampled from the network {name.upper()} of the bnlearn repository, as pgmpy ships it"
    make = partial(_sample_published, name, rows)
    return Workload(f"{name}-{rows}", make, source, large=True, packages=("pgmpy",), **options)


def _sample_random(graph: str, variables: int, degree: int, rows: int, seed: int) -> Task:
    network = reference.random_gaussian_network(variables, degree=degree, graph=graph, seed=seed)
    return sampled(network, rows, seed)


def random(
    variables: int, degree: int, rows: int = 1_000, graph: str = "erdos-renyi", **options: Any
) -> Workload:
    """A sample of a random network with this mean degree."""
    return Workload(
        f"{graph}{variables}-degree{degree}-{rows}",
        partial(_sample_random, graph, variables, degree, rows),
        f"sampled from a random {graph} network of mean degree {degree}",
        large=variables > 10,
        **options,
    )


_SMALL = random(10, 2)

SPARSE = (
    _SMALL,
    published("ecoli70", 5_000),
    published("magic-niab", 5_000),
    published("magic-irri", 5_000),
    published("arth150", 1_000),
    random(100, 4, series="variables"),
    random(200, 4, series="variables", quick=False),
    random(100, 4, graph="scale-free", quick=False),
    random(30, 4, 100_000, quick=False),
)
"""For hill climbing, PC and GES, whose peers take minutes on denser networks."""

GRID = (
    _SMALL,
    *(
        random(variables, degree, series=f"degree {degree}", quick=variables * degree <= 400)
        for degree in (4, 8, 16)
        for variables in (50, 100, 200, 500)
    ),
)
"""For searches over orders."""


def _family(rows: int, parents: int, seed: int) -> Task:
    data = np.random.default_rng(seed).standard_normal((rows, parents + 1))
    data[:, :2] += data[:, 2:].sum(axis=1, keepdims=True)
    task = _task(data)
    return Task((*task.case, 0, tuple(range(1, parents + 1))), task.size)


FAMILIES = tuple(
    Workload(
        f"parents{parents}-{rows}",
        partial(_family, rows, parents),
        "the first variable given all the others, where the first two are each the sum of the rest and noise",
        large=rows > 1_000,
    )
    for parents, rows in ((2, 1_000), (3, 1_000_000), (30, 100_000))
)


def _question(family: Workload, seed: int) -> Task:
    task = family.make(seed)
    assert isinstance(task, Task)
    return Task(as_test(task.case), task.size)


QUESTIONS = tuple(replace(each, make=partial(_question, each)) for each in FAMILIES)
"""The child of each family against its first parent, given the others. The two are then independent."""
