"""Search over orders of the variables (BOSS; Andrews et al. 2023), with local restarts."""

import functools
from collections.abc import Callable

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.dags import adjacency_of, parents_of
from twinbench.core.bayesnet.settings import MOST_REORDERED_CHILDREN, STEP_GRID, Constraints, Search
from twinbench.reference.bayesnet.scores import FamilyScore
from twinbench.reference.bayesnet.structure import reached

Order = list[int]
Families = list[frozenset[int]]


def order_search(
    score: FamilyScore, start: Bools, constraints: Constraints, search: Search, tie: float
) -> Bools:
    """Settle an order of `start`. At each restart, reorder one neighbourhood, and keep what is no worse."""
    size, select = len(constraints.allowed), _selection(score, constraints, tie)
    bonds = constraints.edges()[1]

    def families(order: Order) -> Families:
        return [select(child, frozenset(order[: order.index(child)])) for child in range(size)]

    def total(order: Order) -> float:
        return sum(map(score, range(size), families(order)))

    def settle(order: Order, unsettled: set[int]) -> Order:
        """Move the first unsettled variable to its best place, until none is left."""
        while unsettled:
            mover, best = min(unsettled), order
            unsettled.remove(mover)
            home, places = order.index(mover), _reach(order, mover, bonds)
            for place in [*range(home - 1, places.start - 1, -1), *range(home + 1, places.stop)]:
                if total(_moved(order, mover, place)) > total(best) + tie:
                    best = _moved(order, mover, place)
            order, unsettled = best, unsettled | _touched(families(order), families(best))
        return order

    order = settle(first_order(start), set(range(size)))
    best = total(order)
    for turn in range(1, search.restarts + 1):
        *chances, last = search.uniform(turn, size + 1)
        centre, before, trial = int(last * size), families(order), order
        near = {centre, *before[centre], *(child for child in range(size) if centre in before[child])}
        near = {v for v in near if sum(v in parents for parents in before) <= MOST_REORDERED_CHILDREN}
        for mover in sorted(near):
            places = _reach(trial, mover, bonds)
            trial = _moved(trial, mover, places[int(chances[mover] * len(places))])
        trial = settle(trial, near | _touched(before, families(trial)))
        if total(trial) >= best - tie:
            order, best = trial, max(best, total(trial))
    return _without_weak_components(score, families(order), constraints.required, search.least_gain)


def first_order(dag: Bools) -> Order:
    """An order with parents before children, built from its end.

    The sinks come last, in rising order. Before them goes, each time, the variable that has had all its
    children placed for the longest.
    """
    backwards = np.flatnonzero(~dag.any(axis=1))[::-1].tolist()
    for turn in range(len(dag)):
        placed = np.isin(range(len(dag)), backwards[: turn + 1])
        backwards += [v for v in np.flatnonzero(dag[:, backwards[turn]]).tolist() if placed[dag[v]].all()]
    return list(reversed(backwards))


def _without_weak_components(
    score: FamilyScore, families: Families, required: Bools, least_gain: float
) -> Bools:
    """Drop each connected component of the arcs that are not required, unless it gains `least_gain`."""
    dag, fixed = adjacency_of(families), list(map(frozenset, parents_of(required)))
    chosen = dag & ~required
    gains = np.array([score(v, parents) - score(v, fixed[v]) for v, parents in enumerate(families)])
    for child in range(len(dag)):
        if gains[reached(chosen | chosen.T, [child])].sum() < least_gain:
            dag[:, child] = required[:, child]
    return dag


def _selection(
    score: FamilyScore, constraints: Constraints, tie: float
) -> Callable[[int, frozenset[int]], frozenset[int]]:
    required, free = parents_of(constraints.required), parents_of(constraints.allowed & ~constraints.required)

    @functools.cache
    def select(child: int, earlier: frozenset[int]) -> frozenset[int]:
        """Add or remove the parent that gains most, until none gains."""
        parents = frozenset(required[child])
        while True:
            pool = earlier if len(parents) < constraints.max_parents else parents
            gains = {v: score(child, parents ^ {v}) - score(child, parents) for v in free[child] if v in pool}
            ranked = [(-round(gain / (STEP_GRID * tie)), v) for v, gain in gains.items() if gain > tie]
            if not ranked:
                return parents
            parents ^= {min(ranked)[1]}

    return select


def _reach(order: Order, mover: int, bonds: Bools) -> range:
    """The places that `mover` can take without passing a required parent or child."""
    home = order.index(mover)
    stops = [-1, *(place for place, v in enumerate(order) if bonds[mover, v]), len(order)]
    return range(max(stop for stop in stops if stop < home) + 1, min(stop for stop in stops if stop > home))


def _moved(order: Order, mover: int, place: int) -> Order:
    others = [variable for variable in order if variable != mover]
    return [*others[:place], mover, *others[place:]]


def _touched(before: Families, after: Families) -> set[int]:
    """The members, old and new, of the families that changed."""
    changed = [
        (child, *old, *new) for child, (old, new) in enumerate(zip(before, after, strict=True)) if old != new
    ]
    return set().union(*changed)
