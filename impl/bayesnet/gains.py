"""What a child's score would gain by each single change of its parents."""

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.settings import TIE_PER_ROW, Constraints, Scoring
from twinbench.impl.bayesnet.cells import CONFIGURATIONS, group, stride, sum_out_last, survey, tabulate
from twinbench.impl.bayesnet.counter import Counter, Tools
from twinbench.impl.bayesnet.mixture import BDM, fill_priors, mixture_score
from twinbench.impl.bayesnet.terms import Rule, family_score, new_rule
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll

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
        gains = np.empty(len(parents))
        family = child, parents, candidates, len(parents), -np.inf
        score = _gains(self.counter.room.tools, self.rule, *family, 0, len(gains), gains)
        return np.concatenate([[score], score + gains[candidates]])

    def gains(
        self, child: int, parents: Bools, gains: Floats, *, alone: bool = False, least_gain: float = -np.inf
    ) -> float:
        """Return the family's score. Fill in the gain of adding or removing each parent; −inf if barred.

        Threads share the work if there is enough, unless the caller is one of several and works `alone`. A
        gain under `least_gain` may be overstated, but stays under it.
        """
        family = child, parents, self.free[child], self.constraints.max_parents, least_gain

        def fill(span: tuple[int, int]) -> float:
            return _gains(self.counter.room.tools, self.rule, *family, *span, gains)

        if alone or len(self._spans) == 1:
            return fill((0, len(gains)))
        return self.counter.each(fill, self._spans)[0]


@py_callable
def _gains(
    tools: Tools,
    rule: Rule,
    child: int,
    parents: Bools,
    free: Bools,
    max_parents: int,
    least_gain: float,
    start: int,
    stop: int,
    gains: Floats,
) -> float:
    cells, memo, priors, lists = tools.cells, tools.memo, tools.priors, tools.lists
    rows, family, candidates, size, wanted = cells.rows, lists[0], lists[1], ZERO, ZERO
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
    log_q, log_r, score, unprepared = 0.0, rows.log_states[child], 0.0, True
    for left_out in range(size + 1):  # Each parent in turn, and last none, whose cells the candidates need.
        parent = family[left_out]
        if left_out < size and not (free[parent] and start <= parent < stop):
            continue
        group(cells, family, size + 1, left_out if left_out < size else -1)
        log_q = 0.0
        for place in range(size):
            no_unroll()
            log_q += rows.log_states[family[place]] * (place != left_out)
        sizes, states = cells.sizes[: stride(cells.state)], cells.states[: stride(cells.state)]
        configurations = cells.origin_sizes[: cells.state[CONFIGURATIONS]]
        if rule.kind == BDM:
            if unprepared:
                fill_priors(priors, child, sizes, states, rows.widths[child])
            score, unprepared = mixture_score(priors, sizes, states, configurations, -np.inf), False
        else:
            score = family_score(rule, memo, sizes, configurations, log_q, log_r)
        if left_out < size:
            gains[parent] = score + rule.penalty
    first = ZERO
    survey(cells, candidates, wanted)
    while first < wanted:
        end, at = tabulate(cells, candidates, first, wanted), ZERO
        for variable in candidates[first:end]:
            width = rows.widths[variable]
            table = cells.table[at : at + width * len(states)]
            margin = cells.margin[: sum_out_last(cells, at, width)]
            if rule.kind == BDM:
                larger = mixture_score(priors, table, states, margin, score + rule.penalty + least_gain)
            else:
                larger = family_score(rule, memo, table, margin, log_q + rows.log_states[variable], log_r)
            gains[variable] = larger - rule.penalty
            at += len(table)
        first = end
    for variable in range(start, stop):
        no_unroll()
        gains[variable] -= score
    return float(score - rule.penalty * size)
