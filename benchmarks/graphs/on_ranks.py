"""Makes the shares of a large graph, and counts in it without the tuned twin. No rank gets all of it."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from itertools import combinations

import numpy as np

from twinbench.benchmarks.benchmark import Judge
from twinbench.benchmarks.scaling.declaring import in_blocks
from twinbench.core.arrays import Ints
from twinbench.core.graphs import generators
from twinbench.core.graphs.labels import simple
from twinbench.core.graphs.patterns import Pattern
from twinbench.core.graphs.shares import at_owners
from twinbench.core.ranks import Ranks
from twinbench.core.stream import draw
from twinbench.verification.expect import expect_equal
from twinbench.verification.problem import Case

EDGE_FACTOR = 16
"""Graph500's draws for each vertex. The number of vertices is the nearest power of two."""

REACH = 32
"""In a band graph, a vertex may be joined to those this near on a circle."""

_PRIME = 2_654_435_761
"""To multiply by it permutes the labels, since no smaller number shares a factor with it."""


def rmat_share(draws: int, ranks: Ranks) -> Case:
    """This rank's share of an R-MAT graph."""
    scale = max(1, round(math.log2(max(1, draws / EDGE_FACTOR))))
    return _simple_share(partial(generators.rmat_draws, scale), draws, 2**scale, ranks)


def band_share(draws: int, ranks: Ranks) -> Case:
    """This rank's share of a graph on a circle, with a draw for each pair of vertices within `REACH`."""
    vertices = draws // REACH + 1

    def block(rows: int, seed: int) -> Ints:
        u, step = np.random.default_rng(seed).integers([vertices, REACH], size=(rows, 2)).T
        return np.column_stack([u, (u + 1 + step) % vertices])

    return _simple_share(block, draws, vertices, ranks)


def _simple_share(generate: Callable[[int, int], Ints], draws: int, vertices: int, ranks: Ranks) -> Case:
    """Drop the loops and repeats of all ranks' draws, and shuffle the labels, the edges and their ends."""

    def relabelled(rows: int, seed: int) -> Ints:
        return _shuffled_labels(generate(rows, seed), vertices)

    edges = simple(at_owners(in_blocks(relabelled, draws, ranks), ranks))
    rng = np.random.default_rng(ranks.rank)
    edges = edges.take(rng.permutation(len(edges)), axis=0)
    turned = rng.integers(2, size=len(edges), dtype=bool)
    edges[turned] = edges[turned, ::-1]
    return edges, vertices


def _shuffled_labels(labels: Ints, vertices: int) -> Ints:
    """Permute ``range(vertices)`` with no table. A Feistel round mixes the high digits into the low ones."""
    side = math.gcd(vertices, 1 << vertices.bit_length() // 2)
    high, low = np.divmod(labels * _PRIME % vertices, side)
    shuffled: Ints = (high * side + (low + high) % side) * _PRIME % vertices
    return shuffled


def count_judge(pattern: Pattern, count: Callable[[Ints, int], int], case: Case, ranks: Ranks) -> Judge:
    """``count(edges, vertices)`` is a library or the reference, in one process."""
    expected = (
        count(*case) if ranks.size == 1 else _by_inclusion_and_exclusion(pattern.size, count, case, ranks)
    )

    def judge(answer: int) -> Mapping[str, float]:
        expect_equal("count", answer, expected)
        return {}

    return judge


def _by_inclusion_and_exclusion(
    size: int, count: Callable[[Ints, int], int], case: Case, ranks: Ranks
) -> int:
    """Colour the vertices, and count in the subgraph that each set of up to `size` colours induces.

    A copy is in many of those. The factors make it count once, however many colours it has.
    """
    edges, vertices = case
    colours = max(size + 1, math.ceil(size * math.sqrt(ranks.size / 2)))
    ends = (draw(np.zeros(1, np.uint64), edges.view(np.uint64)) % np.uint64(colours)).astype(np.int32)
    pairs = ends[:, 0] * colours + ends[:, 1]
    subsets = [subset for used in range(size, 0, -1) for subset in combinations(range(colours), used)]
    found = 0
    for first in range(0, len(subsets), ranks.size):
        turn = subsets[first : first + ranks.size]
        chosen = [np.isin(np.arange(colours), subset) for subset in turn]
        parcels = [edges.compress(np.outer(each, each).take(pairs), axis=0) for each in chosen]
        sizes = [*map(len, parcels), *[0] * (ranks.size - len(turn))]
        subgraph, _ = ranks.exchange(np.concatenate(parcels), sizes)
        if len(subgraph):
            used = len(turn[ranks.rank])
            factor = (-1) ** (size - used) * math.comb(colours - used - 1, size - used)
            found += factor * count(subgraph, vertices)
    return ranks.total(found)
