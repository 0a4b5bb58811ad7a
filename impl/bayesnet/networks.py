"""Sampling and inference."""

import heapq
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.dags import causal_order
from twinbench.core.bayesnet.network import MOST_CELLS, Model
from twinbench.core.bayesnet.twin import Group
from twinbench.impl import threads
from twinbench.impl.bayesnet.joint import BLOCK_ROWS, block_keys
from twinbench.impl.bayesnet.kinds import outer
from twinbench.impl.bits import draw

_THREADED_ROWS = 2**15
"""Rows that a thread needs, for a variable's kernel to outlast its call."""

_MOST_AXES = 52
"""Of ``np.einsum``."""

Factor = tuple[Group, Floats]


def sample(model: Model, rows: int, seed: int) -> NDArray[np.int32]:
    """Each thread draws all variables, parents first, for its own span of rows."""
    codes, states = np.empty((len(model.parents), rows), np.int32), model.states
    steps = []
    for variable in causal_order(model.parents):
        ends = np.cumsum(model.tables[variable], axis=1)
        steps.append((variable, np.array(model.parents[variable], np.int64), (ends / ends[:, -1:]).T.copy()))

    def fill(span: tuple[int, int]) -> None:
        room = np.empty(BLOCK_ROWS, np.uint32), np.empty(BLOCK_ROWS)
        for step in steps:
            _draw(codes, states, *step, np.uint64(seed), span, *room)

    threads.each(fill, threads.spans(rows, _THREADED_ROWS))
    return codes


def log_probabilities(model: Model, codes: NDArray[np.int32]) -> Floats:
    """ln P of each row, from the logs of the tables."""
    total, states, room = np.zeros(codes.shape[1]), model.states, np.empty(BLOCK_ROWS, np.uint32)
    for child, (parents, table) in enumerate(zip(*model, strict=True)):
        with np.errstate(divide="ignore"):
            _add_entries(codes, states, np.array([*parents, child]), np.log(table).ravel(), room, total)
    return total


@outer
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


@outer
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
    """Variable elimination among each group's ancestors. All are planned before any table is multiplied."""
    plans, states = {}, model.states.tolist()
    for group in dict.fromkeys(groups):
        if (plan := _plan(model, states, group)) is None:
            return None
        plans[group] = plan
    joints = {group: _eliminate(model, group, order) for group, order in plans.items()}
    return [joints[group] for group in groups]


def _plan(model: Model, states: list[int], group: Group) -> list[int] | None:
    """The other ancestors of `group`, each next the one whose removal makes the smallest table."""
    cliques: dict[int, set[int]] = {variable: {variable} for variable in group}
    pending = list(group)
    while pending:
        family = (child := pending.pop(), *model.parents[child])
        pending += (parent for parent in family if parent not in cliques)
        for member in family:
            cliques.setdefault(member, set()).update(family)

    def size(variables: set[int] | Group) -> float:
        return math.prod(states[each] for each in variables) if len(variables) <= _MOST_AXES else math.inf

    order, heap = [], sorted((size(clique), each) for each, clique in cliques.items() if each not in group)
    while heap:
        cells, variable = heapq.heappop(heap)
        if variable not in cliques or cells != size(cliques[variable]):
            continue
        if cells > MOST_CELLS:
            return None
        order.append(variable)
        rest = cliques.pop(variable) - {variable}
        for other in rest:
            cliques[other] = (cliques[other] | rest) - {variable}
            if other not in group:
                heapq.heappush(heap, (size(cliques[other]), other))
    return order if size(group) <= MOST_CELLS else None


def _eliminate(model: Model, group: Group, order: list[int]) -> Floats:
    """Each factor waits in the bucket of its first variable to go."""
    turn = {variable: place for place, variable in enumerate(order)} | dict.fromkeys(group, len(order))
    buckets: list[list[Factor]] = [[] for _ in range(len(order) + 1)]

    def file(axes: Group, values: Floats) -> None:
        buckets[min(turn[axis] for axis in axes)].append((axes, values))

    for child in turn:
        file((*model.parents[child], child), model.factor(child))
    for variable, bucket in zip(order, buckets, strict=False):
        axes, values = _product(bucket)
        file(tuple(axis for axis in axes if axis != variable), values.sum(axis=axes.index(variable)))
    axes, values = _product(buckets[-1])
    return values.transpose([axes.index(variable) for variable in group])


def _product(factors: list[Factor]) -> Factor:
    (axes, values), *others = sorted(factors, key=lambda factor: factor[1].size)
    factors.clear()
    for more_axes, more in others:
        axes += tuple(axis for axis in more_axes if axis not in axes)
        operands: list[Any] = [values, range(values.ndim), more, list(map(axes.index, more_axes))]
        operands.append(range(len(axes)))
        values = np.einsum(*operands)
    return axes, values
