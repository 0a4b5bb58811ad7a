"""The patterns: the small subgraphs whose copies are counted."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from twinbench.core.arrays import Ints


@dataclass(frozen=True)
class Pattern:
    """A small graph on the vertices ``range(size)``. Its edges are listed in the order of their later ends.

    An array about copies of a pattern has a column for each copy, and a row for each vertex or edge.
    """

    name: str
    size: int
    edges: tuple[tuple[int, int], ...]

    @cached_property
    def ends(self) -> Ints:
        """The edges as an array ``[2, edges]``."""
        return np.array(self.edges, np.int64).reshape(-1, 2).T

    def whole_chance(self, p: float) -> float:
        """The chance that a copy is visible, which is that no edge of it has two hidden ends.

        Checks and peers use this. The twins work out their weights for themselves.
        """
        outcomes = product((False, True), repeat=self.size)
        visible = (hides for hides in outcomes if not any(hides[u] and hides[v] for u, v in self.edges))
        return float(sum(p ** sum(hides) * (1 - p) ** (self.size - sum(hides)) for hides in visible))


VERTEX = Pattern("vertex", 1, ())
EDGE = Pattern("edge", 2, ((0, 1),))
WEDGE = Pattern("wedge", 3, ((0, 1), (0, 2)))
TRIANGLE = Pattern("triangle", 3, ((0, 1), (0, 2), (1, 2)))
SQUARE = Pattern("square", 4, ((0, 1), (1, 2), (0, 3), (2, 3)))
CLIQUE = Pattern("4-clique", 4, ((0, 1), (0, 2), (1, 2), (0, 3), (1, 3), (2, 3)))

COUNTED = {pattern.name: pattern for pattern in (VERTEX, EDGE, WEDGE, TRIANGLE, SQUARE, CLIQUE)}
ESTIMATED = {name: pattern for name, pattern in COUNTED.items() if pattern.edges}
WITH_VARIANCE = {pattern.name: pattern for pattern in (EDGE, TRIANGLE)}
