"""Lists the copies of a pattern by walking along edges, a block at a time, and counts them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.graphs.labels import Graph, numbered
from twinbench.core.graphs.patterns import EDGE, SQUARE, TRIANGLE, VERTEX, WEDGE, Pattern
from twinbench.core.ranks import Ranks

BLOCK = 1 << 16
"""About this many walks are held at once, so that memory follows the edges and not the copies."""

DENSE = 32
"""A matrix with at most this many cells for each edge takes about as much memory as the walks."""


class Arcs(NamedTuple):
    """Vertex u leads to ``targets[starts[u] : starts[u + 1]]``."""

    starts: Ints
    targets: Ints

    @classmethod
    def of(cls, pairs: Ints, vertices: int) -> "Arcs":
        pairs = pairs[np.argsort(pairs[:, 0], kind="stable")]
        return cls(np.searchsorted(pairs[:, 0], np.arange(vertices + 1)), pairs[:, 1])

    def of_vertex(self, u: int) -> Ints:
        return self.targets[self.starts[u] : self.starts[u + 1]].copy()

    def leaving(self, sources: Ints) -> tuple[Ints, Ints]:
        """For each arc out of one of `sources`: that one's position in `sources`, and the target."""
        lengths = self.starts[sources + 1] - self.starts[sources]
        which = np.repeat(np.arange(len(sources)), lengths)
        within = np.arange(len(which)) - (np.cumsum(lengths) - lengths)[which]
        return which, self.targets[self.starts[sources][which] + within]


def both_ways(graph: Graph) -> Ints:
    return np.concatenate([graph.edges, graph.edges[:, ::-1]])


class Walker:
    """A vertex is above another if it has more neighbours, so a walk that climbs has few choices."""

    def __init__(self, graph: Graph) -> None:
        self.vertices = graph.vertices
        self.keys = self._keys(graph.edges[:, 0], graph.edges[:, 1])
        self.height = np.argsort(np.argsort(graph.degrees, kind="stable"))
        self.pairs = both_ways(graph)
        self.climbs = self.pairs[self.height[self.pairs[:, 0]] < self.height[self.pairs[:, 1]]]

    def edge_ids(self, u: Ints, v: Ints) -> Ints:
        """Where the edges (u, v) stand in the graph's list, or would."""
        return np.searchsorted(self.keys, self._keys(u, v))

    def joined(self, u: Ints, v: Ints) -> Bools:
        found = self.keys.take(self.edge_ids(u, v), mode="clip")
        equal: Bools = found == self._keys(u, v)
        return equal

    def _keys(self, u: Ints, v: Ints) -> Ints:
        keys: Ints = np.minimum(u, v) * self.vertices + np.maximum(u, v)
        return keys

    def copies(self, pattern: Pattern) -> Iterator[Ints]:
        """Blocks ``[vertices, copies]``, in which each copy comes once."""
        if pattern == WEDGE:
            wedges = _step([self.pairs.T], 0, Arcs.of(self.pairs, self.vertices))
            return (walks[:, walks[1] < walks[2]] for walks in wedges)
        return self._squares() if pattern == SQUARE else self._cliques(pattern.size)

    def _cliques(self, size: int) -> Iterator[Ints]:
        if size == 2:
            yield self.climbs.T
            return
        for walks in _step(self._cliques(size - 1), -1, Arcs.of(self.climbs, self.vertices)):
            yield walks[:, self.joined(walks[:-2], walks[-1]).all(axis=0)]

    def _squares(self) -> Iterator[Ints]:
        """Each from its highest vertex, first to the higher of that one's two neighbours."""
        arcs, height = Arcs.of(self.pairs, self.vertices), self.height
        paths = (
            walks[:, height[walks[2]] < height[walks[0]]] for walks in _step([self.climbs.T[::-1]], -1, arcs)
        )
        for walks in _step(paths, -1, arcs):
            yield walks[:, (height[walks[3]] < height[walks[1]]) & self.joined(walks[0], walks[3])]


class Copies(NamedTuple):
    """Some copies of a pattern, with a column for each."""

    pattern: Pattern
    vertices: Ints
    edges: Ints
    """Indices into the graph's edges, in the order of the pattern's."""


def all_copies(graph: Graph, pattern: Pattern) -> Iterator[Copies]:
    walker = Walker(graph)
    for vertices in walker.copies(pattern):
        yield Copies(pattern, vertices, walker.edge_ids(*vertices[pattern.ends]))


def _step(blocks: Iterable[Ints], origin: int, arcs: Arcs) -> Iterator[Ints]:
    """Every way to add to a walk a target of its vertex number `origin`."""
    for walks in blocks:
        ways = np.cumsum(arcs.starts[walks[origin] + 1] - arcs.starts[walks[origin]])
        for part in np.split(walks, np.flatnonzero(np.diff(ways // BLOCK)) + 1, axis=1):
            which, targets = arcs.leaving(part[origin])
            yield np.vstack([part[:, which], targets])


def counts(edges: Ints, patterns: list[Pattern], ranks: Ranks) -> list[int]:
    _, graph = numbered(edges)
    return [_count(graph, pattern) for pattern in patterns]


def _count(graph: Graph, pattern: Pattern) -> int:
    if pattern == VERTEX:
        return graph.vertices
    if pattern == EDGE:
        return len(graph.edges)
    if pattern == WEDGE:
        return _pairs(graph.degrees)
    if pattern == SQUARE:
        return _count_squares(graph)
    if pattern == TRIANGLE and graph.vertices**2 <= DENSE * len(graph.edges):
        joined = np.zeros((graph.vertices, graph.vertices), np.float32)  # Exact for counts below 2^24.
        joined[graph.edges[:, 0], graph.edges[:, 1]] = 1
        return int((joined @ joined * joined).sum(dtype=np.float64))
    return sum(block.shape[1] for block in Walker(graph).copies(pattern))


def _count_squares(graph: Graph) -> int:
    """A square is two paths of length 2 from its highest vertex to the opposite one."""
    walker = Walker(graph)
    arcs, descents = Arcs.of(walker.pairs, graph.vertices), Arcs.of(walker.climbs[:, ::-1], graph.vertices)
    squares = 0
    for top in np.flatnonzero(np.diff(descents.starts) > 1).tolist():
        _, opposite = arcs.leaving(descents.of_vertex(top))
        squares += _pairs(np.unique_counts(opposite[walker.height[opposite] < walker.height[top]]).counts)
    return squares


def _pairs(sizes: Ints) -> int:
    return int((sizes * (sizes - 1) // 2).sum())
