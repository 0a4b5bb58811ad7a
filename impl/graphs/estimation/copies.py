"""Lists the copies of a pattern in blocks that fit the cache, since a list of them all may not fit in memory.

A copy grows by one vertex at a time, as in a worst-case optimal join, and each step is a stream of blocks.
Bounds on the number of each new vertex break the pattern's symmetry, so that every copy comes once. The
vertices of an `Adjacency` are numbered by falling degree, so those bounds also avoid the hubs' long lists.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from twinbench.core.graphs.patterns import CLIQUE, EDGE, SQUARE, TRIANGLE, WEDGE, Pattern
from twinbench.impl.graphs.adjacency import Adjacency, lower_bound
from twinbench.impl.graphs.indices import Ids
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.interrupts import checkpoint

_BLOCK_ROWS = 1 << 13
"""A block of this many copies repays a call from Python, and still fits the L2 cache."""

ROWS_AHEAD = 16
"""What a copy will touch is prefetched this many rows early. On a large graph it is scattered in memory."""

VERTEX_COLUMNS = 4
"""A copy is a row, with its vertices in this many columns and then the indices of its edges."""

_WIDTH = VERTEX_COLUMNS + len(CLIQUE.edges)


class Step(NamedTuple):
    """How a copy gets its next vertex. A vertex that it already has is named by its column."""

    origin: int
    """The new vertex is a neighbour of this one."""
    below_origin: bool = False
    """Whether the new vertex is below the origin, which is to say of higher degree."""
    above: int = -1
    """The new vertex is above this one, if any."""
    adjacent_to_first: int = 0
    """How many of the first vertices it must be adjacent to as well."""


_CLIQUE_STEPS = [Step(size, below_origin=True, adjacent_to_first=size) for size in range(3)]
_STEPS = {
    EDGE: _CLIQUE_STEPS[:1],
    TRIANGLE: _CLIQUE_STEPS[:2],
    CLIQUE: _CLIQUE_STEPS,
    WEDGE: [Step(0), Step(0, above=1)],
    SQUARE: [Step(0, above=0), Step(1, above=0), Step(2, above=1, adjacent_to_first=1)],
}


def copies(lists: Adjacency, pattern: Pattern) -> Iterator[Ids]:
    """Yield blocks of rows. Each block is overwritten by the next."""
    blocks, edges = _single_vertices(len(lists.originals)), VERTEX_COLUMNS
    for vertex, step in enumerate(_STEPS[pattern], 1):
        blocks = _extended(lists, blocks, step, vertex, edges)
        edges += step.adjacent_to_first + 1
    return blocks


def _single_vertices(vertices: int) -> Iterator[Ids]:
    rows = np.zeros((min(vertices, _BLOCK_ROWS), _WIDTH), np.uint32)
    for first in range(0, vertices, _BLOCK_ROWS):
        rows = rows[: vertices - first]
        rows[:, 0] = np.arange(first, first + len(rows))
        yield rows


def _extended(lists: Adjacency, blocks: Iterator[Ids], step: Step, vertex: int, edge: int) -> Iterator[Ids]:
    longest = int(lists.starts[:2][-1])
    out = np.empty((_BLOCK_ROWS + longest, _WIDTH), np.uint32)
    places = np.full((step.adjacent_to_first, len(lists.originals) + 1), 2**32 - 1, np.uint32)
    made = 0
    for rows in blocks:
        while len(rows):
            checkpoint()
            used, made = _extend(lists, rows, step, vertex, edge, places, out, made)
            rows = rows[used:]
            if made >= _BLOCK_ROWS:
                yield out[:made]
                made = 0
    if made:
        yield out[:made]


@kernel
def _extend(
    lists: Adjacency, rows: Ids, step: Step, vertex: int, edge: int, places: Ids, out: Ids, made: int
) -> tuple[int, int]:
    """Add to the `made` rows of `out` until it is full, filling the column `vertex` and those from `edge`.

    ``places[i, x]`` is where x stands in the list of a row's vertex i. A stale place lies in another list, so
    nothing needs clearing. The last column remembers whose list was entered last.
    """
    starts, middles, targets, edges, _ = lists
    for row in range(len(rows)):
        if made >= _BLOCK_ROWS:
            return row, made
        later = rows[min(row + 2 * ROWS_AHEAD, len(rows) - 1), step.origin]
        prefetch(starts, later)
        prefetch(middles, later)
        soon = starts[rows[min(row + ROWS_AHEAD, len(rows) - 1), step.origin]]
        prefetch(targets, soon)
        prefetch(edges, soon)
        for i in range(step.adjacent_to_first):
            no_unroll()
            u = rows[row, i]
            if places[i, -1] != u:
                places[i, -1] = u
                for place in range(starts[u], middles[u] if step.below_origin else starts[u + 1]):
                    no_unroll()
                    places[i, targets[place]] = place
        origin = rows[row, step.origin]
        start, stop = starts[origin], middles[origin] if step.below_origin else starts[origin + 1]
        if step.above >= 0:
            start = lower_bound(targets, start, stop, rows[row, step.above] + 1)
        first = rows[row, 0]
        lowest, span = np.uint64(starts[first]), np.uint64(starts[first + 1] - starts[first])
        for place in range(start, stop):
            no_unroll()
            x = targets[np.uint64(place)]
            if step.adjacent_to_first and places[0, x] - lowest >= span:
                continue
            if (
                step.adjacent_to_first > 1
                and not starts[rows[row, 1]] <= places[1, x] < starts[rows[row, 1] + 1]
            ):
                continue
            for column in range(_WIDTH):
                out[made, column] = rows[row, column]
            out[made, vertex] = x
            for i in range(step.adjacent_to_first):
                no_unroll()
                out[made, edge + i] = edges[places[i, x]]
            out[made, edge + step.adjacent_to_first] = edges[place]
            made += 1
    return len(rows), made
