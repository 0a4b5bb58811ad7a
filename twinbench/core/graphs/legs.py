"""How each method spends its queries."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from twinbench.core import arguments
from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import WITH_VARIANCE, Pattern
from twinbench.core.graphs.weights import Rule

REACH = 4
"""A thrifty leg looks at this many candidates for each query, since most of them cost it none."""


class Leg(NamedTuple):
    """An estimate is the mean of its legs. Each spends its own budget, going by its first half alone."""

    rule: Rule
    budget: int = 0
    pairs: int = 0
    """How many pairs with most common neighbours come before the vertices of highest degree."""
    swapped: bool = False
    """Whether the halves trade places."""
    steadied: bool = False
    """Whether the knowledge of who hides goes into a term for each vertex, and not into the weights."""

    @property
    def thrifty(self) -> bool:
        """Whether it spends no query on a vertex that it knows to show: the first half has all its edges."""
        return self.rule is Rule.CROSSED

    @property
    def candidates(self) -> int:
        return self.budget * (REACH if self.thrifty else 1)

    def choosy(self, told: bool) -> bool:
        """Whether it counts on a vertex that lost no edge only if the other leg would find that one hiding.

        Where the weights ignore who hides, any other adds only noise. To be found is to keep, in the mean,
        the degree of the first candidate for which no query is left, or else of the last.
        """
        return self.thrifty and (self.steadied or not told)

    def settle(
        self,
        first: Graph,
        candidates: Ints,
        hidden: Bools | None,
        p: Floats,
        query_degree: Callable[[int], int],
    ) -> Ints:
        """Go through `candidates` in turn, and return those whose neighbours count as known.

        A vertex whose query reveals more than the `first` half has hides there, so its neighbours there show.
        So do those that the crawler does not list as `hidden` in that half.
        """
        degrees, neighbours = first.degrees, defaultdict(list)
        for u, v in first.only(first.within(first.marks(candidates))).edges.tolist():
            neighbours[u].append(v)
            neighbours[v].append(u)
        shown = np.zeros(first.vertices, bool) if hidden is None else ~hidden
        left, caught, whole, refused = self.budget, [], [], []
        for v in candidates.tolist():
            if self.thrifty and shown[v]:
                whole.append(v)
            elif not left:
                refused.append(v)
            else:
                left -= 1
                if query_degree(v) > degrees[v]:
                    caught.append(v)
                    shown[neighbours[v]] = True
                else:
                    whole.append(v)
        if whole and self.choosy(hidden is not None):
            cutoff = degrees[refused[0] if refused else candidates[-1]]
            whole = [v for v in whole if (1 - p.take(v, mode="clip")) * degrees[v] >= cutoff]
        return np.array(caught + whole, np.int64)


def legs_of(
    method: object, pattern: Pattern, samples: int, budget: object, choose: object
) -> tuple[Leg, ...]:
    method = arguments.choice("method", method, ("auto", "plain", "thesis", "reuse"))
    budget = arguments.integer("budget", budget)
    by_pairs = arguments.choice("choose", choose, ("degree", "pairs")) == "pairs"
    steadied = method == "auto" and pattern.name in WITH_VARIANCE
    if method == "plain" or (method == "auto" and (samples == 1 or budget == 0)):
        return (Leg(Rule.UNION, steadied=steadied),)
    if samples == 1:
        raise ValueError(
            f"method {method!r} needs two samples: one to choose the queries, and one to count in"
        )
    rule = {"auto": Rule.CROSSED, "thesis": Rule.THESIS, "reuse": Rule.REUSE}[method]
    shares = (budget - budget // 2, budget // 2) if method == "auto" else (budget,)
    return tuple(Leg(rule, share, share // 3 * by_pairs, bool(i), steadied) for i, share in enumerate(shares))
