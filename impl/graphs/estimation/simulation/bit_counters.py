"""Adds up the weights of copies in 512 trials at a time, with bit-sliced (vertical) counters.

A vertex has a plane of bits for each state that it can be in, with one bit for each trial. An outcome is a
state for each vertex of a copy, so the AND of their planes marks the trials in which it came about. Outcomes
of equal weight form a class, and bit-sliced counters count each class: word k of a counter holds bit k of 64
counts. With a p for each vertex the copies differ in weight, and each is added by itself, which is slower.
"""

from typing import Any, NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints, Words
from twinbench.impl.graphs.indices import Ids
from twinbench.impl.jit.decorators import inlined, kernel
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.vectors import LANES, load_at, splat, store_at, zeroed_words

_COPIES_PER_FLUSH = 15
"""This many copies can be counted in four registers, before they are added to the counter in memory."""

_COUNTER_BITS = 33
"""A block has fewer than 2^32 copies."""


class WeightClasses(NamedTuple):
    outcomes: Ints
    """``[outcome, 4]`` holds each vertex's state, times `LANES`. A smaller pattern repeats its last."""
    starts: Ints
    """Class c is ``outcomes[starts[c] : starts[c + 1]]``."""
    last: int
    """The last vertex of the pattern."""


def add_weights(planes: Words, rows: Ids, classes: WeightClasses, weights: Floats, totals: Floats) -> None:
    """Add to ``totals[chunk, trial]`` the weights of the copies in `rows`.

    `planes` is ``[chunk, vertex, state, word]``. `weights` is ``[class, copy]``, or has one column for all.
    """
    counter = zeroed_words(len(weights) * _COUNTER_BITS * LANES)
    add = _add_counts if weights.shape[1] == 1 else _add_each
    add(planes, rows, classes, weights, counter, totals)


@inlined
def _trials_with_outcome(
    planes: Words, base: int, rows: Ids, row: int, classes: WeightClasses, first: int, stop: int
) -> Any:
    """Return the trials in which a copy has one of the outcomes from `first` to `stop`."""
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
    planes: Words, rows: Ids, classes: WeightClasses, weights: Floats, counter: Words, totals: Floats
) -> None:
    digits = 4
    while len(rows) >> digits:
        digits += 1
    for chunk in range(len(planes)):
        checkpoint()
        base = chunk * (planes.size // len(planes))
        for run in range(0, len(rows), _COPIES_PER_FLUSH):  # Its planes stay in the cache for all classes.
            for kind in range(len(weights)):
                first, stop = classes.starts[kind], classes.starts[kind + 1]
                ones = twos = fours = eights = carry = splat(np.uint64(0))
                for row in range(run, min(run + _COPIES_PER_FLUSH, len(rows))):
                    found = _trials_with_outcome(planes, base, rows, row, classes, first, stop)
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
def _add_each(
    planes: Words, rows: Ids, classes: WeightClasses, weights: Floats, found: Words, totals: Floats
) -> None:
    for chunk in range(len(planes)):
        checkpoint()
        base = chunk * (planes.size // len(planes))
        for kind in range(len(weights)):
            first, stop = classes.starts[kind], classes.starts[kind + 1]
            for row in range(len(rows)):
                store_at(found, 0, _trials_with_outcome(planes, base, rows, row, classes, first, stop))
                _add_where(found, 0, weights[kind, row], totals[chunk])


@kernel
def _add_where(bits: Words, first: int, weight: float, totals: Floats) -> None:
    for word in range(LANES):
        marks = bits[first + word]
        for trial in range(64):
            totals[np.uint64(64 * word + trial)] += (
                weight if marks >> np.uint64(trial) & np.uint64(1) else 0.0
            )
