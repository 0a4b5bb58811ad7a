"""Adds up the weights of copies in 512 trials at a time.

A vertex has a plane of bits for each state that it can be in, with one bit for each trial. An outcome is a
state for each vertex of a copy, so the AND of their planes marks the trials in which it came about. Outcomes
of equal weight form a class, and bit-sliced counters count each class: word k of a counter holds bit k of 64
counts.
"""

from typing import Any, NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints, Words
from twinbench.impl.graphs.indices import Ids
from twinbench.impl.jit.decorators import inlined, kernel
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.vectors import LANES, load_at, splat, store_at, zeroed_words

_RUN = 15
"""Copies counted in four registers before they are added to the counter in memory."""

_CACHED_WORDS = 1 << 16
"""A chunk of so many stays in the second cache, and need not be fetched ahead."""

_DIGITS = 33
"""Of a counter: a block has fewer than 2^32 copies."""


class Classes(NamedTuple):
    outcomes: Ints
    """``[outcome, 4]``: the states, times `LANES`. A pattern of fewer vertices repeats its last."""
    starts: Ints
    """Class c is ``outcomes[starts[c] : starts[c + 1]]``."""
    last: int
    """The last vertex of the pattern."""


def tally(planes: Words, rows: Ids, classes: Classes, weights: Floats, totals: Floats) -> None:
    """Add to ``totals[chunk, trial]`` the weights of the copies in `rows`.

    `planes` is ``[chunk, vertex, state, word]``. `weights` is ``[class, copy]``, or has one column for all.
    """
    counter = zeroed_words(len(weights) * _DIGITS * LANES)
    add = _add_counts if weights.shape[1] == 1 else _add_each
    add(planes, rows, classes, weights, counter, totals)


@inlined
def _trials_in(planes: Words, base: int, rows: Ids, row: int, classes: Classes, first: int, stop: int) -> Any:
    """The trials in which a copy has one of the outcomes from `first` to `stop`."""
    stride, outcomes = planes.shape[2] * LANES, classes.outcomes
    at = np.uint64(row)
    a, b = base + stride * rows[at, 0], base + stride * rows[at, 1]
    c, d = base + stride * rows[at, min(2, classes.last)], base + stride * rows[at, np.uint64(classes.last)]
    found = splat(np.uint64(0))
    for outcome in range(np.uint64(first), np.uint64(stop)):
        two = load_at(planes, a + outcomes[outcome, 0]) & load_at(planes, b + outcomes[outcome, 1])
        found |= two & load_at(planes, c + outcomes[outcome, 2]) & load_at(planes, d + outcomes[outcome, 3])
    return found


@kernel
def _add_counts(
    planes: Words, rows: Ids, classes: Classes, weights: Floats, counter: Words, totals: Floats
) -> None:
    digits = 4
    while len(rows) >> digits:
        digits += 1
    for chunk in range(len(planes)):
        checkpoint()
        base = chunk * (planes.size // len(planes))
        for run in range(0, len(rows), _RUN):  # Its planes stay in the cache for all classes.
            if planes.size > _CACHED_WORDS * len(planes):
                _fetch(planes, base, rows[run + _RUN : run + 2 * _RUN], classes.last)
            for kind in range(len(weights)):
                first, stop = classes.starts[kind], classes.starts[kind + 1]
                ones = twos = fours = eights = carry = splat(np.uint64(0))
                for row in range(run, min(run + _RUN, len(rows))):
                    found = _trials_in(planes, base, rows, row, classes, first, stop)
                    ones, found = ones ^ found, ones & found
                    twos, found = twos ^ found, twos & found
                    fours, eights = fours ^ found, eights | (fours & found)
                for digit in range(kind * digits, (kind + 1) * digits):
                    old = load_at(counter, digit * LANES)
                    store_at(counter, digit * LANES, old ^ ones ^ carry)
                    carry = (old & ones) | ((old ^ ones) & carry)
                    ones, twos, fours, eights = twos, fours, eights, splat(np.uint64(0))
        for digit in range(len(weights) * digits):
            weight = weights[digit // digits, 0] * (1 << digit % digits)
            _add_where(counter, digit * LANES, weight, totals[chunk])
            store_at(counter, digit * LANES, splat(np.uint64(0)))


@kernel
def _fetch(planes: Words, base: int, rows: Ids, last: int) -> None:
    stride = planes.shape[2] * LANES
    for row in range(len(rows)):
        for state in range(0, stride, LANES):
            no_unroll()
            prefetch(planes, base + stride * rows[row, last] + state)
            prefetch(planes, base + stride * rows[row, last - 1] + state)


@kernel
def _add_each(
    planes: Words, rows: Ids, classes: Classes, weights: Floats, found: Words, totals: Floats
) -> None:
    for chunk in range(len(planes)):
        checkpoint()
        base = chunk * (planes.size // len(planes))
        for kind in range(len(weights)):
            first, stop = classes.starts[kind], classes.starts[kind + 1]
            for row in range(len(rows)):
                store_at(found, 0, _trials_in(planes, base, rows, row, classes, first, stop))
                _add_where(found, 0, weights[kind, row], totals[chunk])


@kernel
def _add_where(bits: Words, first: int, weight: float, totals: Floats) -> None:
    for word in range(LANES):
        marks = bits[first + word]
        for trial in range(64):
            totals[np.uint64(64 * word + trial)] += (
                weight if marks >> np.uint64(trial) & np.uint64(1) else 0.0
            )
