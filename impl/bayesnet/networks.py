"""Sampling and inference."""

import heapq
import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.dags import causal_order
from twinbench.core.bayesnet.network import MOST_CELLS, Model
from twinbench.core.bayesnet.twin import Group
from twinbench.impl.bayesnet.joint import BLOCK_ROWS, block_keys
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.stream import draw

_THREADED_ROWS = 2**15
"""Rows that a thread needs, for a variable's kernel to outlast its call."""

_MOST_AXES = 52
"""Of ``np.einsum``."""

_CELLS_PER_GROUP = 2**14
"""Passing over this many cells takes about as long as a small group's own elimination."""

_MOST_SHARED_CELLS = 2**17
"""Of one table in an elimination that all groups share, since many of them may each sum over it."""

Factor = tuple[Group, Floats]


def sample(model: Model, rows: int, seed: int) -> NDArray[np.int32]:
    """Each thread draws all variables, parents first, for its own span of rows."""
    codes, states = np.empty((len(model.parents), rows), np.int32), model.states
    steps = []
    for variable in causal_order(model.parents):
        ends = np.cumsum(model.tables[variable], axis=1)
        steps.append((variable, np.array(model.parents[variable], np.int64), (ends / ends[:, -1:]).T.copy()))

    def fill(start: int, stop: int) -> None:
        room = np.empty(BLOCK_ROWS, np.uint32), np.empty(BLOCK_ROWS)
        for step in steps:
            _draw(codes, states, *step, np.uint64(seed), (start, stop), *room)

    partition = WorkPartition(rows, _THREADED_ROWS)
    partition.split(fill, rows, partition.threads)
    return codes


def log_probabilities(model: Model, codes: NDArray[np.int32]) -> Floats:
    """ln P of each row, from the logs of the tables."""
    total, states, room = np.zeros(codes.shape[1]), model.states, np.empty(BLOCK_ROWS, np.uint32)
    for child, (parents, table) in enumerate(zip(*model, strict=True)):
        with np.errstate(divide="ignore"):
            _add_entries(codes, states, np.array([*parents, child]), np.log(table).ravel(), room, total)
    return total


@py_callable
def _draw(
    codes: NDArray[np.int32],
    states: Ints,
    child: int,
    parents: Ints,
    ends: Floats,
    seed: np.uint64,
    span: tuple[int, int],
    room: NDArray[np.uint32],
    uniform: Floats,
) -> None:
    """A row's state is the number of `ends`, ``[states, configurations]``, that its draw has passed."""
    key = draw(seed, np.uint64(child))
    for start in range(span[0], span[1], len(room)):
        keys, drawn = room[: span[1] - start], codes[child, start:]
        block_keys(codes, parents, states, start, keys)
        for row in range(len(keys)):
            uniform[row], drawn[row] = (
                np.int64(draw(key, np.uint64(start + row)) >> np.uint64(11)) * 2.0**-53,
                0,
            )
        for state in range(len(ends) - 1):
            for row in range(len(keys)):
                drawn[row] += ends[state, keys[row]] <= uniform[row]


@py_callable
def _add_entries(
    codes: NDArray[np.int32],
    states: Ints,
    family: Ints,
    entries: Floats,
    room: NDArray[np.uint32],
    total: Floats,
) -> None:
    for start in range(0, len(total), len(room)):
        keys, sums = room[: len(total) - start], total[start:]
        block_keys(codes, family, states, start, keys)
        for row in range(len(keys)):
            sums[row] += entries[keys[row]]


def marginals(model: Model, groups: Sequence[Group]) -> list[Floats] | None:
    """Variable elimination among the groups' ancestors: once for all if that is cheap, and else for each.

    All are planned before any table is multiplied.
    """
    distinct, states, plans = list(dict.fromkeys(groups)), model.states.tolist(), {}
    budget = min(_CELLS_PER_GROUP * len(distinct), MOST_CELLS)
    plan = _plan(model, states, distinct, (), min(budget, _MOST_SHARED_CELLS))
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
    """The groups' ancestors but for `kept`, each next the one whose table is smallest, with its cells."""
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
    """The product of each turn's factors, axes in turn. Its first axis is summed out for a later turn."""
    buckets: list[list[Factor]] = [[] for _ in range(max(turn.values()) + 1)]

    def file(axes: Group, values: Floats) -> None:
        buckets[min(map(turn.__getitem__, axes))].append((axes, values))

    for factor in [((*model.parents[child], child), model.factor(child)) for child in turn] + more:
        file(*factor)
    for bucket in buckets:
        axes, values = _product(bucket, turn)
        yield axes, values
        if len(axes) > 1 and bucket is not buckets[-1]:
            file(axes[1:], values.sum(axis=0))


def _summed(factor: Factor, group: Group) -> Floats:
    """Over all but `group`, with the axes in its order."""
    axes, values = factor
    operands: list[Any] = [values, range(len(axes)), list(map(axes.index, group))]
    summed: Floats = np.einsum(*operands)
    return summed


def _product(factors: list[Factor], turn: dict[int, int]) -> Factor:
    """Smallest first, so that only the last product is as large as the result."""
    axes = tuple(sorted({axis for own, _ in factors for axis in own}, key=turn.__getitem__))
    product = np.ones(())
    for own, values in sorted(factors, key=lambda factor: factor[1].size):
        lengths = dict(zip(own, values.shape, strict=True))
        aligned = values.transpose([own.index(axis) for axis in axes if axis in lengths])
        product = np.multiply(product, aligned.reshape([lengths.get(axis, 1) for axis in axes]), order="C")
    factors.clear()
    return axes, product
