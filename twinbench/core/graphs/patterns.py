"""The patterns that are counted, and the chance that a copy of one is visible."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Pattern:
    """A small graph on the vertices ``range(size)``. Its edges are listed in the order of their later ends.

    Arrays about copies of a pattern have one column for each copy, and a row for each vertex, edge or subset
    of vertices. Subset s holds vertex i if bit i of s is set.
    """

    name: str
    size: int
    edges: tuple[tuple[int, int], ...]

    @cached_property
    def ends(self) -> Ints:
        """``[2, edges]``."""
        return np.array(self.edges, np.int64).reshape(-1, 2).T

    @cached_property
    def edge_subsets(self) -> Ints:
        subsets: Ints = (1 << self.ends).sum(axis=0)
        return subsets

    @cached_property
    def contains(self) -> Floats:
        """``[s, t]`` is 1 if subset t lies within subset s, and else 0."""
        subsets = np.arange(2**self.size)
        within: Bools = subsets[:, None] & subsets == subsets
        return within.astype(np.float64)

    def visible(self, needed: Bools) -> Bools:
        """For each subset that may hide, whether all of a copy's `needed` edges stay visible."""
        stays: Bools = self.contains[:, self.edge_subsets] @ needed == 0
        return stays

    def chance(self, needed: Bools, p: Floats) -> Floats:
        """The chance that a copy's `needed` edges are all visible, if vertex i hides with chance p[i]."""
        table = self.visible(needed).astype(np.float64)
        for hides in p:
            table = (1 - hides) * table[0::2] + hides * table[1::2]
        chances: Floats = table[0]
        return chances

    def whole_chance(self, p: float) -> float:
        """The chance that a whole copy is visible, when every vertex has the same `p`."""
        return float(self.chance(np.ones((len(self.edges), 1), bool), np.full((self.size, 1), p))[0])


VERTEX = Pattern("vertex", 1, ())
EDGE = Pattern("edge", 2, ((0, 1),))
WEDGE = Pattern("wedge", 3, ((0, 1), (0, 2)))
TRIANGLE = Pattern("triangle", 3, ((0, 1), (0, 2), (1, 2)))
SQUARE = Pattern("square", 4, ((0, 1), (1, 2), (0, 3), (2, 3)))
CLIQUE = Pattern("4-clique", 4, ((0, 1), (0, 2), (1, 2), (0, 3), (1, 3), (2, 3)))

COUNTED = {pattern.name: pattern for pattern in (VERTEX, EDGE, WEDGE, TRIANGLE, SQUARE, CLIQUE)}
ESTIMATED = {name: pattern for name, pattern in COUNTED.items() if pattern.edges}
WITH_VARIANCE = {pattern.name: pattern for pattern in (EDGE, TRIANGLE)}
