"""The score that the searches maximise on discrete data: a family's score, and the gain of each change to it.

The scores are decomposable, so adding or removing a parent changes only the child's own score. The rows are
grouped once by the parents and the child, and every candidate parent is counted against those cells. That is
several times as fast as counting each enlarged family afresh.
"""

import threading
from dataclasses import dataclass

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.settings import Scoring
from twinbench.impl.bayesnet.counting.dataset import Dataset
from twinbench.impl.bayesnet.counting.row_partition import (
    ORIGINS,
    Counts,
    RowPartition,
    group_rows,
    stride,
    sum_out,
    sum_out_last,
    tabulate,
)
from twinbench.impl.bayesnet.scores.formulas import BDM, Formula, family_score, formula_of
from twinbench.impl.bayesnet.scores.log_gamma import TermCache, thread_term_cache
from twinbench.impl.bayesnet.scores.mixture import Priors, fill_priors, mixture_score, new_priors
from twinbench.impl.bayesnet.scores.subset_scores import subset_scores
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.structs import Struct

ROWS_PER_DENSE_CELL = 4
"""With this many rows on a rank for each configuration of a family, its parents are summed out of its table.
With fewer, it is quicker to group the rows again without each parent."""

_PASSES_PER_CANDIDATE = 10
"""A climb rescores families that have parents, where a candidate costs about this many passes."""


@dataclass(frozen=True)
class _Workspace(Struct):
    formula: Formula
    cells: RowPartition
    cache: TermCache
    priors: Priors
    family: Ints
    candidates: Ints
    all_states: Counts
    """0, 1, 2 and so on."""
    max_dense_cells: int


class DiscreteScore(threading.local):
    """A `LocalScore` of ``search/interfaces.py``. Each thread that uses it gets buffers of its own."""

    def __init__(self, data: Dataset, scoring: Scoring) -> None:
        self.data = data
        widest = int(data.encoded.widths.max())
        priors = new_priors(widest, data.rows, data.variables)
        lists = np.empty((2, data.variables + 1), np.int64)
        formula = formula_of(scoring, data.rows)
        dense = int(min(data.rows / data.ranks.size / ROWS_PER_DENSE_CELL, data.encoded.batch_counts))
        self._workspace = _Workspace(
            formula,
            data.buffers.cells,
            thread_term_cache(),
            priors,
            lists[0],
            lists[1],
            np.arange(widest, dtype=np.int32),
            dense,
        )
        self._workers = data.workers(_PASSES_PER_CANDIDATE * data.variables)

    def gains(
        self,
        child: int,
        parents: Bools,
        free: Bools,
        max_parents: int,
        out: Floats,
        threaded: bool = False,
        floor: float = -np.inf,
    ) -> float:
        def fill(start: int, stop: int) -> float:
            return _gains(self._workspace, child, parents, free, max_parents, floor, start, stop, out)

        if threaded and self._workers.threads > 1:
            return self._workers.split(fill, len(out), self._workers.threads)[0]
        return fill(0, len(out))

    def subset_scores(self, max_size: int) -> Floats:
        return subset_scores(self.data, self._workspace.formula, max_size)


@py_callable
def _gains(
    work: _Workspace,
    child: int,
    parents: Bools,
    free: Bools,
    max_parents: int,
    floor: float,
    start: int,
    stop: int,
    gains: Floats,
) -> float:
    """Fill ``gains[start:stop]``, and return the family's score."""
    formula, cells, cache, priors = work.formula, work.cells, work.cache, work.priors
    rows, family, candidates, size, wanted = cells.rows, work.family, work.candidates, ZERO, ZERO
    for variable in range(len(parents)):
        no_unroll()
        family[size] = variable
        size += parents[variable]
    family[size] = child
    for variable in range(start, stop):
        no_unroll()
        gains[variable] = -np.inf
        candidates[wanted] = variable
        if free[variable] and not parents[variable] and size < max_parents:
            wanted += 1

    # Score the family, and the family without each parent. If those come from its own table, it goes first.
    # Otherwise each needs the rows grouped again, and it goes last, since the candidates need its cells.
    dense_cells, log_q, log_r = float(rows.widths[child]), 0.0, rows.log_states[child]
    for parent in family[:size]:
        no_unroll()
        dense_cells, log_q = dense_cells * rows.widths[parent], log_q + rows.log_states[parent]
    dense, score, needs_priors = dense_cells <= work.max_dense_cells, 0.0, True
    for turn in range(size + 1):
        left_out = size - turn if dense else turn
        parent = family[left_out]
        if left_out < size and not (free[parent] and start <= parent < stop):
            continue
        if left_out < size and dense:
            sizes, configurations = sum_out(cells, family[: size + 1], left_out)
            states = work.all_states[: rows.widths[child]]
        else:
            group_rows(cells, family, size + 1, left_out if left_out < size else -1)
            sizes, states = cells.sizes[: stride(cells.status)], cells.last_states[: stride(cells.status)]
            configurations = cells.origin_sizes[: cells.status[ORIGINS]]
        if formula.kind == BDM:
            if needs_priors:
                fill_priors(priors, child, sizes, states, rows.widths[child])
            found, needs_priors = mixture_score(priors, sizes, states, configurations, -np.inf), False
        else:
            log_rest = 0.0
            for place in range(size):
                no_unroll()
                log_rest += rows.log_states[family[place]] * (place != left_out)
            found = family_score(formula, cache, sizes, configurations, log_rest, log_r)
        if left_out < size:
            gains[parent] = found + formula.penalty
        else:
            score = found

    # Score it with each candidate added. Summing out the child gives the counts of the parents alone.
    first, states = ZERO, cells.last_states[: stride(cells.status)]
    while first < wanted:
        end, at = tabulate(cells, candidates, first, wanted), ZERO
        for variable in candidates[first:end]:
            width = rows.widths[variable]
            table = cells.table[at : at + width * len(states)]
            margin = cells.margin[: sum_out_last(cells, at, width)]
            if formula.kind == BDM:
                larger = mixture_score(priors, table, states, margin, score + formula.penalty + floor)
            else:
                larger = family_score(formula, cache, table, margin, log_q + rows.log_states[variable], log_r)
            gains[variable] = larger - formula.penalty
            at += len(table)
        first = end
    for variable in range(start, stop):
        no_unroll()
        gains[variable] -= score
    return float(score - formula.penalty * size)
