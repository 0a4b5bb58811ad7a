"""The algorithms that each twin supplies.

But for `counts`, they see a `Graph`. Ties go to the lower vertex.
"""

from typing import NamedTuple, Protocol

from twinbench.core.arrays import Bools, Floats, Ints, Words
from twinbench.core.graphs.labels import Graph, Numbering
from twinbench.core.graphs.legs import Leg
from twinbench.core.graphs.patterns import Pattern
from twinbench.core.graphs.variance import Sums, Terms
from twinbench.core.graphs.weights import Evidence, Rule
from twinbench.core.ranks import Ranks


class Experiment(NamedTuple):
    """What `simulate` does in each trial."""

    pattern: Pattern
    legs: tuple[Leg, ...]
    told: bool
    """Whether the estimator is told who hides."""
    p: Floats
    """As in `Evidence`."""
    keys: Words
    seed: int


class Summing(Protocol):
    def total(self, graph: Graph, pattern: Pattern, rule: Rule, evidence: Evidence) -> float:
        """The sum of the weights of all copies."""

    def sums(self, graph: Graph, pattern: Pattern, terms: Terms, evidence: Evidence) -> Sums:
        """The `terms` of all edges or triangles, added up where they overlap."""


class Twin(Numbering, Summing, Protocol):
    def counts(self, edges: Ints, patterns: list[Pattern], ranks: Ranks) -> list[int]:
        """The copies of each pattern. Each rank has some `edges`, with any labels, loops and repeats."""

    def hides(self, keys: Words, p: Floats, seed: int) -> Bools:
        """Who hides in the second half of trial 0.

        A vertex hides if a random fraction of 64 binary digits is below its p. In trial 64 w + t, digit j of
        that fraction is bit t of ``draw(draw(draw(seed, half), key), 64 w + j)``: one draw serves 64 trials.
        """

    def choose(self, graph: Graph, most: int, pairs: int) -> Ints:
        """The ends of the `pairs` pairs with most common neighbours, then all with an edge, by degree."""

    def open_pairs(self, graph: Graph, eligible: Bools, most: int, least: int) -> Ints:
        """Rows (common neighbours, u, w): the closest `eligible` pairs with no edge, from `least` up."""

    def simulate(self, graph: Graph, experiment: Experiment, trials: int, ranks: Ranks) -> Floats:
        """The estimate in each trial."""
