"""Numbers sparse labels in the order in which they first occur, with a hash table and linear probing.

pandas does the same, but waits for memory at every label once its table outgrows the cache. This table
prefetches the slot of each label. It grows by being rebuilt, so its size follows the distinct labels.
"""

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.impl.graphs.indices import PREFETCH_DISTANCE, flat, signed, unsigned
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.stream import draw

_INITIAL_SLOTS = 1 << 12
"""The number of distinct labels is not known, so the table starts at 64 kB, which is quick to clear and stays
in the cache. It grows geometrically when it fills. The size must be a power of two."""

_MIN_SLOTS_PER_LABEL = 3
"""At most one slot in this many is taken, so that most labels are found in the first that is tried."""


def factorize(labels: Ints) -> tuple[Ints, Ints]:
    """Return the distinct `labels`, and each of `labels` as an index into them."""
    labels = flat(labels)
    known, places = labels[:0].copy(), np.empty(len(labels), np.int64)
    done, slots = 0, _INITIAL_SLOTS
    while done < len(labels):
        table, room = np.zeros(2 * slots, np.int64), np.empty(slots // _MIN_SLOTS_PER_LABEL, np.int64)
        _insert(flat(known), table, room, 0, np.empty_like(known))
        inserted, found = _insert(labels[done:], table, room, len(known), places[done:])
        known, done, slots = room[:found], done + inserted, slots * (4 if slots < len(labels) // 4 else 2)
    return known, places


@kernel
def _insert(labels: Ints, table: Ints, known: Ints, found: int, places: Ints) -> tuple[int, int]:
    """Insert `labels` until `known` is full. Return how many were inserted, and how many are now known.

    A slot of `table` is a label and one more than its place, or two zeros.
    """
    mask, key = len(table) - 2, unsigned(0)
    for i in range(len(labels)):
        soon = labels[unsigned(min(i + PREFETCH_DISTANCE, len(labels) - 1))]
        prefetch(table, signed(draw(key, unsigned(soon))) & mask)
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
