"""Graphs whose counts come from formulas, and from no program that counts."""

from collections.abc import Callable
from math import comb, isqrt
from typing import NamedTuple

from twinbench.core.arrays import Ints
from twinbench.core.graphs import generators
from twinbench.verification.graphs.inputs import counting_work
from twinbench.verification.inputs import Draw, Inputs, graphs
from twinbench.verification.problem import Case, Input


class Known(NamedTuple):
    edges: Ints
    triangles: int
    squares: int = 0
    cliques: int = 0

    def case(self, pattern: str) -> Case:
        """``(edges, vertices, count)``, with vertices and edges in random order."""
        count = {"triangle": self.triangles, "square": self.squares, "4-clique": self.cliques}[pattern]
        return generators.shuffled(self.edges), int(self.edges.max(initial=0)) + 1, count


def windmill(blades: int) -> Known:
    return Known(generators.windmill(blades), blades)


def book(pages: int) -> Known:
    return Known(generators.book(pages), pages, comb(pages, 2))


def biclique(left: int, right: int) -> Known:
    return Known(generators.biclique(left, right), 0, comb(left, 2) * comb(right, 2))


def clique(n: int) -> Known:
    return Known(generators.clique(n), comb(n, 3), 3 * comb(n, 4), comb(n, 4))


def ring(n: int, reach: int) -> Known:
    """Vertices d apart have 2 reach − d − 1 common neighbours if they are joined, and else 2 more.

    This holds for n above 4 reach, where no copy goes round the ring.
    """
    diagonals = sum(comb(2 * reach - d + (1 if d > reach else -1), 2) for d in range(1, 2 * reach + 1))
    return Known(generators.ring(n, reach), n * comb(reach, 2), n * diagonals // 2, n * comb(reach, 3))


_BY_EDGES_AND_DEGREE: dict[str, Callable[[int, int], Known]] = {
    "clique": lambda edges, degree: clique(degree + 1),
    "windmill": lambda edges, degree: windmill(edges // 3 + 1),
    "book": lambda edges, degree: book(edges // 2 + 1),
    "biclique": lambda edges, degree: biclique(degree // 2 + 1, 2 * edges // (degree + 1) + 1),
    "ring": lambda edges, degree: ring(*_ring_of(edges, min(degree, isqrt(edges)) // 2 + 1)),
}


def _ring_of(edges: int, reach: int) -> tuple[int, int]:
    return max(4 * reach + 1, edges // reach), reach


def generated(pattern: str) -> Inputs:
    def build(draw: Draw) -> Case:
        case = draw.one_of("shape", _BY_EDGES_AND_DEGREE)(draw["edges"], draw["degree"]).case(pattern)
        draw.sizes["edges"] = len(case[0])
        return case

    sizes = {name: graphs().sizes[name] for name in ("edges", "degree")}
    return Inputs(sizes, build, lambda sizes: counting_work(pattern, sizes))


def named_clique(pattern: str, n: int) -> Input:
    return Input(f"a clique of {n:,} vertices", lambda: clique(n).case(pattern), large=True)


def named_book(pattern: str) -> Input:
    """Two vertices share more than 2^16 neighbours, which few of the graphs that a search can afford have."""
    return Input("a book of 70,000 pages", lambda: book(70_000).case(pattern), large=True)
