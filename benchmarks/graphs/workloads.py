"""The graphs that are timed. Labels and edges come in random order, so no contender gains from locality."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from twinbench.benchmarks.benchmark import Task, Workload
from twinbench.core.arrays import Ints
from twinbench.core.graphs import generators
from twinbench.core.graphs.labels import numbered

P, BUDGET, TRIALS = 0.5, 50, 10_000
"""The chance of hiding, the queries of an estimate, and the trials of a simulation."""


def graph_task(edges: Ints) -> Task:
    """Any edge array as the contracts take it: simple, and on vertices from 0."""
    _, (edges, vertices, _) = numbered(edges)
    return Task((edges, vertices), f"{vertices:,} vertices, {len(edges):,} edges")


def _shuffled_task(generate: Callable[[int], Ints], seed: int) -> Task:
    task = graph_task(generate(seed))
    return replace(task, case=(generators.shuffled(task.case[0], seed), task.case[1]))


def _workload(name: str, source: str, generate: Callable[[int], Ints], **options: Any) -> Workload:
    return Workload(name, partial(_shuffled_task, generate), source, **options)


def rmat(scale: int, **options: Any) -> Workload:
    source = f"R-MAT with Graph500's settings at scale {scale}: skewed, with large hubs"
    return _workload(f"rmat-{scale}", source, partial(generators.rmat, scale, 16), series="rmat", **options)


def geometric(vertices: int, degree: int, **options: Any) -> Workload:
    name = f"geometric-{vertices // 1000}k-{degree}"
    source = f"Random points in a square, of mean degree {degree}"
    return _workload(name, source, partial(generators.geometric, vertices, degree), series=source, **options)


def uniform(name: str, vertices: int, density: float, **options: Any) -> Workload:
    source = f"Each pair is an edge with chance {density:g}"
    return _workload(name, source, partial(generators.uniform, vertices, density), **options)


def power_law(vertices: int, **options: Any) -> Workload:
    source = "Chung and Lu's graph, with degrees of exponent 2.3"
    generate = partial(generators.power_law, vertices, 5 * vertices, 2.3)
    return _workload(f"power-law-{vertices // 1000}k", source, generate, series="power-law", **options)


def _les_miserables(_seed: int) -> Ints:
    import networkx

    return np.array(networkx.convert_node_labels_to_integers(networkx.les_miserables_graph()).edges, np.int64)


LES_MISERABLES = _workload(
    "les-miserables",
    "Characters who appear together in the novel (Knuth, The Stanford GraphBase), as networkx ships them",
    _les_miserables,
)

TRIANGLES = (
    rmat(11),
    LES_MISERABLES,
    rmat(14, quick=False),
    rmat(17, large=True),
    geometric(20_000, 20, quick=False),
    geometric(150_000, 20, large=True),
    uniform("dense-2k", 2_000, 0.4, large=True),
    rmat(19, large=True, quick=False),
    geometric(500_000, 20, large=True, quick=False),
    geometric(50_000, 150, large=True, quick=False),
    power_law(1_000_000, large=True, quick=False),
    uniform("sparse-1000k", 1_000_000, 1e-5, large=True, quick=False),
)

SQUARES = (rmat(9), LES_MISERABLES, rmat(15, large=True), geometric(100_000, 20, large=True))
CLIQUES = (rmat(7), LES_MISERABLES, rmat(11, large=True), geometric(20_000, 20, large=True))
ESTIMATES = (rmat(10), rmat(14), rmat(17, large=True), geometric(150_000, 20, large=True))
QUERIES = (rmat(9), rmat(14, large=True), geometric(50_000, 20, large=True), power_law(100_000, large=True))

# A peer takes 10,000 times its count, so these are small.
SIMULATIONS = (
    uniform("dense-20", 20, 0.4),
    rmat(8, large=True),
    geometric(1_000, 6, large=True),
    uniform("dense-100", 100, 0.4, large=True),
    power_law(1_000, large=True),
)
