"""Counts triangles in a square grid of blocks, as a masked product of sparse matrices (Cannon's algorithm).

A triangle u > v > w with the colours i, j and k has its edges in the blocks (i, j), (i, k) and (j, k). So
each triple of colours is a **task** that needs three blocks. With c colours for about c² ranks, a rank does
about c tasks, one at a time, and so holds only a few blocks at once. It receives about 2c in all.

A task is the edge-iterator algorithm, with the three ways of `counting` to intersect the lists of u and v. If
v is a hub, rows of bits are ANDed. Otherwise a short list of u goes through the queue of `short_lists`, and a
long one is a bitmap in which the entries of v are looked up.
"""

import math
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Words
from twinbench.core.ranks import note_work
from twinbench.impl.graphs.counting.bit_matrix import row_start, set_bit
from twinbench.impl.graphs.counting.hub_matrix import HubMatrix
from twinbench.impl.graphs.counting.orientation import LINE
from twinbench.impl.graphs.counting.short_lists import (
    BLOCK_VERTICES,
    NO_VERTEX,
    Queue,
    compare_unread,
    empty_queue,
)
from twinbench.impl.graphs.counting.thresholds import MIN_EDGES_PER_COUNTING_THREAD, Thresholds
from twinbench.impl.graphs.distributed.blocks import Block, Blocks
from twinbench.impl.graphs.indices import signed, unsigned
from twinbench.impl.jit.decorators import force_inlined, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll, prefetch
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.intersections import PROBES
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import (
    BITS,
    LANES,
    lane_numbers,
    load_at,
    popcounts,
    splat,
    store_at,
    sum_across,
    where,
    zeroed_words,
)

_LISTS_AHEAD = 8
"""The list of v is prefetched this many edges early, and its start twice as early."""

_LOOK_UPS = 4
"""A list of u that is no longer than this is looked up in a hub's row, entry by entry. Most rows are so."""

_MAX_HUB_BITS_PER_EDGE = 32
"""The hub matrix takes no more memory than the entries of its block."""


_ONE = unsigned(1)


class _Task(NamedTuple):
    uv: Block
    uw: Block
    vw: Block
    hubs: HubMatrix
    """The first rows of `vw`, as bits."""


def colours_for(ranks: int) -> int:
    """Return the side of the smallest grid that has a block for each rank."""
    return math.isqrt(ranks - 1) + 1


def count_triangles(blocks: Blocks, limits: Thresholds) -> int:
    """Each rank takes a run of tasks. They mostly share the block (i, j), which is mostly its own."""
    ranks, colours = blocks.ranks, blocks.grid.rows
    cuts = -(-np.arange(ranks.size + 1) * colours**3 // ranks.size)
    found, uv, previous = 0, None, np.full(ranks.size, -1)
    for_uv = blocks.buffer()
    for_uw, for_vw = np.empty_like(for_uv), np.empty_like(for_uv)
    for step in range(np.diff(cuts).max()):
        i, j, turn = np.unravel_index(np.minimum(cuts[:-1] + step, colours**3 - 1), [colours] * 3)
        k = (i + j + turn) % colours  # So that no two ranks want the same block at once.
        ij, ik, jk = np.where(
            cuts[:-1] + step < cuts[1:], [i * colours + j, i * colours + k, j * colours + k], -1
        )
        if (changes := (ij != previous) & (ij >= 0)).any():
            uv = blocks.fetch(np.where(changes, ij, -1), for_uv) or uv
        found += _count_in(uv, blocks.fetch(ik, for_uw), blocks.fetch(jk, for_vw), limits)
        previous = ij
    return ranks.total(found)


def _count_in(uv: Block | None, uw: Block | None, vw: Block | None, limits: Thresholds) -> int:
    if not (uv and uw and vw and len(uv.targets) and len(uw.targets) and len(vw.targets)):
        return 0
    note_work(len(uv.targets) + len(uw.targets) + len(vw.targets))
    task = _Task(uv, uw, vw, _hub_matrix(vw, limits))

    def count(first: int, last: int) -> int:
        row = zeroed_words(len(uv.starts) // 64 + LANES)
        return _count(task, limits.max_short_list, first, last, row, empty_queue(limits))

    partition = WorkPartition(len(uv.targets), MIN_EDGES_PER_COUNTING_THREAD)
    return partition.total(count, partition.cuts(uv.starts[:-1]))


def _hub_matrix(block: Block, limits: Thresholds) -> HubMatrix:
    """Take the most rows, from the first and in whole vectors, that are dense enough."""
    most = min(len(block.starts) - 1, math.isqrt(2 * _MAX_HUB_BITS_PER_EDGE * len(block.targets)))
    sizes = np.arange(0, most + 1, BITS)
    room = block.starts[sizes].astype(np.int64) * limits.max_hub_pairs_per_edge
    size = int(sizes[room >= sizes**2 // 2][-1])
    hubs = HubMatrix(size, zeroed_words(row_start(size)))
    _fill(block, hubs)
    return hubs


@py_callable
def _fill(block: Block, hubs: HubMatrix) -> None:
    for v in range(hubs.size):
        row = row_start(v)
        for place in range(block.starts[v], block.starts[v + 1]):
            no_unroll()
            set_bit(hubs.rows, row, signed(block.targets[place]), True)


@py_callable
def _count(task: _Task, max_short_list: int, first: int, last: int, row: Words, queue: Queue) -> int:
    """`row` is for the list of u as bits, and is zero between rows."""
    uv, uw, vw, hubs = task
    found, sources = 0, queue.vertices[0]
    while first < last:
        checkpoint()
        rows = edges = probe = ZERO
        while first < last and rows < BLOCK_VERTICES:  # Rows that lack a list are passed over with no branch.
            no_unroll()
            u = sources[unsigned(rows)] = unsigned(first)
            rows += (uv.starts[u] < uv.starts[u + _ONE]) & (uw.starts[u] < uw.starts[u + _ONE])
            first += 1
        for i in range(rows):
            u = unsigned(sources[i])
            edge, stop = signed(uv.starts[u]), signed(uv.starts[u + _ONE])
            start, length = signed(uw.starts[u]), signed(uw.starts[u + _ONE]) - signed(uw.starts[u])
            while length <= _LOOK_UPS and edge < stop and uv.targets[unsigned(edge)] < hubs.size:
                no_unroll()
                found += _look_up_in_hub_row(task, edge, start, length)
                edge += 1
            if edge == stop:
                continue
            is_short = max(length, stop - edge) <= max_short_list
            if not is_short or uv.targets[unsigned(edge)] < hubs.size:
                for place in range(unsigned(start), unsigned(start + length)):
                    no_unroll()
                    set_bit(row, 0, signed(uw.targets[place]), True)
                edge, common = _common_with_hubs(task, edge, stop, row)
                found += common
                is_short = max(length, stop - edge) <= max_short_list
                if not is_short:
                    found += _look_up_lists(task, edge, stop, row)
                for place in range(unsigned(start), unsigned(start + length)):
                    no_unroll()
                    row[uw.targets[place] >> 6] = 0
            if is_short and edge < stop:
                for done in range(0, max(length, stop - edge), LINE):
                    no_unroll()
                    inside = lane_numbers(np.int32) < length - done
                    entries = load_at(uw.targets, start + min(done, length))
                    store_at(queue.probes, probe + done, where(inside, entries, NO_VERTEX))
                    store_at(queue.targets, edges + done, load_at(uv.targets, min(edge + done, stop)))
                    store_at(queue.sources, edges + done, splat(np.uint32(probe + length << 16 | probe)))
                edges += stop - edge
                probe += length + PROBES - 1 & -PROBES
        for i in range(edges):
            no_unroll()
            v = unsigned(queue.targets[i])
            queue.unread[i].start, queue.unread[i].stop = vw.starts[v], vw.starts[v + _ONE]
        found += compare_unread(vw.targets, queue, edges)
    return found


@force_inlined
def _look_up_in_hub_row(task: _Task, edge: int, start: int, length: int) -> int:
    """Count the `length` entries of ``uw`` from `start` that are in the row of an edge's v."""
    v = unsigned(task.uv.targets[unsigned(edge)])
    found, row = 0, unsigned(row_start(signed(v)))
    for step in range(_LOOK_UPS):
        w = unsigned(task.uw.targets[unsigned(start + step)])
        word = task.hubs.rows[row + (min(w, v) >> unsigned(6))]
        found += signed(word >> (w & unsigned(63))) & (w <= v) & (step < length)
    return found


@force_inlined
def _common_with_hubs(task: _Task, edge: int, stop: int, row: Words) -> tuple[int, int]:
    """AND `row` with that of each v from `edge` on, while v is a hub. Return the next edge and the count."""
    targets, hubs, common = task.uv.targets, task.hubs, splat(np.uint64(0))
    while edge < stop and targets[unsigned(edge)] < hubs.size:
        no_unroll()
        v = signed(targets[unsigned(edge)])
        theirs = row_start(v)
        for word in range(0, (v >> 6) + 1, LANES):
            no_unroll()
            common += popcounts(load_at(row, word) & load_at(hubs.rows, theirs + word))
        edge += 1
    return edge, int(sum_across(common))


@force_inlined
def _look_up_lists(task: _Task, first: int, last: int, row: Words) -> int:
    """Count the bits of `row` in the list of v, for the edges in ``range(first, last)``."""
    (starts, targets), of_edges, found = task.vw, task.uv.targets, 0
    for edge in range(first, last):
        no_unroll()
        prefetch(starts, of_edges[unsigned(min(edge + 2 * _LISTS_AHEAD, len(of_edges) - 1))])
        prefetch(targets, starts[of_edges[unsigned(min(edge + _LISTS_AHEAD, len(of_edges) - 1))]])
        v = unsigned(of_edges[unsigned(edge)])
        for place in range(starts[v], starts[v + _ONE]):
            no_unroll()
            w = unsigned(targets[place])
            found += signed(row[w >> unsigned(6)] >> (w & unsigned(63)) & _ONE)
    return found
