"""The functions that each twin supplies, and the types of their arguments.

A method that makes queries splits the samples into a first and a second **half**. It has one **fold** that
chooses queries in the first half, and ``auto`` has a second fold in which the halves trade places. A vertex
is **known** to a fold if the fold may take all its edges as given, as after a query.

Wherever vertices tie, the lower one comes first. A `Graph` may be partitioned among ranks, which then call
a function together and get the same result. The reference is only ever given one process.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from twinbench.core.arrays import Bools, Floats, Ints, Words
from twinbench.core.graphs.crawl import Crawl, Halves
from twinbench.core.graphs.labels import Graph, Numbering
from twinbench.core.graphs.methods import Method
from twinbench.core.graphs.patterns import Pattern
from twinbench.core.graphs.results import Plan
from twinbench.core.ranks import Ranks

ErrorBar = tuple[float, tuple[float, float]]
"""A standard error and a confidence interval."""


class Observations(NamedTuple):
    """All that an estimator has once its queries are answered."""

    halves: Halves
    known: list[Bools]
    """For each fold, which vertices are known to it."""
    queried: Bools
    """Which vertices were queried by any fold."""


class Experiment(NamedTuple):
    """What `simulate` does in each trial."""

    pattern: Pattern
    method: Method
    knows_hidden: bool
    """Whether the estimator is told who hides."""
    p: Floats
    """As in `Halves`."""
    keys: Words
    """For each vertex, the key of its stream of random bits."""
    seed: int


class PlanRequest(NamedTuple):
    """The arguments of `plan`, for a given graph."""

    graph: Graph
    vertices: int
    """This includes any vertices without an edge that `graph` leaves out."""
    keys: Words
    pattern: Pattern
    p: Floats
    """One for each vertex, or one for all."""
    crawled: int
    """How many samples `graph` is the union of, or 0 if it is the true graph."""
    epsilon: float
    delta: float


class Twin(Numbering, Protocol):
    def counts(self, edges: Ints, patterns: list[Pattern], ranks: Ranks) -> list[int]:
        """Count each pattern. Each rank has some `edges`, with any labels, loops and repeats."""

    def hides(self, keys: Words, p: Floats, seed: int) -> Bools:
        """Return who hides in the second half of trial 0.

        A vertex hides if a random fraction of 64 binary digits is below its p. In trial 64 w + t, digit j of
        that fraction is bit t of ``draw(draw(draw(seed, half), key), 64 w + j)``: one draw serves 64 trials.
        """

    def plain_estimate(self, edges: Ints, pattern: Pattern, p: float, ranks: Ranks) -> float:
        """Return the count in a sample, which is given as for `counts`, over a copy's chance to be seen."""

    def estimate_p(self, crawl: Crawl) -> tuple[float, float]:
        """Return a consistent estimate of p and its standard error. The estimate is 1 if nothing shows."""

    def spend_queries(
        self, halves: Halves, pattern: Pattern, method: Method, query_degree: Callable[[int], int]
    ) -> list[Ints]:
        """Return the vertices that are known to each fold. `query_degree` makes a query."""

    def estimate(self, observed: Observations, pattern: Pattern, method: Method) -> float:
        """Return the unbiased estimate of the count."""

    def error_bar(
        self,
        observed: Observations,
        pattern: Pattern,
        method: Method,
        value: float,
        error_from_p: float,
        level: float,
    ) -> ErrorBar:
        """Return the error bar of the estimate `value`. An estimated p adds `error_from_p` to its error."""

    def variance(self, graph: Graph, pattern: Pattern, p: Floats, knows_hidden: bool) -> float:
        """Return the exact variance of the plain estimate from one sample of `graph`."""

    def simulate(self, graph: Graph, experiment: Experiment, trials: int, ranks: Ranks) -> Floats:
        """Return the estimate in each trial."""

    def thesis_bounds(self, pattern: Pattern, p: float, epsilon: float, delta: float) -> Plan:
        """Return the part of a plan that holds for every graph."""

    def plan(self, request: PlanRequest) -> Plan:
        """Return the whole plan, for a graph that has a copy of the pattern."""
