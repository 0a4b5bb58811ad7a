"""Counts triangles in a square grid of blocks, as a masked product of sparse matrices (Cannon's algorithm).

A triangle u > v > w with the colours i, j and k has its edges in the blocks (i, j), (i, k) and (j, k). So
each triple of colours is a **task** that needs three blocks. With c colours for about c² ranks, a rank does
about c tasks, one at a time, and so holds only a few blocks at once. It receives about 2c in all.

A task is the edge-iterator algorithm, with the three ways of `counting` to intersect the lists of u and v. If
v is a hub, rows of bits are ANDed. Otherwise a short list of u is compared with that of v in vectors, and a
long one is a bitmap in which the entries of v are looked up.
"""

import math
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Words
from twinbench.core.ranks import note_work
from twinbench.impl.graphs.counting.bit_matrix import row_start, set_bit
from twinbench.impl.graphs.counting.hub_matrix import HubMatrix
from twinbench.impl.graphs.counting.thresholds import MIN_EDGES_PER_COUNTING_THREAD, Thresholds
from twinbench.impl.graphs.distributed.blocks import Block, Blocks
from twinbench.impl.graphs.indices import Ids, signed, unsigned
from twinbench.impl.jit.bits import popcount
from twinbench.impl.jit.decorators import force_inlined, py_callable
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.intersections import PROBES, SET_LANES, is_among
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
    to_bits,
    where,
    zeroed_words,
)

_ROWS_PER_SCAN = 1 << 10
"""This many rows are scanned at a time, with no branch, for those that have both of their lists."""

_LISTS_AHEAD = 16
"""The list of v is prefetched this many edges early, and its start twice as early."""

_MAX_HUB_PAIRS_PER_EDGE = 4
"""Times the threshold of `counting`. A block's hub matrix fits in the cache, so a sparser one still pays."""

_MAX_HUB_BITS_PER_EDGE = 32
"""The hub matrix takes no more memory than the entries of its block."""

_NO_VERTEX = 2**32 - 1


class _Task(NamedTuple):
    uv: Block
    uw: Block
    vw: Block
    hubs: HubMatrix
    """The first rows of `vw`, as bits."""


class _Workspace(NamedTuple):
    row: Words
    """The list of u in `uw`, as bits."""
    probes: Ids
    """The same list if it is short, padded to whole vectors."""
    sources: Ids
    """The rows u that one scan found."""


def colours_for(ranks: int) -> int:
    """Return the side of the smallest grid that has a block for each rank."""
    return math.isqrt(ranks - 1) + 1


def count_triangles(blocks: Blocks, limits: Thresholds) -> int:
    """Each rank takes a run of tasks. They mostly share the block (i, j), which is mostly its own."""
    ranks, colours = blocks.ranks, blocks.grid.rows
    cuts = -(-np.arange(ranks.size + 1) * colours**3 // ranks.size)
    found, uv, previous = 0, None, np.full(ranks.size, -1)
    for step in range(np.diff(cuts).max()):
        i, j, turn = np.unravel_index(np.minimum(cuts[:-1] + step, colours**3 - 1), [colours] * 3)
        k = (i + j + turn) % colours  # So that no two ranks want the same block at once.
        ij, ik, jk = np.where(
            cuts[:-1] + step < cuts[1:], [i * colours + j, i * colours + k, j * colours + k], -1
        )
        if (changes := (ij != previous) & (ij >= 0)).any():
            uv = blocks.fetch(np.where(changes, ij, -1)) or uv
        found += _count_in(uv, blocks.fetch(ik), blocks.fetch(jk), limits)
        previous = ij
    return ranks.total(found)


def _count_in(uv: Block | None, uw: Block | None, vw: Block | None, limits: Thresholds) -> int:
    if not (uv and uw and vw and len(uv.targets) and len(uw.targets) and len(vw.targets)):
        return 0
    note_work(len(uv.targets) + len(uw.targets) + len(vw.targets))
    task = _Task(uv, uw, vw, _hub_matrix(vw, limits))

    def count(first: int, last: int) -> int:
        workspace = _Workspace(
            zeroed_words(len(uv.starts) // 64 + LANES),
            np.empty(limits.max_short_list + 16, np.uint32),
            np.empty(_ROWS_PER_SCAN, np.uint32),
        )
        return _count(task, limits.max_short_list, first, last, workspace)

    partition = WorkPartition(len(uv.targets), MIN_EDGES_PER_COUNTING_THREAD)
    return partition.total(count, partition.cuts(uv.starts[:-1]))


def _hub_matrix(block: Block, limits: Thresholds) -> HubMatrix:
    """Take the most rows, from the first and in whole vectors, that are dense enough."""
    most = min(len(block.starts) - 1, math.isqrt(2 * _MAX_HUB_BITS_PER_EDGE * len(block.targets)))
    sizes = np.arange(0, most + 1, BITS)
    room = block.starts[sizes].astype(np.int64) * _MAX_HUB_PAIRS_PER_EDGE * limits.max_hub_pairs_per_edge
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
def _count(task: _Task, max_short_list: int, first: int, last: int, workspace: _Workspace) -> int:
    uv, uw, _, hubs = task
    row, probes, sources = workspace
    found, common, one = 0, splat(np.uint64(0)), unsigned(1)
    for scan in range(first, last, _ROWS_PER_SCAN):
        checkpoint()
        rows = 0
        for u in range(unsigned(scan), unsigned(min(scan + _ROWS_PER_SCAN, last))):
            no_unroll()
            sources[unsigned(rows)] = u
            rows += (uv.starts[u] < uv.starts[u + one]) & (uw.starts[u] < uw.starts[u + one])
        for i in range(rows):
            u = unsigned(sources[i])
            edge, stop = signed(uv.starts[u]), signed(uv.starts[u + one])
            start, length = signed(uw.starts[u]), signed(uw.starts[u + one]) - signed(uw.starts[u])
            is_short = length <= max_short_list
            if is_short:
                for done in range(0, length, 16):
                    no_unroll()
                    inside = lane_numbers(np.int32) < length - done
                    store_at(probes, done, where(inside, load_at(uw.targets, start + done), _NO_VERTEX))
                if length <= _MAX_LOOK_UPS:
                    while edge < stop and uv.targets[unsigned(edge)] < hubs.size:
                        no_unroll()
                        found += _look_up_in_hub_row(hubs.rows, unsigned(uv.targets[unsigned(edge)]), probes)
                        edge += 1
                if edge == stop or uv.targets[unsigned(edge)] >= hubs.size:
                    found += _compare_lists(task, edge, stop, probes, length)
                    continue
            for place in range(unsigned(start), unsigned(start + length)):
                no_unroll()
                set_bit(row, 0, signed(uw.targets[place]), True)
            while edge < stop and uv.targets[unsigned(edge)] < hubs.size:
                no_unroll()
                v = signed(uv.targets[unsigned(edge)])
                theirs = row_start(v)
                for word in range(0, (v >> 6) + 1, LANES):
                    no_unroll()
                    common += popcounts(load_at(row, word) & load_at(hubs.rows, theirs + word))
                edge += 1
            if is_short:
                found += _compare_lists(task, edge, stop, probes, length)
            else:
                found += _look_up_lists(task, edge, stop, row)
            for place in range(unsigned(start), unsigned(start + length)):
                no_unroll()
                row[uw.targets[place] >> 6] = 0
    return found + int(sum_across(common))


_MAX_LOOK_UPS = 4


@force_inlined
def _look_up_in_hub_row(rows: Words, v: np.uint64, probes: Ids) -> int:
    found, row = 0, unsigned(row_start(signed(v)))
    for step in range(_MAX_LOOK_UPS):
        w = min(unsigned(probes[step]), v)
        found += signed(rows[row + (w >> unsigned(6))] >> (w & unsigned(63))) & (probes[step] <= v)
    return found


@force_inlined
def _list_of_target(task: _Task, edge: int) -> tuple[int, int]:
    """Return where the list of an edge's v starts and stops, and prefetch for the edges to come."""
    targets, starts, last = task.uv.targets, task.vw.starts, len(task.uv.targets) - 1
    prefetch(starts, targets[unsigned(min(edge + 2 * _LISTS_AHEAD, last))])
    prefetch(task.vw.targets, starts[targets[unsigned(min(edge + _LISTS_AHEAD, last))]])
    v = unsigned(targets[unsigned(edge)])
    return signed(starts[v]), signed(starts[v + unsigned(1)])


@force_inlined
def _compare_lists(task: _Task, first: int, last: int, probes: Ids, length: int) -> int:
    """Count the `probes` in the list of v, for the edges in ``range(first, last)``."""
    found = 0
    for edge in range(first, last):
        no_unroll()
        start, stop = _list_of_target(task, edge)
        while True:
            no_unroll()
            entries = load_at(task.vw.targets, start, SET_LANES)
            hits = to_bits(is_among(entries, probes, 0))
            for probe in range(PROBES, length, PROBES):
                no_unroll()
                hits |= to_bits(is_among(entries, probes, probe))
            found += popcount(signed(hits) & (1 << min(stop - start, SET_LANES)) - 1)
            start += SET_LANES
            if start >= stop:
                break
    return found


@force_inlined
def _look_up_lists(task: _Task, first: int, last: int, row: Words) -> int:
    """Do the same for the bits of `row`."""
    found = 0
    for edge in range(first, last):
        no_unroll()
        start, stop = _list_of_target(task, edge)
        for place in range(unsigned(start), unsigned(stop)):
            no_unroll()
            w = unsigned(task.vw.targets[place])
            found += signed(row[w >> unsigned(6)] >> (w & unsigned(63)) & unsigned(1))
    return found
