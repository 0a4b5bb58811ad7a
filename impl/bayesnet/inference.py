"""Exact marginal distributions, by variable elimination (bucket elimination) among a group's ancestors.

The order is chosen greedily, by the least size of table. It is planned before any table is multiplied, so an
intractable network is found out at once. When many groups are asked for and the tables are small, one
elimination and one pass back serve them all, as in a junction tree.
"""

import heapq
import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.network import MOST_CELLS, Model
from twinbench.core.bayesnet.twin import Group

SHARED_CELLS_PER_GROUP = 2**14
"""One elimination serves all groups if it has no more cells than this for each. Passing over this many takes
about as long as a small group's own elimination."""

MAX_SHARED_TABLE = 2**17
"""The most cells of one table in that shared elimination, since many groups may each have to sum over it."""

_MOST_AXES = 52
"""The limit of ``np.einsum``."""

Factor = tuple[Group, Floats]
"""Some variables, and an array with an axis for each."""


def marginals(model: Model, groups: Sequence[Group]) -> list[Floats] | None:
    """Return the joint distribution of each group, or None if one needs a table of over `MOST_CELLS`."""
    distinct, states, plans = list(dict.fromkeys(groups)), model.states.tolist(), {}
    budget = min(SHARED_CELLS_PER_GROUP * len(distinct), MOST_CELLS)
    plan = _plan(model, states, distinct, (), min(budget, MAX_SHARED_TABLE))
    if plan and sum(plan.values()) <= budget:
        joints = _calibrate(model, distinct, list(plan))
    else:
        for group in distinct:
            if (plan := _plan(model, states, [group], group, MOST_CELLS)) is None:
                return None
            plans[group] = list(plan)
        joints = {group: _eliminate(model, group, order) for group, order in plans.items()}
    return [joints[group] for group in groups]


def _plan(
    model: Model, states: list[int], groups: list[Group], kept: Group, most_cells: int
) -> dict[int, float] | None:
    """Order the groups' ancestors, except `kept`, for elimination. Map each to the cells of its table.

    The variable whose table is smallest goes next. Return None if a table would pass `most_cells`.
    """
    cliques: dict[int, set[int]] = {}
    pending = list(groups)
    while pending:
        for member in (family := pending.pop()):
            if member not in cliques:
                pending.append((member, *model.parents[member]))
            cliques.setdefault(member, set()).update(family)

    def size(variables: set[int] | Group) -> float:
        return math.prod(states[each] for each in variables) if len(variables) <= _MOST_AXES else math.inf

    order, heap = {}, sorted((size(clique), each) for each, clique in cliques.items() if each not in kept)
    while heap:
        cells, variable = heapq.heappop(heap)
        if variable not in cliques or cells != size(cliques[variable]):
            continue
        if cells > most_cells:
            return None
        order[variable] = cells
        rest = cliques.pop(variable) - {variable}
        for other in rest:
            cliques[other] |= rest
            cliques[other].remove(variable)
            if other not in kept:
                heapq.heappush(heap, (size(cliques[other]), other))
    return order if size(kept) <= most_cells else None


def _eliminate(model: Model, group: Group, order: list[int]) -> Floats:
    """Sum out the variables of `order`, which leaves the joint distribution of `group`."""
    turn = {variable: place for place, variable in enumerate(order)} | dict.fromkeys(group, len(order))
    return _summed(deque(_products(model, turn, []), maxlen=1).pop(), group)


def _calibrate(model: Model, groups: list[Group], order: list[int]) -> dict[Group, Floats]:
    """Eliminate every variable; then, from the last back, make each product the joint of its variables.

    A product gives its variable's distribution given the rest, and the rest all lie in one later product.
    """
    turn, states = {variable: place for place, variable in enumerate(order)}, model.states
    foreign = (group for group in groups if group[:-1] != model.parents[group[-1]])
    tables = list(_products(model, turn, [(group, np.ones(states[list(group)])) for group in foreign]))

    def joint(group: Group) -> Floats:
        return _summed(tables[min(map(turn.__getitem__, group))], group)

    for variable in reversed(order):
        axes, values = tables[turn[variable]]
        if rest := axes[1:]:
            sums = values.sum(axis=0)
            values = values / np.where(sums > 0, sums, 1) * joint(rest)
        tables[turn[variable]] = axes, values
    return {group: joint(group) for group in groups}


def _products(model: Model, turn: dict[int, int], more: list[Factor]) -> Iterator[Factor]:
    """Yield the product of each turn's bucket of factors, and pass it on with its first axis summed out."""
    buckets: list[list[Factor]] = [[] for _ in range(max(turn.values()) + 1)]

    def put_in_bucket(axes: Group, values: Floats) -> None:
        buckets[min(map(turn.__getitem__, axes))].append((axes, values))

    for factor in [((*model.parents[child], child), model.factor(child)) for child in turn] + more:
        put_in_bucket(*factor)
    for bucket in buckets:
        axes, values = _product(bucket, turn)
        yield axes, values
        if len(axes) > 1 and bucket is not buckets[-1]:
            put_in_bucket(axes[1:], values.sum(axis=0))


def _summed(factor: Factor, group: Group) -> Floats:
    """Sum out all variables but those of `group`, and put the axes in its order."""
    axes, values = factor
    operands: list[Any] = [values, range(len(axes)), list(map(axes.index, group))]
    summed: Floats = np.einsum(*operands)
    return summed


def _product(factors: list[Factor], turn: dict[int, int]) -> Factor:
    """Multiply the factors, smallest first, so that only the last product is as large as the result."""
    axes = tuple(sorted({axis for own, _ in factors for axis in own}, key=turn.__getitem__))
    product = np.ones(())
    for own, values in sorted(factors, key=lambda factor: factor[1].size):
        lengths = dict(zip(own, values.shape, strict=True))
        aligned = values.transpose([own.index(axis) for axis in axes if axis in lengths])
        product = np.multiply(product, aligned.reshape([lengths.get(axis, 1) for axis in axes]), order="C")
    factors.clear()
    return axes, product
