"""The default learner of discrete data: rounds of a search over orders, with a look ahead between them."""

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet import discrete_defaults as defaults
from twinbench.core.bayesnet.dags import parents_of
from twinbench.core.bayesnet.settings import KEPT_ADDITIONS, STEP_GRID, Constraints, Search
from twinbench.reference.bayesnet.order_search import Families, first_order, order_search
from twinbench.reference.bayesnet.scores import FamilyScore
from twinbench.reference.bayesnet.structure import reached


class KnownSets:
    """The parent sets that the search chooses from: those explored, and those one parent away from them."""

    def __init__(self, score: FamilyScore, constraints: Constraints, tie: float) -> None:
        self.score, self.grid, self.constraints = score, STEP_GRID * tie, constraints
        self.required = list(map(frozenset, parents_of(constraints.required)))
        self.known: list[set[frozenset[int]]] = [set() for _ in self.required]
        self.explored: set[tuple[int, frozenset[int]]] = set()
        self.explore_new(self.required)

    def additions(self, child: int, parents: frozenset[int]) -> dict[int, float]:
        """The gain of each parent that may be added."""
        others = set(np.flatnonzero(self.constraints.allowed[:, child]).tolist()) - parents
        if len(parents) == self.constraints.max_parents:
            return {}
        return {v: self.score(child, parents | {v}) - self.score(child, parents) for v in sorted(others)}

    def explore(self, child: int, parents: frozenset[int]) -> None:
        """Learn of this set, of it without each parent, and of it with each of the best additions."""
        ranks = {v: np.rint(gain / self.grid) for v, gain in self.additions(child, parents).items()}
        best = sorted((v for v in ranks if ranks[v] > 0), key=lambda v: -ranks[v])[:KEPT_ADDITIONS]
        self.known[child] |= {parents, *(parents ^ {v} for v in (*best, *parents - self.required[child]))}
        self.explored.add((child, parents))

    def explore_new(self, families: Families) -> set[int]:
        """Explore the families that are new, and return their children."""
        children = {child for child, parents in enumerate(families) if (child, parents) not in self.explored}
        for child in children:
            self.explore(child, families[child])
        return children

    def select(self, child: int, _parents: frozenset[int], earlier: frozenset[int]) -> frozenset[int]:
        """The best known set of earlier variables. Of equal ones, the smallest, and then the lowest."""

        def rank(parents: frozenset[int]) -> float:
            gain = self.score(child, parents) - self.score(child, self.required[child])
            return float(np.rint(gain / self.grid))

        better = (parents for parents in self.known[child] if parents <= earlier and rank(parents) > 0)
        return min(
            better, key=lambda each: (-rank(each), len(each), sorted(each)), default=self.required[child]
        )


def auto(score: FamilyScore, constraints: Constraints, search: Search, tie: float) -> Bools:
    """The best DAG found."""
    sets, dag, tried = KnownSets(score, constraints, tie), constraints.required, set()
    for number, settings in enumerate(defaults.rounds(search)):
        for child, parents in enumerate(parents_of(dag)):
            if number and (child, parents) not in tried:
                tried.add((child, parents))
                _look_ahead(sets, dag, child, search.scoring.penalty)
        dag = order_search(score, sets.select, first_order(dag), constraints, settings, tie, sets.explore_new)
    return dag


def _look_ahead(sets: KnownSets, dag: Bools, child: int, penalty: float) -> None:
    """Explore the best supersets of the child's parents. If it has no arcs, try others with none."""
    start, below = frozenset(np.flatnonzero(dag[:, child]).tolist()), reached(dag, [child])

    def promising(parents: frozenset[int]) -> list[int]:
        gains = sets.additions(child, parents)
        return [v for v in gains if gains[v] > -penalty - defaults.MOST_LOOK_AHEAD_LOSS and not below[v]]

    def key(parents: frozenset[int]) -> tuple[float, list[int]]:
        refund = defaults.LOOK_AHEAD_REFUND * penalty * len(parents)
        return -np.rint((sets.score(child, parents) + refund) / sets.grid), sorted(parents)

    waiting, done = {start}, set[frozenset[int]]()
    while waiting and len(done) <= defaults.LOOK_AHEAD_SETS:
        done.add(parents := min(waiting, key=key))
        sets.explore(child, parents)
        waiting = waiting.union(parents | {v} for v in promising(parents)) - done
    isolated = np.flatnonzero(~(dag | dag.T).any(axis=0))[: defaults.MOST_PAIRED_VARIABLES].tolist()
    for other in promising(start):
        if child < other and {child, other}.issubset(isolated):
            sets.explore(child, frozenset([other]))
