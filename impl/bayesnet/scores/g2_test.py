"""The learners' test of independence on discrete data: G², of one variable x against many, given one set.

The degrees of freedom count only the states that occur in each configuration of the set. A test's *strength*
is 0 if it finds independence, and otherwise grows as its p-value falls.

Two things make it fast. The rows are grouped once by the set and x, and all candidates are counted against
those cells. And G² is twice what the log-likelihood of x gains when y joins the set, so the log-likelihoods
are cached by set, with a bound on the degrees of freedom. A test that finds dependence even at that bound
needs no counting, and most tests of true neighbours do.
"""

import math
import threading
from dataclasses import dataclass

import numpy as np

from twinbench.core.arrays import Floats, Ints, Words
from twinbench.core.bayesnet.settings import ROWS_PER_DEGREE, STRENGTH_STEPS
from twinbench.impl.bayesnet.counting.dataset import Dataset
from twinbench.impl.bayesnet.counting.row_partition import (
    CELLS,
    ORIGINS,
    Counts,
    RowPartition,
    group_rows,
    stride,
    sum_out_last,
    tabulate,
)
from twinbench.impl.bayesnet.scores.log_gamma import N_LOG_N, TermCache, sum_terms, thread_term_cache
from twinbench.impl.jit.decorators import force_inlined, inlined, jit_only
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.stream import draw
from twinbench.impl.jit.structs import Struct

MAX_CACHED_SETS = 2**14
"""The log-likelihoods that a thread keeps, which is a power of two. This many fit the L2 cache."""

_NEGLIGIBLE_SHARE = 1e-17
"""A term with a smaller share of a sum is lost in rounding, so a falling series can stop there."""

_BRACKETED_DEGREES = 256
"""A test of more degrees of freedom takes far longer to count than to get its p-value."""


@dataclass(frozen=True)
class G2Tester(Struct):
    """All that one thread needs for `run_g2_tests`."""

    alpha: float
    max_cells: float
    cells: RowPartition
    cache: TermCache
    keys: Words
    """A direct-mapped cache, by a Zobrist hash of x and a set. A false match has a chance of 2^-50, which is
    less than that of a verdict decided by rounding."""
    fits: Floats
    """For each key, the log-likelihood of x, and a bound on Σ (x's states − 1) over the configurations."""
    brackets: Floats
    """For each number of degrees, the greatest statistic found independent, and the least found dependent."""
    uncached: Ints
    """The candidates that have to be counted."""


class G2Test(threading.local):
    """An `IndependenceTest` of ``search/interfaces.py``. Each thread that uses it gets its own `tester`.

    A test finds dependence if its p-value is below `alpha`, unless its table has more than `max_cells`.
    """

    def __init__(self, data: Dataset, alpha: float, max_cells: float = math.inf) -> None:
        sets = min(MAX_CACHED_SETS, 2 ** (data.variables**3).bit_length())
        self.data = data
        self.tester = G2Tester(
            alpha=alpha,
            max_cells=float(max_cells),
            cells=data.buffers.cells,
            cache=thread_term_cache(),
            keys=np.zeros(sets, np.uint64),
            fits=np.empty((sets, 2)),
            brackets=np.full((_BRACKETED_DEGREES, 2), (0.0, np.inf)),
            uncached=np.empty(data.variables, np.int64),
        )


@inlined
def run_g2_tests(
    tester: G2Tester, x: int, given: Ints, candidates: Ints, weakest: Floats, ranked: bool
) -> None:
    """As `run_tests` of ``search/interfaces.py``."""
    cells, cache, uncached = tester.cells, tester.cache, tester.uncached
    rows, size = cells.rows, len(given) - 1
    given[size], key, table_cells, wanted = x, _hash(x, x), float(rows.widths[x]), ZERO
    for member in given[:size]:
        no_unroll()
        key, table_cells = key + _hash(x, member), table_cells * rows.widths[member]
    for y in candidates:
        if table_cells * rows.widths[y] > tester.max_cells:
            weakest[y] = 0
        elif ranked or not _known_dependent(tester, key, key + _hash(x, y), rows.widths[y]):
            uncached[wanted] = y
            wanted += 1
    if not wanted:
        return
    group_rows(cells, given, size + 1, -1)
    count, configurations, first = cells.status[CELLS], cells.status[ORIGINS], ZERO
    without_y = _n_log_n(cache, cells.sizes[:count]) - _n_log_n(cache, cells.origin_sizes[:configurations])
    while first < wanted:
        end, at = tabulate(cells, uncached, first, wanted), ZERO
        for y in uncached[first:end]:
            table = cells.table[at : at + rows.widths[y] * stride(cells.status)]
            margin = cells.margin[: sum_out_last(cells, at, rows.widths[y])]
            with_y, dof = _n_log_n(cache, table) - _n_log_n(cache, margin), _degrees(cells, rows.widths[y])
            _remember(tester, key, without_y, count - configurations)
            _remember(tester, key + _hash(x, y), with_y, count - configurations + dof)
            statistic = 2 * (with_y - without_y)
            if not _dependent(tester, statistic, dof):
                weakest[y] = 0
            elif ranked:
                weakest[y] = min(weakest[y], _strength(statistic, dof))
            at += len(table)
        first = end


@force_inlined
def _hash(x: int, member: int) -> np.uint64:
    return draw(np.uint64(x), np.uint64(member))


@jit_only
def _n_log_n(cache: TermCache, counts: Counts) -> float:
    return sum_terms(cache, counts, N_LOG_N)


@force_inlined
def _remember(tester: G2Tester, key: np.uint64, log_likelihood: float, free_parameters: int) -> None:
    slot = key & np.uint64(len(tester.keys) - 1)
    tester.keys[slot], tester.fits[slot, 0], tester.fits[slot, 1] = key, log_likelihood, free_parameters


@force_inlined
def _known_dependent(tester: G2Tester, without_y: np.uint64, with_y: np.uint64, width: int) -> bool:
    """Whether both sets are cached, and show dependence even at the most degrees that the test could have."""
    before, after = without_y & np.uint64(len(tester.keys) - 1), with_y & np.uint64(len(tester.keys) - 1)
    if tester.keys[before] != without_y or tester.keys[after] != with_y:
        return False
    statistic = 2 * (tester.fits[after, 0] - tester.fits[before, 0])
    most_dof = int(tester.fits[before, 1]) * (width - 1)
    return _dependent(tester, statistic, most_dof)


@force_inlined
def _degrees(cells: RowPartition, width: int) -> int:
    """Return Σ (x's states − 1)(y's states − 1) over the configurations, of the states that occur in each."""
    configurations, dof, y_states, last = cells.status[ORIGINS], 0, 0, -1
    for origin in cells.origins[: cells.status[CELLS]]:
        if origin == last:  # This cell is a further state of x in the same configuration.
            dof += y_states - 1
        else:
            y_states, last = 0, origin
            for state in range(width):
                no_unroll()
                y_states += cells.margin[np.uint64(state * configurations + origin)] > 0
    return dof


@force_inlined
def _dependent(tester: G2Tester, statistic: float, dof: int) -> bool:
    """Return the verdict. Up to dof − 1 the p-value is over ½, and so over any `alpha` that is allowed."""
    if dof == 0 or statistic <= dof - 1 or tester.cells.rows.total < ROWS_PER_DEGREE * dof:
        return False
    if dof >= len(tester.brackets):
        return _p_value(statistic, dof) < tester.alpha
    if tester.brackets[dof, 0] < statistic < tester.brackets[dof, 1]:
        tester.brackets[dof, int(_p_value(statistic, dof) < tester.alpha)] = statistic
    return bool(statistic >= tester.brackets[dof, 1])


@jit_only
def _p_value(statistic: float, dof: int) -> float:
    """Return the χ² tail. For whole degrees it is a finite series, which is summed from its largest term."""
    half, shape = statistic / 2, dof / 2
    term, total = 1.0, 0.0
    while shape >= 1 and term > _NEGLIGIBLE_SHARE * total:
        total += term
        shape -= 1
        term *= shape / half
    tail = total * math.exp((dof / 2 - 1) * math.log(half) - half - math.lgamma(dof / 2))
    return tail + math.erfc(math.sqrt(half)) if dof % 2 else tail


@jit_only
def _strength(statistic: float, dof: int) -> float:
    """Return Wilson and Hilferty's normal score, made positive and rounded. P-values would underflow."""
    spread = 2 / (9 * dof)
    z = ((statistic / dof) ** (1 / 3) - 1 + spread) / spread**0.5
    return float(max(1.0, (z + 1) * STRENGTH_STEPS // 1))
