"""Where the fast paths of the graph family cross."""

from collections.abc import Callable
from functools import partial

import numpy as np

from twinbench import graphs
from twinbench.benchmarks.crossovers import Crossover, Path
from twinbench.core.arrays import Ints
from twinbench.core.graphs import generators
from twinbench.core.graphs.labels import numbered
from twinbench.impl.graphs.counting import thresholds
from twinbench.impl.graphs.estimation import query_order

Call = Callable[[], object]

_HUGE = 1 << 30
_NO_MATRICES = {"MAX_MATRIX_VERTICES": 0, "MAX_HUB_PAIRS_PER_EDGE": 0}


def _count(edges: Ints) -> Call:
    return partial(graphs.count, generators.shuffled(edges))


def _uniform(vertices: float, edges: float) -> Ints:
    return generators.uniform(int(vertices), min(1, 2 * edges / vertices**2))


def _with_edges(edges: float) -> Call:
    return _count(generators.geometric(int(edges) // 10, 20))


def _with_spread_labels(labels_per_edge: float) -> Call:
    edges = generators.shuffled(_uniform(50_000, 500_000))
    return partial(graphs.count, edges * int(10 * labels_per_edge))


def _with_hubs(excess_degree: float) -> Call:
    """A twentieth of the edges meet hubs, whose degree is set to give the excess over twice the mean."""
    edges, hub_degree = _uniform(200_000, 1_000_000), 40 * (excess_degree + 10)
    edges[::20, 0] = np.random.default_rng(0).integers(int(50_000 / hub_degree), size=len(edges[::20]))
    return _count(edges)


def _with_lists_of(length: float) -> Call:
    """The lists of a ring in its own order have one length."""
    edges = generators.ring(int(500_000 / length), int(length))
    return partial(graphs.count, edges[np.random.default_rng(0).permutation(len(edges))])


def _with_core(hubs: int, core_edges: float, others: int) -> Call:
    """Hubs that are joined at random, and other vertices that each have eight edges to them."""
    ends = np.random.default_rng(0).integers(hubs, size=8 * others)
    spokes = np.column_stack([hubs + np.arange(8 * others) // 8, ends])
    return partial(graphs.count, np.concatenate([_uniform(hubs, core_edges), spokes]))


def _pairs_in_wheels(spokes: float) -> Call:
    """In a wheel, every vertex is next to a hub and many pairs are about as close as the closest."""
    size = int(spokes) + 1
    wheel = np.concatenate([generators.star(size - 1), 1 + generators.ring(size - 1, 2)])
    _, graph = numbered(np.concatenate([wheel + size * i for i in range(20_000 // size)]))
    return partial(query_order.query_order, graph, 30, 10)


def _threads(threshold: str) -> Crossover:
    return Crossover(
        thresholds,
        threshold,
        quantity="edges",
        values=(1 << 15, 1 << 17, 1 << 19, 1 << 21),
        prepare=_with_edges,
        below=Path("one thread", MAX_SINGLE_KERNEL_EDGES=0, **{threshold: _HUGE}),
        above=Path("all threads", MAX_SINGLE_KERNEL_EDGES=0, **{threshold: 1}),
        at=2 * getattr(thresholds, threshold),
        threaded=True,
    )


CROSSOVERS = [
    Crossover(
        thresholds,
        "MAX_SINGLE_KERNEL_EDGES",
        quantity="edges",
        values=(1 << 14, 1 << 16, 1 << 18, 1 << 20, 1 << 22),
        prepare=_with_edges,
        below=Path("one kernel", MAX_SINGLE_KERNEL_EDGES=_HUGE),
        above=Path("buckets", MAX_SINGLE_KERNEL_EDGES=0),
        threaded=True,
    ),
    _threads("MIN_EDGES_PER_BUILDING_THREAD"),
    _threads("MIN_EDGES_PER_COUNTING_THREAD"),
    Crossover(
        thresholds,
        "MAX_LABELS_PER_EDGE",
        quantity="labels per edge",
        values=(0.5, 1, 2, 4, 8),
        prepare=_with_spread_labels,
        below=Path("as they are", MAX_LABELS_PER_EDGE=100),
        above=Path("hashed", MAX_LABELS_PER_EDGE=0),
    ),
    Crossover(
        thresholds,
        "MAX_MATRIX_VERTICES",
        quantity="vertices of R-MAT",
        values=(1024, 2048, 4096, 8192, 16_384),
        prepare=lambda vertices: _count(
            generators.rmat(int(vertices).bit_length() - 1, int(vertices) // 128)
        ),
        below=Path("bit matrix", MAX_MATRIX_VERTICES=_HUGE, MAX_MATRIX_CELLS_PER_EDGE=_HUGE),
        above=Path("lists", MAX_MATRIX_VERTICES=0),
    ),
    Crossover(
        thresholds,
        "MAX_MATRIX_CELLS_PER_EDGE",
        quantity="cells per edge",
        values=(16, 64, 256, 1024, 4096),
        prepare=lambda cells: _count(_uniform(4096, 4096**2 / cells)),
        below=Path("bit matrix", MAX_MATRIX_CELLS_PER_EDGE=_HUGE),
        above=Path("lists", MAX_MATRIX_CELLS_PER_EDGE=0),
    ),
    Crossover(
        thresholds,
        "MIN_EXCESS_DEGREE",
        quantity="excess degree",
        values=(1, 4, 16, 64, 256),
        prepare=_with_hubs,
        below=Path("by label", MIN_EXCESS_DEGREE=_HUGE),
        above=Path("by degree", MIN_EXCESS_DEGREE=-_HUGE),
    ),
    Crossover(
        thresholds,
        "MAX_FINGERPRINTED_LIST",
        quantity="length",
        values=(2, 4, 8, 16, 32),
        prepare=_with_lists_of,
        below=Path("fingerprints", MAX_FINGERPRINTED_LIST=32),
        above=Path("entry by entry", MAX_FINGERPRINTED_LIST=0),
    ),
    Crossover(
        thresholds,
        "MAX_HUB_PAIRS_PER_EDGE",
        quantity="pairs per edge",
        values=(12, 24, 48, 96, 192, 384),
        prepare=lambda pairs: _with_core(8192, 8192**2 / 2 / pairs, 0),
        below=Path("hub matrix", MAX_MATRIX_VERTICES=0, MAX_HUB_PAIRS_PER_EDGE=1000),
        above=Path("lists", **_NO_MATRICES),
    ),
    Crossover(
        thresholds,
        "MAX_SHORT_LIST",
        quantity="mean length",
        values=(8, 16, 32, 64, 96),
        prepare=lambda length: _count(generators.geometric(int(500_000 / length), 2 * length)),
        below=Path("vectors", MAX_SHORT_LIST=240, **_NO_MATRICES),
        above=Path("marks", MAX_SHORT_LIST=0, **_NO_MATRICES),
    ),
    Crossover(
        thresholds,
        "MAX_SCANNED_HUB_LIST",
        quantity="mean length",
        values=(12, 24, 48, 96, 192),
        prepare=lambda length: _with_core(1024, 1024 * length, 30_000),
        below=Path("scanned", MAX_SCANNED_HUB_LIST=_HUGE),
        above=Path("looked up", MAX_SCANNED_HUB_LIST=0),
    ),
    Crossover(
        query_order,
        "MIN_UNREAD_LIST",
        quantity="degree of a hub",
        values=(8, 16, 64, 256, 1024),
        prepare=_pairs_in_wheels,
        below=Path("read", MIN_UNREAD_LIST=_HUGE),
        above=Path("searched", MIN_UNREAD_LIST=8),
    ),
]
