"""The graphs that the experiments share, and an estimator's errors on one."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from twinbench import graphs
from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs import generators

P = 0.5
"""The chance that a vertex hides."""

VERTICES = 1000
BUDGETS = 1, 4, 16, 64, 256

SURE = 5.0
"""Standard errors. A mean of many trials strays this far less than once in a million."""


class Subject(NamedTuple):
    """A graph, and the pattern that is counted in it."""

    graph: str
    pattern: str
    edges: Ints

    @property
    def name(self) -> str:
        return f"{self.graph}, {self.pattern}s"

    def errors(self, **settings: Any) -> Floats:
        """Each simulated estimate's error, as a share of the true count."""
        estimates = graphs.simulate(self.edges, P, pattern=self.pattern, **settings)
        return estimates / graphs.count(self.edges, self.pattern) - 1


def subjects() -> Iterator[Subject]:
    """The thesis's worst cases for edges and for triangles, and the two kinds of graph that it calls easy."""
    yield Subject("star", "edge", generators.star(VERTICES))
    yield Subject("windmill", "triangle", generators.windmill(VERTICES // 2))
    for pattern in "edge", "triangle":
        yield Subject("regular", pattern, generators.ring(VERTICES, 5))
        yield Subject("power law", pattern, power_law(VERTICES))


def power_law(vertices: int) -> Ints:
    """A graph of mean degree about 10."""
    return generators.power_law(vertices, 5 * vertices)


def rms(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))
