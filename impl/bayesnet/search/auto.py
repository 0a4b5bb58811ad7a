"""The default learner of discrete data: rounds of a search over orders, with a look ahead between them.

The search adds parents one at a time. That misses parents which matter only together, as those of an AND gate
do. So between rounds, each child is tried with a few parents that do not pay by themselves.
"""

import heapq
import itertools

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet import discrete_defaults as defaults
from twinbench.core.bayesnet.arcs import Parents
from twinbench.core.bayesnet.dags import causal_order, parents_of
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.impl.bayesnet.search.interfaces import LocalScore, tie_tolerance
from twinbench.impl.bayesnet.search.order_search import order_search
from twinbench.impl.bayesnet.search.parent_set_cache import Family, ParentSetCache


def auto(score: LocalScore, constraints: Constraints, search: Search) -> Bools:
    """Return the best DAG found."""
    cache, dag = ParentSetCache(score, constraints), constraints.required
    look_ahead = _LookAhead(cache, search.scoring.penalty)
    for number, settings in enumerate(defaults.rounds(search)):
        parents = parents_of(dag)
        order = causal_order(parents)
        if number:
            look_ahead.from_dag(parents, order)
        dag = order_search([cache], order, constraints, settings, tie_tolerance(score))
    return dag


class _LookAhead:
    def __init__(self, cache: ParentSetCache, penalty: float) -> None:
        self._cache, self._refund = cache, defaults.LOOK_AHEAD_REFUND * penalty
        self._floor = -penalty - defaults.MOST_LOOK_AHEAD_LOSS
        self._done: set[Family] = set()

    def from_dag(self, parents: Parents, order: list[int]) -> None:
        """Look ahead from each family that is new."""
        below = np.eye(len(parents), dtype=bool)
        for child in reversed(order):
            for parent in parents[child]:
                below[parent] |= below[child]
        linked = set(itertools.chain(*parents))
        isolated = [v for v, own in enumerate(parents) if not own and v not in linked][
            : defaults.MOST_PAIRED_VARIABLES
        ]
        for family in enumerate(parents):
            if family not in self._done:
                self._done.add(family)
                child = family[0]
                partners = isolated[isolated.index(child) + 1 :] if child in isolated else []
                self._best_first(child, parents[child], below[child], partners)

    def _best_first(self, child: int, start: tuple[int, ...], below: Bools, partners: list[int]) -> None:
        """Explore the best supersets of `start` with no parent `below`, and then each partner as a parent."""
        queue, seen, grid = [(0.0, start)], {start}, self._cache.graph.grid
        for left in range(defaults.LOOK_AHEAD_SETS, -1, -1):
            if not queue:
                break
            parents = heapq.heappop(queue)[1]
            score, gains = self._cache.explore((child, parents), self._floor if left else 0.0)
            if parents is start:
                partners = [other for other in partners if gains[other] > self._floor]
            promising = (gains > self._floor) & ~below
            for parent in parents:
                promising[parent] = False
            others = promising.nonzero()[0]
            keys = np.rint((gains[others] + (score + self._refund * (len(parents) + 1))) / -grid)
            best = keys.argsort(kind="stable")[: defaults.LOOK_AHEAD_SETS if left else 0]
            for key, other in zip(keys[best].tolist(), others[best].tolist(), strict=True):
                if (larger := tuple(sorted((*parents, other)))) not in seen:
                    seen.add(larger)
                    heapq.heappush(queue, (key, larger))
        if partners:
            self._cache.explore_all([(child, [other]) for other in partners])
