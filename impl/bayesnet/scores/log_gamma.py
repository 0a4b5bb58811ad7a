"""Sums ln [Γ(α + n) / Γ(α)], or n ln n, over the counts n of a table, by memoising the terms.

Every score but ``bdm``, and the G² statistic, is a difference of such sums. A search meets the same few α and
the same small counts again and again. So each α has a table of the terms met so far, and most terms cost one
load. A new term takes one logarithm, in Stirling's series.

α is passed as its logarithm, because it can be too small for a float.
"""

import functools
import math
import threading
from dataclasses import dataclass

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.bayesnet.counting.row_partition import Counts
from twinbench.impl.jit.decorators import force_inlined, jit_only, py_callable
from twinbench.impl.jit.structs import Struct

N_LOG_N = math.inf
"""Passed in place of ln α, this asks for the terms n ln n."""

STIRLING_FROM = 128
"""From here on, two terms of Stirling's series are exact to 1e-13. Below, logarithms are summed."""

MAX_CACHED_COUNT = 4088
"""Terms of larger counts are not cached, since counting so many rows takes far longer than a logarithm."""

_LARGE_ALPHA = 1e3
"""From this α on, a plain difference of two values of lnΓ would lose digits."""

_LOG_ALPHA, _ALPHA, _OFFSET, _LENGTH, _TERMS = range(5)
"""A row of `TermCache.terms` holds ln α, α, the part of a large count's term that does not depend on the
count, and the number of terms that follow. Each of those terms is NaN until it is first needed."""

_SLOT_BITS = 8
"""Each cache has 256 rows, which bounds the terms of one thread at 8 MB. Two values of α that share a row
only make it compute their terms again."""

_FIBONACCI_HASH = np.uint64(0x9E3779B97F4A7C15)
"""2⁶⁴ over the golden ratio. The top bits of a product with it depend on all the bits of a key."""


@dataclass(frozen=True)
class TermCache(Struct):
    """Two direct-mapped caches, both indexed by `slot_of`."""

    terms: Floats
    """A row of terms for each ln α."""
    regrets: Floats
    """For qNML, rows of (ln states, rows, regret)."""


def thread_term_cache() -> TermCache:
    """Return the calling thread's cache, of 8 MB. It depends on no data, so it serves all later calls too."""
    return _PER_THREAD.cache_of_size(MAX_CACHED_COUNT)


def _new_cache(counts: int) -> TermCache:
    cache = TermCache(np.empty((2**_SLOT_BITS, _TERMS + counts)), np.full((2**_SLOT_BITS, 3), np.nan))
    cache.terms[:, _LOG_ALPHA] = np.nan
    return cache


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.cache_of_size = functools.cache(_new_cache)


_PER_THREAD = _PerThread()


@force_inlined
def sum_terms(cache: TermCache, counts: Counts, log_alpha: float) -> float:
    """Return the sum over `counts` of ln [Γ(α + n) / Γ(α)], or of n ln n."""
    terms = cache.terms[slot_of(log_alpha)]
    if terms[_LOG_ALPHA] != log_alpha:
        _reset_terms(terms, log_alpha)
    one, other, length = 0.0, 0.0, int(terms[_LENGTH])
    for place in range(len(counts)):
        count = counts[place]
        term = terms[np.uint64(_TERMS + count)] if count < length else np.nan
        if np.isnan(term):
            term, length = _new_term(terms, count), int(terms[_LENGTH])
        one, other = other, one + term  # With two sums, an addition need not wait for the one before it.
    return one + other


@jit_only
def slot_of(key: float) -> np.uint64:
    """Return the row of either cache that `key` maps to."""
    return (np.float64(key).view(np.uint64) * _FIBONACCI_HASH) >> np.uint64(64 - _SLOT_BITS)


@jit_only
def _reset_terms(terms: Floats, log_alpha: float) -> None:
    """Give a row of the cache to a new α, and fill in the terms of the small counts."""
    alpha, total = math.exp(log_alpha), 0.0
    for n in range(STIRLING_FROM):
        terms[_TERMS + n] = total
        if log_alpha == N_LOG_N:
            total = (n + 1) * math.log(n + 1)
        else:
            total += math.log(alpha + n) if n else log_alpha
    terms[_LOG_ALPHA], terms[_ALPHA], terms[_LENGTH] = log_alpha, alpha, STIRLING_FROM
    terms[_OFFSET] = total - (_stirling(alpha + STIRLING_FROM) if alpha < _LARGE_ALPHA else 0.0)


@jit_only
def _new_term(terms: Floats, count: int) -> float:
    """Compute the term of a large count, and store it if the row has room."""
    if terms[_ALPHA] < _LARGE_ALPHA:
        term = terms[_OFFSET] + _stirling(terms[_ALPHA] + count)
    elif terms[_LOG_ALPHA] == N_LOG_N:
        term = count * math.log(count)
    else:
        term = terms[_OFFSET] + _stirling_difference(terms[_ALPHA] + STIRLING_FROM, count - STIRLING_FROM)
    if _TERMS + count < len(terms):
        for skipped in range(int(terms[_LENGTH]), count):
            terms[np.uint64(_TERMS + skipped)] = np.nan
        terms[_TERMS + count], terms[_LENGTH] = term, max(terms[_LENGTH], count + 1)
    return float(term)


@py_callable
def sum_uncached_terms(alphas: Floats, counts: Ints) -> float:
    """Return the sum of ln [Γ(α + n) / Γ(α)], where each count has an α of its own."""
    total = 0.0
    for cell in range(len(counts)):
        head = min(counts[cell], STIRLING_FROM)
        for n in range(head):
            total += math.log(alphas[cell] + n)
        total += _stirling_difference(alphas[cell] + head, counts[cell] - head)
    return total


@jit_only
def stirling_error(x: float) -> float:
    """Return lnΓ(x) − (x − ½) ln x + x − ½ ln 2π."""
    if x >= STIRLING_FROM:
        return _stirling_tail(x)
    return math.lgamma(x) - (x - 0.5) * math.log(x) + x - math.log(math.tau) / 2


@jit_only
def _stirling(x: float) -> float:
    """Return lnΓ(x) − ½ ln 2π, for a large x."""
    return (x - 0.5) * math.log(x) - x + _stirling_tail(x)


@jit_only
def _stirling_difference(start: float, steps: int) -> float:
    """Return lnΓ(start + steps) − lnΓ(start), in a form that keeps its digits when `start` is huge."""
    end = start + steps
    leading = (end - 0.5) * math.log1p(steps / start) + steps * (math.log(start) - 1)
    return leading + (_stirling_tail(end) - _stirling_tail(start))


@jit_only
def _stirling_tail(x: float) -> float:
    inverse = 1 / x
    return inverse * (1 / 12 - inverse * inverse * (1 / 360))
