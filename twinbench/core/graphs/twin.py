"""The algorithms that each twin supplies.

But for `counts`, they see a simple graph: vertices numbered from 0 in the order of their labels, and edges in
ascending order with the lower end first.
"""

from typing import NamedTuple, Protocol

from twinbench.core.arrays import Bools, Floats, Ints, Words
from twinbench.core.graphs.patterns import Pattern
from twinbench.core.graphs.variance import Sums, Terms
from twinbench.core.graphs.weights import Evidence, Leg, Rule
from twinbench.core.ranks import Ranks


class Graph(NamedTuple):
    edges: Ints
    vertices: int


class Experiment(NamedTuple):
    """What `simulate` does in each trial."""

    pattern: Pattern
    legs: tuple[Leg, ...]
    by_pairs: bool
    told: bool
    """Whether the estimator is told who hides."""
    p: Floats
    """As in `Evidence`."""
    keys: Words
    seed: int


class Twin(Protocol):
    def counts(self, edges: Ints, patterns: list[Pattern], ranks: Ranks) -> list[int]:
        """The copies of each pattern. Every rank has all `edges`, with any labels, loops and repeats."""

    def hides(self, keys: Words, p: Floats, seed: int) -> Bools:
        """Who hides in the second half of trial 0.

        A vertex hides if a random fraction of 64 binary digits is below its p. In trial 64 w + t, digit j of
        that fraction is bit t of ``draw(draw(draw(seed, half), key), 64 w + j)``: one draw serves 64 trials.
        """

    def choose(self, graph: Graph, budget: int, by_pairs: bool) -> Ints:
        """The vertices to query: the ends of a third as many closest pairs if `by_pairs`, the rest by degree."""

    def closest_open_pair(self, graph: Graph, eligible: Bools, least: int) -> int:
        """The most common neighbours of two `eligible` vertices with no edge, or 0 if that is under `least`."""

    def total(self, graph: Graph, pattern: Pattern, rule: Rule, evidence: Evidence) -> float:
        """The sum of the weights of all copies."""

    def sums(self, graph: Graph, pattern: Pattern, terms: Terms, evidence: Evidence) -> Sums:
        """The `terms` of all edges or triangles, added up where they overlap."""

    def simulate(self, graph: Graph, experiment: Experiment, trials: int, ranks: Ranks) -> Floats:
        """The estimate in each trial. A vertex with no edge in a first half is never queried."""
