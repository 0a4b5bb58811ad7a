"""Counts 4-cliques on a ring of ranks, as the triangles within each list, like `counting.cliques`.

Each rank owns the lists of one colour, and has a small bit matrix for each of them. The other ranks' lists
pass by it, and each fills in the rows of its own vertices. A list of d entries needs d² bits, so if the
matrices would outgrow the lists, they are taken in batches, and the ring turns once for each batch.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Ints, Words
from twinbench.core.ranks import note_work
from twinbench.impl.graphs.counting.cliques import triangles_in_matrix
from twinbench.impl.graphs.counting.thresholds import MIN_EDGES_PER_COUNTING_THREAD
from twinbench.impl.graphs.distributed.blocks import Block, Blocks
from twinbench.impl.graphs.distributed.vertex_set import places_in, vertex_set
from twinbench.impl.graphs.indices import Ids, signed, unsigned
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition

MIN_BATCH_WORDS, _BATCH_WORDS_PER_EDGE = 1 << 14, 2
"""A batch of matrices takes about as much memory as a mean share of the edges."""


class _Batch(NamedTuple):
    own: Block
    aliases: Ids
    """For each entry of `own`, the place of its vertex among all that this rank lists."""
    sources: Ints
    """The places of the lists in the batch."""
    offsets: Ints
    """Where the matrix of each begins in `matrices`, and where the last ends."""
    matrices: Words


def count_cliques(blocks: Blocks) -> int:
    """`blocks` has one block of rows for each rank."""
    ranks, own = blocks.ranks, blocks.own(blocks.ranks.rank)
    listed = vertex_set(own.targets, blocks.vertices)
    aliases, lengths = places_in(listed, own.targets), np.diff(own.starts)
    sources = np.flatnonzero(lengths >= 3)
    offsets = np.append(0, np.cumsum(lengths[sources] * (lengths[sources].astype(np.int64) // 64 + 1)))
    room = max(MIN_BATCH_WORDS, _BATCH_WORDS_PER_EDGE * ranks.total(blocks.entries) // ranks.size)

    def add_rows(batch: _Batch, colours: int, colour: int, theirs: Block) -> None:
        def add(first: int, last: int) -> None:
            _add_rows(batch, theirs, colours, colour, first, last, np.zeros(listed.size + 1, np.uint32))

        note_work(len(theirs.targets))
        theirs = theirs._replace(targets=places_in(listed, theirs.targets))
        partition.in_turns(add, cuts)

    found = 0
    for start in range(0, ranks.max(offsets[-1:])[0], room):
        first, last = offsets[:-1].searchsorted([start, start + room])
        within = offsets[first : last + 1] - offsets[first]
        batch = _Batch(own, aliases, sources[first:last], within, np.zeros(within[-1], np.uint64))
        partition = WorkPartition(int(within[-1]), MIN_EDGES_PER_COUNTING_THREAD)
        cuts = partition.cuts(within[:-1])
        blocks.around_the_ring(partial(add_rows, batch))
        found += partition.total(partial(_count, batch), cuts)
        del batch
    return ranks.total(found)


@py_callable
def _add_rows(
    batch: _Batch, theirs: Block, colours: int, colour: int, first: int, last: int, slots: Ids
) -> None:
    """`theirs` lists aliases. ``slots[alias]`` is one more than its place in the list of u, or else 0."""
    own, aliases, sources, offsets, matrices = batch
    for source in range(first, last):
        checkpoint()
        start, stop = signed(own.starts[sources[source]]), signed(own.starts[sources[source] + 1])
        words = (stop - start) // 64 + 1
        for entry in range(start, stop):
            no_unroll()
            v, its_colour = divmod(own.targets[unsigned(entry)], np.uint32(colours))
            if its_colour == colour:
                row = unsigned(offsets[source] + (entry - start) * words)
                for place in range(theirs.starts[v], theirs.starts[v + 1]):
                    no_unroll()
                    slot = unsigned(slots[theirs.targets[place]])
                    matrices[row + (slot >> unsigned(6))] |= unsigned(slot != 0) << (slot & unsigned(63))
            # A list is sorted, and a vertex lists only lower ones, so no later entry was needed yet.
            slots[aliases[unsigned(entry)]] = entry - start + 1
        for entry in range(start, stop):
            no_unroll()
            slots[aliases[unsigned(entry)]] = 0


@py_callable
def _count(batch: _Batch, first: int, last: int) -> int:
    own, _, sources, offsets, matrices = batch
    found = 0
    for source in range(first, last):
        length = signed(own.starts[sources[source] + 1]) - signed(own.starts[sources[source]])
        found += triangles_in_matrix(matrices[offsets[source] :], length)
    return found
