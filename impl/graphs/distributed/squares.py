"""Counts squares on a ring of ranks, by the method of `counting.squares`.

A square is two paths u, v, w from its lowest vertex u. Each rank owns the vertices of one colour, with all
their edges, and counts the paths that end at those. The lists of every u pass by it, one rank's at a time.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from twinbench.core.ranks import note_work
from twinbench.impl.graphs.counting.thresholds import MIN_EDGES_PER_COUNTING_THREAD
from twinbench.impl.graphs.distributed.blocks import Block, Blocks
from twinbench.impl.graphs.distributed.vertex_set import VertexSet, place_in, vertex_set
from twinbench.impl.graphs.indices import Ids, signed, unsigned
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition


class _LastEdges(NamedTuple):
    """The edges (v, w) whose w this rank owns."""

    middles: VertexSet
    """Every such v."""
    lists: Block
    """For each `place_in` that set, the places of its w. Place 0 has none."""
    height: int
    """The places of w are below this."""


def count_squares(blocks: Blocks) -> int:
    """`blocks` has one block of rows for each rank, and each edge both ways."""
    ranks, own = blocks.ranks, blocks.own(blocks.ranks.rank)
    middles = vertex_set(own.targets, blocks.vertices)
    transposed = Block(np.zeros(middles.size + 3, np.uint32), np.empty_like(own.targets))
    _transpose(own, middles, transposed)
    last_edges = _LastEdges(middles, transposed, blocks.height)
    return ranks.total(sum(blocks.around_the_ring(partial(_squares_from, last_edges, ranks.rank))))


def _squares_from(
    last_edges: _LastEdges, our_colour: int, colours: int, colour: int, first_edges: Block
) -> int:
    def count(first: int, last: int) -> int:
        paths = np.zeros(last_edges.height, np.uint32)
        return _count(first_edges, colours, colour, last_edges, our_colour, first, last, paths)

    note_work(len(first_edges.targets))
    partition = WorkPartition(len(first_edges.targets), MIN_EDGES_PER_COUNTING_THREAD)
    return partition.total(count, partition.cuts(first_edges.starts[:-1]))


@py_callable
def _transpose(block: Block, middles: VertexSet, transposed: Block) -> None:
    """A counting sort. The starts, which begin as zeros, lie one place further on until they are used up."""
    starts, targets = transposed
    for v in block.targets:
        no_unroll()
        starts[place_in(middles, signed(v)) + 2] += 1
    for place in range(1, len(starts)):
        no_unroll()
        starts[place] += starts[place - 1]
    for w in range(len(block.starts) - 1):
        for entry in range(block.starts[w], block.starts[w + 1]):
            no_unroll()
            place = place_in(middles, signed(block.targets[entry])) + 1
            targets[starts[place]] = w
            starts[place] += 1


@py_callable
def _count(
    first_edges: Block,
    colours: int,
    colour: int,
    last_edges: _LastEdges,
    our_colour: int,
    first: int,
    last: int,
    paths: Ids,
) -> int:
    """``paths[w]`` counts the paths from u to w. A second pass over the same paths clears it."""
    middles, (starts, targets), _ = last_edges
    found = 0
    for u in range(first, last):
        checkpoint()
        above = first_edges.starts[u]
        while above < first_edges.starts[u + 1] and first_edges.targets[above] < u * colours + colour:
            no_unroll()
            above += 1
        least = u + (our_colour <= colour)  # The first of our places whose vertex is above u.
        for counting in (1, 0):
            for entry in range(above, first_edges.starts[u + 1]):
                no_unroll()
                middle = place_in(middles, signed(first_edges.targets[unsigned(entry)]))
                start, other = signed(starts[unsigned(middle)]), signed(starts[unsigned(middle + 1)]) - 1
                while other >= start and targets[unsigned(other)] >= least:
                    no_unroll()
                    w = targets[unsigned(other)]
                    found += counting * paths[w]
                    paths[w] = counting * (paths[w] + 1)
                    other -= 1
    return found
