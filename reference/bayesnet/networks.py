"""Sampling, fitting and inference."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.arcs import Parents
from twinbench.core.bayesnet.network import MOST_CELLS, Model
from twinbench.core.bayesnet.table import Table
from twinbench.core.bayesnet.twin import Group
from twinbench.core.stream import draw
from twinbench.reference.bayesnet.counts import table_rows

_MOST_AXES = 52
"""Of ``np.einsum``."""


def sample(model: Model, rows: int, seed: int) -> NDArray[np.int32]:
    """Parents first, each variable takes the state in whose share of [0, 1) its draw falls."""
    codes, states = np.zeros((len(model.parents), rows), np.int32), model.states
    keys = draw(np.array([seed], np.uint64), np.arange(len(codes), dtype=np.uint64))
    for variable in _ancestors(model, tuple(range(len(codes)))):
        uniform = (draw(keys[[variable]], np.arange(rows, dtype=np.uint64)) >> np.uint64(11)) * 2.0**-53
        ends = np.cumsum(model.tables[variable], axis=1)
        j = table_rows(codes, states, model.parents[variable])
        for end in (ends / ends[:, -1:]).T:
            codes[variable] += end[j] <= uniform
    return codes


def fit(table: Table, child: int, parents: Group, ess: float) -> Floats:
    """(α_jk + N_jk) / (α_j + N_j), and uniform where that is 0 / 0."""
    q, r = math.prod(table.states[list(parents)]), table.states[child]
    a = np.full((q, r), ess / (q * r))
    np.add.at(a, (table_rows(table.codes, table.states, parents), table.codes[child]), 1)
    a[~a.any(axis=1)] = 1
    mean: Floats = a / a.sum(axis=1, keepdims=True)
    return mean


def held_out_log_likelihood(table: Table, dag: Parents, ess: float) -> float:
    """Σ ln [(α_jk + N_jk) / (α_j + N_j)] over the held-out rows, where N counts the other rows."""
    held_out, total = table.codes[-1] == 1, 0.0

    def refined(cells: Ints, variable: int) -> Ints:
        """Each row's cell once a variable is added. Cells are renumbered if they outnumber the rows."""
        cells = cells * table.states[variable] + table.codes[variable]
        return np.unique(cells, return_inverse=True)[1] if cells.max() >= len(cells) else cells

    def log_sum(cells: Ints, log_alpha: float) -> float:
        n = np.bincount(cells[~held_out], minlength=cells.max() + 1)
        with np.errstate(divide="ignore"):
            return float(np.logaddexp(np.log(n), log_alpha)[cells[held_out]].sum())

    for child, parents in enumerate(dag):
        j = functools.reduce(refined, parents, np.zeros(table.rows, np.int64))
        log_alpha_j = math.log(ess) - sum(math.log(table.states[parent]) for parent in parents)
        total += log_sum(refined(j, child), log_alpha_j - math.log(table.states[child])) - log_sum(
            j, log_alpha_j
        )
    return total


def log_probabilities(model: Model, codes: NDArray[np.int32]) -> Floats:
    """The sum of ln P(variable | parents), for each row."""
    total, states = np.zeros(codes.shape[1]), model.states
    for child, (parents, table) in enumerate(zip(*model, strict=True)):
        with np.errstate(divide="ignore"):
            total += np.log(table[table_rows(codes, states, parents), codes[child]])
    return total


def marginals(model: Model, groups: Sequence[Group]) -> list[Floats] | None:
    """The joint distribution of each group, or None if one of them is intractable."""
    joints = []
    for group in groups:
        if (joint := marginal(model, group)) is None:
            return None
        joints.append(joint)
    return joints


def marginal(model: Model, group: Group) -> Floats | None:
    """Multiply in the ancestors' tables, parents first, and sum out each variable once no table needs it."""
    pending, states = _ancestors(model, group), model.states.tolist()
    joint, axes = np.ones(()), list[int]()
    while pending:
        child = pending.pop(0)
        held = [*axes, child]
        if math.prod(states[each] for each in held) > MOST_CELLS or len(held) > _MOST_AXES:
            return None
        needed = set(group).union(*(model.parents[later] for later in pending))
        axes = [each for each in held if each in needed] if pending else list(group)
        family = [held.index(each) for each in (*model.parents[child], child)]
        kept = [held.index(each) for each in axes]
        operands: list[Any] = [joint, range(joint.ndim), model.factor(child), family, kept]
        joint = np.einsum(*operands)
    return joint


def _ancestors(model: Model, group: Group) -> list[int]:
    """`group` and its ancestors, each as soon as its parents are there, and one branch at a time."""
    order: dict[int, None] = {}
    stack = list(group)
    while stack:
        missing = [parent for parent in model.parents[stack[-1]] if parent not in order]
        if missing:
            stack.append(missing[0])
        else:
            order[stack.pop()] = None
    return list(order)
