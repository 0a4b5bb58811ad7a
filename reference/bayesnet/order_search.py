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
Select = Callable[[int, frozenset[int], frozenset[int]], frozenset[int]]
"""``select(child, its parents, the variables before it)`` gives its new parents."""
Explore = Callable[[Families], set[int]]
"""Shows families to a `Select` that learns from them, and gives the children that may select anew."""


def order_search(
    score: FamilyScore,
    select: Select,
    start: Order,
    constraints: Constraints,
    search: Search,
    tie: float,
    explore: Explore = lambda _: set(),
) -> Bools:
    """Settle the order `start`. At each restart, disturb one neighbourhood, and keep or undo the result."""
    size, bonds, settings = len(start), constraints.edges()[1], search.reordering

    def selected(order: Order, families: Families) -> Families:
        return [select(v, families[v], frozenset(order[: order.index(v)])) for v in range(size)]

    def total(families: Families) -> float:
        return sum(map(score, range(size), families))

    def best_move(order: Order, families: Families, mover: int) -> tuple[Order, Families]:
        """Take `mover` a place at a time towards the front, and then towards the back."""
        best, home, places = (order, families), order.index(mover), _reach(order, mover, bonds)
        for sweep in range(home - 1, places.start - 1, -1), range(home + 1, places.stop):
            found = families
            for place in sweep:
                found = selected(_moved(order, mover, place), found)
                if total(found) > total(best[1]) + tie:
                    best = _moved(order, mover, place), found
                elif total(found) < total(best[1]) - settings.most_loss:
                    break
        return best

    def settle(order: Order, families: Families, unsettled: set[int], mover: int) -> tuple[Order, Families]:
        """Go round the variables after `mover`, and move each unsettled one, until none is left."""
        while unsettled:
            mover = min(unsettled, key=lambda v: (v <= mover, v))
            order, moved = best_move(order, families, mover)
            families, unsettled = moved, unsettled - {mover} | _touched(families, moved)
        return order, families

    def improve(order: Order, families: Families, unsettled: set[int], mover: int) -> tuple[Order, Families]:
        """Explore the families and settle the order, in turn, until neither changes anything."""
        while unsettled := unsettled | explore(families):
            found = selected(order, families)
            order, families = settle(order, found, unsettled | _touched(families, found), mover)
            unsettled = set()
        return order, families

    order, families = improve(start, selected(start, [frozenset()] * size), set(range(size)), -1)
    best, kept = total(families), 0
    for turn in range(1, search.restarts + 1):
        if 0 < settings.patience < turn - kept:
            break
        *chances, which, how_many = search.uniform(turn, size + 2)
        centre = int(which * size)
        near = sorted({*families[centre], *(child for child in range(size) if centre in families[child])})
        trial, unsettled = order, set[int]()
        if settings.tucks:
            for chance in chances[: min(1 + int(how_many * settings.tucks), len(near))]:
                chosen = int(chance * len(near))
                near[chosen], near[-1] = near[-1], near[chosen]
                trial = _tucked(trial, families, centre, near.pop(), bonds)
        else:
            unsettled = {
                v for v in (centre, *near) if sum(v in f for f in families) <= MOST_REORDERED_CHILDREN
            }
            for mover in sorted(unsettled):
                places = _reach(trial, mover, bonds)
                trial = _moved(trial, mover, places[int(chances[mover] * len(places))])
        found = selected(trial, families)
        trial, found = improve(trial, found, unsettled | _touched(families, found), centre)
        if total(found) >= best + (-tie if settings.keeps_ties else tie):
            order, families, best, kept = trial, found, max(best, total(found)), turn
    return _without_weak_components(score, families, constraints.required, search.least_gain)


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


def stepwise(score: FamilyScore, constraints: Constraints, tie: float) -> Select:
    """Selection that starts from those of the parents that still come earlier."""
    required, free = parents_of(constraints.required), parents_of(constraints.allowed & ~constraints.required)

    @functools.cache
    def select(child: int, parents: frozenset[int], earlier: frozenset[int]) -> frozenset[int]:
        """Add or remove the parent that gains most, until none gains."""
        parents = parents & earlier | frozenset(required[child])
        while True:
            pool = earlier if len(parents) < constraints.max_parents else parents
            gains = {v: score(child, parents ^ {v}) - score(child, parents) for v in free[child] if v in pool}
            ranked = [(-round(gain / (STEP_GRID * tie)), v) for v, gain in gains.items() if gain > tie]
            if not ranked:
                return parents
            parents ^= {min(ranked)[1]}

    return select


def _tucked(order: Order, families: Families, a: int, b: int, bonds: Bools) -> Order:
    """Put the later of two variables, with its ancestors between them, ahead of the earlier."""
    first, last = sorted((order.index(a), order.index(b)))
    between, ancestors = order[first + 1 : last + 1], {order[last]}
    for variable in reversed(between):
        if variable in ancestors:
            ancestors |= families[variable]
    ahead = [variable for variable in between if variable in ancestors]
    if bonds[order[first], ahead].any():
        return order
    return [*order[:first], *ahead, *(variable for variable in order[first:] if variable not in ahead)]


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
