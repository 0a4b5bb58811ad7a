"""A set of vertices that gives the place of each member in ascending order, with no branch and no hashing.

It is a bitmap with a running count for each word (Jacobson's rank structure), and takes 1.5 bits for each
vertex of the graph. A table of places would take 32.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Words
from twinbench.impl.graphs.indices import Ids, signed, unsigned
from twinbench.impl.jit.bits import popcount
from twinbench.impl.jit.decorators import force_inlined, py_callable


class VertexSet(NamedTuple):
    words: Words
    before: Ids
    """The number of members before each word, and last of all the number of members."""

    @property
    def size(self) -> int:
        return int(self.before[-1])


def vertex_set(members: Ids, vertices: int) -> VertexSet:
    """Return the set of `members`, which may repeat, and are below `vertices`."""
    words, before = np.zeros(vertices // 64 + 1, np.uint64), np.zeros(vertices // 64 + 2, np.uint32)
    _mark(members, words)
    np.cumsum(np.bitwise_count(words), dtype=np.uint32, out=before[1:])
    return VertexSet(words, before)


def places_in(members: VertexSet, vertices: Ids) -> Ids:
    """Return `place_in` for each of `vertices`."""
    places = np.empty(len(vertices), np.uint32)
    _look_up(members, vertices, places)
    return places


@force_inlined
def place_in(members: VertexSet, vertex: int) -> int:
    """Return one more than the number of members below `vertex`, or 0 if it is no member."""
    at = unsigned(vertex) >> unsigned(6)
    up_to = members.words[at] << (~unsigned(vertex) & unsigned(63))
    place: int = (signed(members.before[at]) + popcount(up_to)) & (signed(up_to) >> 63)
    return place


@py_callable
def _mark(members: Ids, words: Words) -> None:
    for i in range(len(members)):
        words[members[i] >> 6] |= unsigned(1) << unsigned(members[i] & 63)


@py_callable
def _look_up(members: VertexSet, vertices: Ids, places: Ids) -> None:
    for i in range(len(vertices)):
        places[i] = place_in(members, signed(vertices[i]))
