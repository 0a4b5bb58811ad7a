"""The hard and the large graphs. Their counts come from closed forms, and from no program that counts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations, compress, product
from math import comb, prod
from typing import Any

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs import generators
from twinbench.verification.problem import Case, Input


@dataclass(frozen=True)
class Known:
    """A graph with its count of each pattern."""

    name: str
    edges: Callable[[], Ints]
    counts: dict[str, int]
    hubs: int = 0
    """How many of its first vertices each sway the visible count on their own."""
    large: bool = False

    def input(self, pattern: str, *options: Any) -> Input:
        """The case ``(edges, vertices, count, *options)``, with vertices and edges in random order."""
        return Input(self.name, partial(self._case, pattern, options), self.large)

    def hiding(self, pattern: str, p: float, *options: Any) -> Input:
        """The case ``(edges, vertices, count, hubs, p, *options)``."""
        return Input(
            f"{self.name}, at p = {p}", partial(self._hiding_case, pattern, (p, *options)), self.large
        )

    def _case(self, pattern: str, options: tuple[Any, ...]) -> Case:
        edges = generators.shuffled(self.edges())
        return edges, int(edges.max(initial=4)) + 1, self.counts[pattern], *options

    def _hiding_case(self, pattern: str, options: tuple[Any, ...]) -> Case:
        edges, vertices, count = self._case(pattern, ())
        hubs = np.argsort(-np.bincount(edges.ravel(), minlength=vertices))[: self.hubs]
        return edges, vertices, count, hubs, *options


def _counts(edges: int, wedges: int, triangles: int, squares: int = 0, cliques: int = 0) -> dict[str, int]:
    return {"edge": edges, "wedge": wedges, "triangle": triangles, "square": squares, "4-clique": cliques}


def star(leaves: int, large: bool = False) -> Known:
    counts = _counts(leaves, comb(leaves, 2), 0)
    return Known(f"a star of {leaves:,} leaves", partial(generators.star, leaves), counts, 1, large)


def windmill(blades: int, large: bool = False) -> Known:
    counts = _counts(3 * blades, comb(2 * blades, 2) + 2 * blades, blades)
    return Known(
        f"a windmill of {blades:,} triangles", partial(generators.windmill, blades), counts, 1, large
    )


def book(pages: int, large: bool = False) -> Known:
    counts = _counts(2 * pages + 1, 2 * comb(pages + 1, 2) + pages, pages, comb(pages, 2))
    return Known(f"a book of {pages:,} triangles", partial(generators.book, pages), counts, 2, large)


def clique(n: int, large: bool = False) -> Known:
    counts = _counts(comb(n, 2), 3 * comb(n, 3), comb(n, 3), 3 * comb(n, 4), comb(n, 4))
    return Known(f"a clique of {n:,} vertices", partial(generators.clique, n), counts, 0, large)


def ring(n: int, reach: int, large: bool = False) -> Known:
    """Vertices d apart have 2 reach − d − 1 common neighbours if they are joined, and else 2 more."""
    diagonals = sum(comb(2 * reach - d + (1 if d > reach else -1), 2) for d in range(1, 2 * reach + 1))
    counts = _counts(
        n * reach, n * comb(2 * reach, 2), n * comb(reach, 2), n * diagonals // 2, n * comb(reach, 3)
    )
    name = f"a ring of {n:,} vertices of degree {2 * reach}"
    return Known(name, partial(generators.ring, n, reach), counts, 0, large)


def kronecker(*stars: int, large: bool = False) -> Known:
    """A product of stars with loops at their centres: a skewed graph whose triangles have a closed form.

    Closed walks multiply, and a star of k leaves with a loop has 3 k + 1 of length 3 (Kepner and others
    2018).
    """
    arcs, vertices = prod(2 * k + 1 for k in stars), prod(k + 1 for k in stars)
    counts = {"edge": arcs // 2, "triangle": (prod(3 * k + 1 for k in stars) - 3 * vertices + 2) // 6}
    return Known(f"a skewed graph of {arcs // 2:,} edges", partial(_star_product, stars), counts, 0, large)


def _star_product(stars: tuple[int, ...]) -> Ints:
    arcs = np.zeros((1, 2), np.int64)
    for leaves in stars:
        star = generators.star(leaves)
        arcs = (arcs[:, None] * (leaves + 1) + np.concatenate([[[0, 0]], star, star[:, ::-1]])).reshape(-1, 2)
    return arcs[arcs[:, 0] < arcs[:, 1]]


NO_EDGES = Known("no edges", partial(generators.matching, 0), _counts(0, 0, 0))

HARD = (NO_EDGES, star(300), windmill(150), book(300), ring(200, 3), *map(clique, (17, 33, 65)))
"""Hubs and tied degrees, and lists just longer than 16, 32 and 64."""

WIDE = (star(70_000, True), windmill(35_000, True), book(70_000, True), ring(70_000, 3, True))
"""More vertices, neighbours and common neighbours than 16 bits hold, and more pairs than 32 bits do."""

MANY_TRIANGLES = (
    kronecker(3, 4, 5),
    *WIDE,
    ring(600, 70, True),
    clique(300, True),
    clique(515, True),  # An odd count past 2^24, which float32 cannot hold.
    kronecker(3, 4, 5, 9, 16, large=True),
    ring(270_000, 4, True),  # Past 2^20 edges.
    clique(2_960, True),  # Past 2^32 triangles.
)


def every_graph(vertices: int, *options: Any) -> tuple[Input, ...]:
    """The cases ``(edges, vertices, *options)`` of all labelled graphs."""
    pairs = list(combinations(range(vertices), 2))
    return tuple(
        small(list(compress(pairs, kept)), vertices, *options) for kept in product((0, 1), repeat=len(pairs))
    )


def small(edges: list[tuple[int, int]], vertices: int, *options: Any) -> Input:
    def case() -> Case:
        return np.array(edges, np.int64).reshape(-1, 2), vertices, *options

    return Input(f"the edges {edges}, with {(vertices, *options)}", case)


BOWTIE = [(0, 1), (2, 0), (1, 2), (3, 2), (2, 4), (4, 3)]
FAN = [(4, 0), (1, 4), (2, 4), (4, 3), (0, 1), (2, 1), (2, 3)]
"""Its triangles share a vertex or an edge, and its degrees tie."""
