"""G² tests for the learners: one variable against many, given each of many sets.

A test's *strength* is 0 if it finds independence, and else grows as its p-value falls.
"""

import math
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet import significance
from twinbench.core.bayesnet.significance import Level
from twinbench.core.bayesnet.twin import Group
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
from twinbench.impl.bayesnet.terms import N_LOG_N, Memo, sum_terms

_normal_score = counting(significance.normal_score)


class Screen(NamedTuple):
    """Candidates, and the outcome of their tests so far."""

    candidates: Ints
    strengths: Floats
    """The least of each candidate's tests."""
    separators: Bools
    """``[candidates, pool]``: the first set that made each independent."""


class Tester:
    """Tests on one table, at one level."""

    def __init__(self, counter: Counter, level: Level) -> None:
        self.counter, self.variables, self.each = counter, counter.variables, counter.each
        self._level = level

    def screen(
        self, x: int, candidates: Ints | list[int], given: Group, pool: Group = (), sizes: range = range(1)
    ) -> Screen:
        """Test `x` against each candidate, given `given` and each subset of `pool` whose size is in `sizes`.

        Subsets come by size, then in lexicographic order. A candidate is not tested given itself.
        """
        found = Screen(
            np.asarray(candidates, np.int64),
            np.full(len(candidates), np.inf),
            np.zeros((len(candidates), len(pool)), bool),
        )
        room, fixed = self.counter.room, np.array((*given, x), np.int64)
        for size in sizes if len(candidates) else ():
            if size <= len(pool):
                _screen(
                    self.counter.rows,
                    room.cells,
                    room.memo,
                    room.lists,
                    self._level,
                    fixed,
                    np.array(pool, np.int64),
                    size,
                    found,
                )
        return found


@counting
def _screen(
    rows: Rows,
    cells: Cells,
    memo: Memo,
    lists: Ints,
    level: Level,
    fixed: Ints,
    pool: Ints,
    size: int,
    found: Screen,
) -> None:
    chosen, given, variables, places = lists[0], lists[1], lists[2], lists[3]
    for member in range(size):
        chosen[member] = member
    while True:
        wanted, open_questions, span = ZERO, 0, 1.0
        for member in range(size + len(fixed)):
            given[member] = pool[chosen[member]] if member < size else fixed[member - size]
            span *= rows.widths[given[member]]
        for place, candidate in enumerate(found.candidates):
            if span * rows.widths[candidate] > level.most_cells:
                found.strengths[place] = 0
            alive = found.strengths[place] > 0
            open_questions += alive
            for member in range(size):
                alive &= candidate != given[member]
            variables[wanted], places[wanted] = candidate, place
            wanted += alive
        if wanted:
            gather(rows, cells)
            for member in range(size + len(fixed)):
                split(rows, cells, given, member)
            fit = sum_terms(memo, cells.sizes[: cells.state[COUNT]], N_LOG_N)
            fit -= sum_terms(memo, cells.origin_sizes[: cells.state[CONFIGURATIONS]], N_LOG_N)
        first = ZERO
        while first < wanted:
            end, at = tabulate(rows, cells, variables, first, wanted), ZERO
            for place in places[first:end]:
                width = rows.widths[found.candidates[place]]
                table = cells.table[at : at + width * cells.state[COUNT]]
                margin = cells.margin[: sum_out_last(cells, at, width)]
                statistic = 2 * (sum_terms(memo, table, N_LOG_N) - sum_terms(memo, margin, N_LOG_N) - fit)
                dof = _degrees(cells.origins[: cells.state[COUNT]], margin, width)
                found.strengths[place] = min(
                    found.strengths[place], _strength(statistic, dof, rows.total, level.alpha)
                )
                for member in range(size):
                    found.separators[place, chosen[member]] = found.strengths[place] == 0
                at += len(table)
            first = end
        if not (open_questions and _next_subset(chosen[:size], len(pool))):
            return


@counting
def _next_subset(chosen: Ints, choices: int) -> bool:
    """Step to the next subset in lexicographic order, if there is one."""
    for member in range(len(chosen) - 1, -1, -1):
        if chosen[member] < choices - len(chosen) + member:
            chosen[member] += 1
            for later in range(member + 1, len(chosen)):
                chosen[later] = chosen[later - 1] + 1
            return True
    return False


@counting
def _degrees(origins: np.ndarray, margin: np.ndarray, width: int) -> int:
    """Σ (x's states − 1)(y's states − 1) over the configurations, counting the states that occur in each."""
    configurations, dof, y_states = len(margin) // width, 0, 0
    for cell in range(len(origins)):
        if cell and origins[cell] == origins[cell - 1]:
            dof += y_states - 1
        else:
            y_states = 0
            for state in range(width):
                y_states += margin[np.uint64(state * configurations + origins[cell])] > 0
    return dof


@counting
def _strength(statistic: float, dof: int, rows: int, alpha: float) -> float:
    """The χ² tail is a finite series for whole degrees, summed here from its largest term."""
    if dof == 0 or statistic <= dof - 1 or rows < significance.ROWS_PER_DEGREE * dof:
        return 0.0
    half, shape = statistic / 2, dof / 2
    term, total = 1.0, 0.0
    while shape >= 1 and term > 1e-17 * total:
        total += term
        shape -= 1
        term *= shape / half
    tail = total * math.exp((dof / 2 - 1) * math.log(half) - half - math.lgamma(dof / 2))
    if dof % 2:
        tail += math.erfc(math.sqrt(half))
    return _normal_score(statistic, dof) if tail < alpha else 0.0
