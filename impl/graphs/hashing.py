"""Numbers sparse labels in the order that they first occur.

pandas does the same, but waits for memory at every label once its table outgrows the cache, and is then ten
times slower than this table, whose slots are fetched ahead.
"""

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.impl.graphs.indices import AHEAD, flat, signed, unsigned
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.stream import draw

FIRST_SLOTS = 1 << 12

FULLEST = 3
"""At most one slot in this many is taken, so that most labels are found in the first that is tried."""


def factorize(labels: Ints) -> tuple[Ints, Ints]:
    """The distinct `labels`, and each of `labels` as a place among them."""
    labels = flat(labels)
    known, places = labels[:0].copy(), np.empty(len(labels), np.int64)
    done, slots = 0, FIRST_SLOTS
    while done < len(labels):
        table, room = np.zeros(2 * slots, np.int64), np.empty(slots // FULLEST, np.int64)
        _enter(flat(known), table, room, 0, np.empty_like(known))
        entered, found = _enter(labels[done:], table, room, len(known), places[done:])
        known, done, slots = room[:found], done + entered, slots * (4 if slots < len(labels) // 4 else 2)
    return known, places


@kernel
def _enter(labels: Ints, table: Ints, known: Ints, found: int, places: Ints) -> tuple[int, int]:
    """Enter `labels` until `known` is full; return how many were entered, and how many are now known.

    A slot of `table` is a label and one more than its place, or two zeros.
    """
    mask, key = len(table) - 2, unsigned(0)
    for i in range(len(labels)):
        prefetch(table, signed(draw(key, unsigned(labels[unsigned(min(i + AHEAD, len(labels) - 1))]))) & mask)
        slot = signed(draw(key, unsigned(labels[i]))) & mask
        while table[unsigned(slot)] != labels[i] and table[unsigned(slot + 1)]:
            no_unroll()
            slot = slot + 2 & mask
        if not table[unsigned(slot + 1)]:
            if found == len(known):
                return i, found
            known[found] = table[unsigned(slot)] = labels[i]
            found += 1
            table[unsigned(slot + 1)] = found
        places[i] = table[unsigned(slot + 1)] - 1
    return len(labels), found
