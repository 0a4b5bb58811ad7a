"""What a child's score would gain by each single change of its parents."""

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.settings import TIE_PER_ROW, Constraints, Scoring
from twinbench.impl.bayesnet.cells import (
    CONFIGURATIONS,
    COUNT,
    ZERO,
    Cells,
    Rows,
    counting,
    gather,
    split,
    sum_out_last,
    tabulate,
)
from twinbench.impl.bayesnet.counter import Counter
from twinbench.impl.bayesnet.terms import Memo, Rule, family_score, new_rule

_THREADED_GRAIN = 2**20
"""Cells of the table that a thread needs, for its part of one child's gains to outlast its waking."""


class Scorer:
    """Scores families within the constraints. Its matrices are ``[child, parent]``."""

    def __init__(self, counter: Counter, scoring: Scoring, constraints: Constraints) -> None:
        self.counter, self.constraints = counter, constraints
        self.rule = new_rule(scoring, counter.rows.total)
        self.tie = TIE_PER_ROW * counter.rows.total
        self.free = np.ascontiguousarray((constraints.allowed & ~constraints.required).T)
        self._spans = counter.spans(_THREADED_GRAIN)

    def additions(self, child: int, parents: Bools, candidates: Bools) -> Floats:
        """The family's score, and then its score with each of `candidates`, whatever the limit on parents."""
        room, gains = self.counter.room, np.empty(len(parents))
        family = child, parents, candidates, len(parents)
        score = _gains(
            self.counter.rows, room.cells, room.memo, room.lists, self.rule, *family, 0, len(gains), gains
        )
        return np.concatenate([[score], score + gains[candidates]])

    def gains(self, child: int, parents: Bools, gains: Floats, *, alone: bool = False) -> float:
        """Return the family's score. Fill in the gain of adding or removing each parent; −inf if barred.

        Threads share the work if there is enough, unless the caller is one of several and works `alone`.
        """

        def fill(span: tuple[int, int]) -> float:
            room = self.counter.room
            family = child, parents, self.free[child], self.constraints.max_parents
            return _gains(
                self.counter.rows, room.cells, room.memo, room.lists, self.rule, *family, *span, gains
            )

        if alone or len(self._spans) == 1:
            return fill((0, len(gains)))
        return self.counter.each(fill, self._spans)[0]


@counting
def _gains(
    rows: Rows,
    cells: Cells,
    memo: Memo,
    lists: Ints,
    rule: Rule,
    child: int,
    parents: Bools,
    free: Bools,
    max_parents: int,
    start: int,
    stop: int,
    gains: Floats,
) -> float:
    family, candidates, size, wanted = lists[0], lists[1], ZERO, ZERO
    for variable in range(len(parents)):
        family[size] = variable
        size += parents[variable]
    family[size] = child
    for variable in range(start, stop):
        gains[variable] = -np.inf
        candidates[wanted] = variable
        if free[variable] and not parents[variable] and size < max_parents:
            wanted += 1
    log_q, log_r, score = 0.0, rows.log_states[child], 0.0
    for left_out in range(size + 1):  # Each parent in turn, and last none, whose cells the candidates need.
        parent = family[left_out]
        if left_out < size and not (free[parent] and start <= parent < stop):
            continue
        gather(rows, cells)
        log_q = 0.0
        for place in range(size + 1):
            if place != left_out or place == size:
                split(rows, cells, family, place)
                log_q += rows.log_states[family[place]] * (place < size)
        configurations = cells.origin_sizes[: cells.state[CONFIGURATIONS]]
        score = family_score(rule, memo, cells.sizes[: cells.state[COUNT]], configurations, log_q, log_r)
        if left_out < size:
            gains[parent] = score + rule.penalty
    first = ZERO
    while first < wanted:
        end, at = tabulate(rows, cells, candidates, first, wanted), ZERO
        for variable in candidates[first:end]:
            width = rows.widths[variable]
            table = cells.table[at : at + width * cells.state[COUNT]]
            margin = cells.margin[: sum_out_last(cells, at, width)]
            larger = family_score(rule, memo, table, margin, log_q + rows.log_states[variable], log_r)
            gains[variable] = larger - rule.penalty
            at += len(table)
        first = end
    for variable in range(start, stop):
        gains[variable] -= score
    return float(score - rule.penalty * size)
