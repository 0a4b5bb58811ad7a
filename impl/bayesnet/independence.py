"""G² tests for the learners: one variable against many, given one set.

A test's *strength* is 0 if it finds independence, and else grows as its p-value falls.

G² is twice what the log-likelihood of x gains when y joins the set. So the table of x and k others gives the
statistic of k tests, once the log-likelihoods are kept by set. They also bound the degrees of freedom, and a
test that is dependent even at that bound needs no counting. Most tests of true neighbours are.
"""

import math
import threading
from dataclasses import dataclass

import numpy as np

from twinbench.core.arrays import Floats, Ints, Words
from twinbench.core.bayesnet import significance
from twinbench.core.bayesnet.significance import ROWS_PER_DEGREE, Level
from twinbench.impl.bayesnet.cells import (
    CONFIGURATIONS,
    COUNT,
    Cells,
    Counts,
    group,
    stride,
    sum_out_last,
    tabulate,
)
from twinbench.impl.bayesnet.counter import Counter, Tools
from twinbench.impl.bayesnet.terms import N_LOG_N, Memo, sum_terms
from twinbench.impl.jit.decorators import force_inlined, inlined, jit_only
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.stream import draw
from twinbench.impl.jit.structs import Struct

_normal_score = jit_only(significance.normal_score)

_MOST_SETS = 2**14
"""The sets that a thread keeps. They fit the second cache."""

_BRACKETED_DEGREES = 1024
"""With more degrees of freedom, hardly two tests have the same."""


@dataclass(frozen=True)
class Tests(Struct):
    """One thread's means to test one table, at one level."""

    tools: Tools
    alpha: float
    most_cells: float
    keys: Words
    """A direct-mapped cache by x and a set. A false match, at 2^-50, is rarer than a verdict by rounding."""
    fits: Floats
    """For each key, the log-likelihood, and at least the sum over configurations of (x's states − 1)."""
    brackets: Floats
    """For each number of degrees, the largest statistic found independent and the least found dependent."""


class Tester(threading.local):
    """Each thread that touches it gets its own `Tests`."""

    def __init__(self, counter: Counter, level: Level) -> None:
        sets = min(_MOST_SETS, 2 ** (counter.variables**3).bit_length())
        brackets = np.full((_BRACKETED_DEGREES, 2), (0.0, np.inf))
        self.counter = counter
        self.tests = Tests(
            counter.room.tools, *level, np.zeros(sets, np.uint64), np.empty((sets, 2)), brackets
        )


@inlined
def test(tests: Tests, x: int, given: Ints, candidates: Ints, weakest: Floats, ranked: bool) -> None:
    """Test `x` against each candidate y, given all of `given` but its last place, which is for x.

    ``weakest[y]`` falls to the strength of the test. Unless `ranked`, it may stay as it is if that is not 0.
    """
    cells, waiting = tests.tools.cells, tests.tools.lists[-1]
    rows, size = cells.rows, len(given) - 1
    given[size], key, span, wanted = x, _key(x, x), float(rows.widths[x]), ZERO
    for member in given[:size]:
        no_unroll()
        key, span = key + _key(x, member), span * rows.widths[member]
    for y in candidates:
        if span * rows.widths[y] > tests.most_cells:
            weakest[y] = 0
        elif ranked or not _surely_dependent(tests, key, key + _key(x, y), rows.widths[y]):
            waiting[wanted] = y
            wanted += 1
    if not wanted:
        return
    # The last variable costs no masks, so in a lone test that is the wider of the two.
    lone, first, memo = waiting[0], ZERO, tests.tools.memo
    swapped = wanted == 1 and rows.widths[x] > rows.widths[lone]
    if swapped:
        given[size], waiting[0] = lone, x
    group(cells, given, size + 1, -1)
    count, origins = cells.state[COUNT], cells.state[CONFIGURATIONS]
    of_cells, of_set = _sum(memo, cells.sizes[:count]), _sum(memo, cells.origin_sizes[:origins])
    while first < wanted:
        end, at = tabulate(cells, waiting, first, wanted), ZERO
        for last in waiting[first:end]:
            table = cells.table[at : at + rows.widths[last] * stride(cells.state)]
            of_margin = _sum(memo, cells.margin[: sum_out_last(cells, at, rows.widths[last])])
            dof, occurring = _degrees(cells, rows.widths[last])
            y, with_x, with_y = (lone, of_margin, of_cells) if swapped else (last, of_cells, of_margin)
            before, after = with_x - of_set, _sum(memo, table) - with_y
            freedom, statistic = (occurring if swapped else count) - origins, 2 * (after - before)
            _keep(tests, key, before, freedom)
            _keep(tests, key + _key(x, y), after, freedom + dof)
            if not _dependent(tests.brackets, statistic, dof, rows.total, tests.alpha):
                weakest[y] = 0
            elif ranked:
                weakest[y] = min(weakest[y], _normal_score(statistic, dof))
            at += len(table)
        first = end


@force_inlined
def _key(x: int, member: int) -> np.uint64:
    return draw(np.uint64(x), np.uint64(member))


@jit_only
def _sum(memo: Memo, counts: Counts) -> float:
    return sum_terms(memo, counts, N_LOG_N)


@force_inlined
def _keep(tests: Tests, key: np.uint64, fit: float, freedom: int) -> None:
    slot = key & np.uint64(len(tests.keys) - 1)
    tests.keys[slot], tests.fits[slot, 0], tests.fits[slot, 1] = key, fit, freedom


@force_inlined
def _surely_dependent(tests: Tests, smaller: np.uint64, larger: np.uint64, width: int) -> bool:
    before, after = smaller & np.uint64(len(tests.keys) - 1), larger & np.uint64(len(tests.keys) - 1)
    if tests.keys[before] != smaller or tests.keys[after] != larger:
        return False
    statistic, most_dof = 2 * (tests.fits[after, 0] - tests.fits[before, 0]), int(tests.fits[before, 1])
    return _dependent(
        tests.brackets, statistic, most_dof * (width - 1), tests.tools.cells.rows.total, tests.alpha
    )


@force_inlined
def _degrees(cells: Cells, width: int) -> tuple[int, int]:
    """Σ (x's states − 1)(y's states − 1), of those seen in each configuration; and the margin's cells."""
    configurations, dof, occurring, states, last = cells.state[CONFIGURATIONS], 0, 0, 0, -1
    for origin in cells.origins[: cells.state[COUNT]]:
        if origin == last:
            dof += states - 1
        else:
            states, last = 0, origin
            for state in range(width):
                no_unroll()
                states += cells.margin[np.uint64(state * configurations + origin)] > 0
            occurring += states
    return dof, occurring


@force_inlined
def _dependent(brackets: Floats, statistic: float, dof: int, rows: int, alpha: float) -> bool:
    """The verdict. Each p-value narrows the bracket around a critical value, so few are ever needed."""
    if dof == 0 or statistic <= dof - 1 or rows < ROWS_PER_DEGREE * dof:
        return False
    if dof >= len(brackets):
        return _tail(statistic, dof) < alpha
    if brackets[dof, 0] < statistic < brackets[dof, 1]:
        brackets[dof, int(_tail(statistic, dof) < alpha)] = statistic
    return bool(statistic >= brackets[dof, 1])


@jit_only
def _tail(statistic: float, dof: int) -> float:
    """The χ² tail is a finite series for whole degrees, summed here from its largest term."""
    half, shape = statistic / 2, dof / 2
    term, total = 1.0, 0.0
    while shape >= 1 and term > 1e-17 * total:
        total += term
        shape -= 1
        term *= shape / half
    tail = total * math.exp((dof / 2 - 1) * math.log(half) - half - math.lgamma(dof / 2))
    return tail + math.erfc(math.sqrt(half)) if dof % 2 else tail
