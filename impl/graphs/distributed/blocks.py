"""Cuts the adjacency matrix into a grid of blocks, and builds each block as sorted lists on one rank.

Rows and columns are dealt out cyclically: the **colour** of a vertex is its number modulo the side of the
grid, and its **place** is the quotient. The hubs have the first numbers, so every block gets an even share
of them, and they come first in each list.

An edge becomes a key of its block, its row and its column. One sort groups a rank's keys by the rank that is
to have them, and a second one turns what arrives into lists. Repeats are dropped after each sort, so an edge
that is repeated a million times does not fill the memory of its owner.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar, cast

import numpy as np

from twinbench.core.arrays import Ints, Words
from twinbench.core.ranks import Ranks
from twinbench.impl.graphs.counting.edge_list import EdgeList
from twinbench.impl.graphs.counting.orientation import LINE
from twinbench.impl.graphs.counting.thresholds import MIN_EDGES_PER_BUILDING_THREAD
from twinbench.impl.graphs.distributed.numbering import Numbering, number_of
from twinbench.impl.graphs.indices import Ids, signed, unsigned
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.partition import WorkPartition

Result = TypeVar("Result")

_LOOP = np.uint64(2**64 - 1)
"""The key of a loop, which sorts after every block."""


class Block(NamedTuple):
    """The row at place u lists the places ``targets[starts[u] : starts[u + 1]]``, in ascending order."""

    starts: Ids
    targets: Ids
    """It is followed by padding, so that a vector can be loaded from any place in a list."""


class Grid(NamedTuple):
    """Block ``i * columns + j`` has the rows of colour i and the columns of colour j."""

    rows: int
    columns: int
    row_bits: int
    column_bits: int
    """The bits that a key has for the place of its row, and of its column."""


class Blocks:
    """A partitioned graph. Each edge is in the row of its higher end, or with `both_ways` in both rows."""

    def __init__(
        self,
        edges: EdgeList,
        numbering: Numbering,
        shape: tuple[int, int],
        ranks: Ranks,
        both_ways: bool = False,
    ) -> None:
        self.ranks, self.vertices = ranks, numbering.vertices
        self.height, self.width = (-(-numbering.vertices // side) for side in shape)
        """Of each block."""
        self.grid = grid = Grid(*shape, self.height.bit_length(), self.width.bit_length())
        count = grid.rows * grid.columns
        self._firsts = -(-np.arange(ranks.size + 1) * count // ranks.size)
        """Rank r holds the blocks from ``_firsts[r]`` to the next rank's."""
        self.held = range(*self._firsts[ranks.rank : ranks.rank + 2])

        keys = _sorted_once(_keys(edges, numbering, grid, both_ways))
        keys = ranks.exchange(keys, np.diff(self._cuts(keys, self._firsts)))[0]
        keys = _sorted_once(keys)
        cuts = self._cuts(keys, np.arange(self.held.start, self.held.stop + 1))
        self.entries = len(keys)
        """Of this rank's blocks together."""
        self._offsets = cuts + np.arange(len(cuts)) * (self.height + 1 + LINE)
        self._packed = np.zeros(self._offsets[-1], np.uint32)
        for i, block in enumerate(map(self.own, self.held)):
            _fill(keys[cuts[i] : cuts[i + 1]], grid, block)

    def own(self, block: int) -> Block:
        """Return one of the blocks that are `held`."""
        start, stop = self._offsets[block - self.held.start :][:2]
        return self._unpacked(self._packed[start:stop])

    def buffer(self) -> Ids:
        """Return room for `fetch` to put any block in. All ranks call it together."""
        return np.empty(self.ranks.max(np.diff(self._offsets).max(keepdims=True))[0], np.uint32)

    def fetch(self, wanted: Ints, buffer: Ids) -> Block | None:
        """Return block ``wanted[rank]``, or None if that is −1. All ranks call it with the same `wanted`."""
        rank, places = self.ranks.rank, wanted - self.held.start
        sends = (places >= 0) & (places < len(self.held))
        is_own, sends[rank] = sends[rank], False
        starts, stops = self._offsets[places * sends], self._offsets[(places + 1) * sends]
        received, _ = self.ranks.exchange(self._packed, stops - starts, starts, into=buffer)
        if wanted[rank] < 0:
            return None
        return self.own(wanted[rank]) if is_own else self._unpacked(received)

    def around_the_ring(self, visit: Callable[[int, int, Block], Result]) -> list[Result]:
        """Call ``visit(colours, colour, block)`` for every block in turn, where each rank holds one."""
        size, buffer, results = self.ranks.size, self.buffer(), []
        for turn in range(size):
            wanted = (np.arange(size) + turn) % size
            results.append(visit(size, int(wanted[self.ranks.rank]), cast(Block, self.fetch(wanted, buffer))))
        return results

    def _cuts(self, keys: Words, blocks: Ints) -> Ints:
        """Return where each of `blocks` begins in the sorted `keys`."""
        shift = np.uint64(self.grid.row_bits + self.grid.column_bits)
        return keys.searchsorted(blocks.astype(np.uint64) << shift)

    def _unpacked(self, packed: Ids) -> Block:
        return Block(packed[: self.height + 1], packed[self.height + 1 : -LINE])


def _keys(edges: EdgeList, numbering: Numbering, grid: Grid, both_ways: bool) -> Words:
    size = len(edges.ends) // 2
    keys = np.empty((1 + both_ways, size), np.uint64)

    def pack(start: int, stop: int) -> None:
        for is_reversed, row in enumerate(keys):
            _pack(
                edges.ends[2 * start : 2 * stop], edges.lowest, numbering, grid, is_reversed, row[start:stop]
            )

    WorkPartition(size, MIN_EDGES_PER_BUILDING_THREAD).split(pack, size)
    return keys.ravel()


def _sorted_once(keys: Words) -> Words:
    """Sort `keys` in place, and return the front of the array, which then has each of them once."""
    keys.sort()
    return keys[: _drop_repeats(keys)]


@py_callable
def _pack(ends: Ints, lowest: int, numbering: Numbering, grid: Grid, is_reversed: int, keys: Words) -> None:
    """The second loop vectorises, since it divides by multiplying. That is exact for 32-bit numbers."""
    for i in range(len(keys)):
        no_unroll()
        a = number_of(numbering, ends[unsigned(2 * i)] - lowest)
        b = number_of(numbering, ends[unsigned(2 * i + 1)] - lowest)
        keys[i] = min(a << 32 | b, b << 32 | a) if is_reversed else max(a << 32 | b, b << 32 | a)
    rows, columns, row_bits, column_bits = grid
    per_row, per_column = 1 / rows, 1 / columns
    for i in range(len(keys)):
        u, v = signed(np.int32(keys[i] >> unsigned(32))), signed(np.int32(keys[i]))
        row, column = signed(np.int32((u + 0.5) * per_row)), signed(np.int32((v + 0.5) * per_column))
        block = (u - row * rows) * columns + v - column * columns
        keys[i] = _LOOP if u == v else unsigned((block << row_bits | row) << column_bits | column)


@py_callable
def _drop_repeats(keys: Words) -> int:
    kept, last = 0, _LOOP
    for i in range(len(keys)):
        no_unroll()
        key = keys[unsigned(kept)] = keys[i]
        kept += key != last
        last = key
    return kept


@py_callable
def _fill(keys: Words, grid: Grid, block: Block) -> None:
    """`block` starts as zeros. Each row is told where it stops, and an empty one then takes the last stop."""
    starts, targets = block
    for i in range(len(keys)):
        no_unroll()
        key = signed(keys[i])
        starts[unsigned((key >> grid.column_bits & (1 << grid.row_bits) - 1) + 1)] = i + 1
        targets[i] = key & (1 << grid.column_bits) - 1
    stop = starts[0]
    for u in range(len(starts)):
        no_unroll()
        stop = starts[u] = max(stop, starts[u])
