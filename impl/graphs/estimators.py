"""Estimates and variances over a stream of copies.

With one p for all vertices, copies come in a few kinds that differ in what was seen of them. A formula is
then worked out once for each kind, and a copy costs only the look-up of its kind.
"""

from collections.abc import Callable, Hashable, Iterator
from functools import partial, reduce
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import TRIANGLE, Pattern
from twinbench.core.graphs.variance import Sums, Terms
from twinbench.core.graphs.weights import Evidence, Rule, weights
from twinbench.impl.graphs.adjacency import Adjacency, adjacency
from twinbench.impl.graphs.copies import ROWS_AHEAD, VERTICES, copies
from twinbench.impl.graphs.indices import Ids
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.hints import no_unroll, prefetch

Codes = NDArray[np.uint8]

_VERTEX_BITS, _EDGE_BITS = 3, 2


class _Kinds:
    """The kinds of copy that have been met, and a formula's value for each."""

    def __init__(self, pattern: Pattern) -> None:
        self.numbers = np.zeros(
            1 << (_VERTEX_BITS * pattern.size + _EDGE_BITS * len(pattern.edges)), np.int32
        )
        """By code: one more than the kind, or 0."""
        self.values = np.empty(0)

    def add(self, values: Floats) -> None:
        self.values = np.concatenate([self.values, values]) if len(self.values) else values


_met: WeakKeyDictionary[Terms, dict[Hashable, _Kinds]] = WeakKeyDictionary()
"""Kept as long as the terms are, since a plan sums the same ones a hundred times."""


def total(graph: Graph, pattern: Pattern, rule: Rule, evidence: Evidence) -> float:
    blocks = _valued(adjacency(graph), pattern, partial(weights, rule, pattern), evidence, _Kinds(pattern))
    return float(sum(values[kinds].sum() for _, kinds, values in blocks))


def sums(graph: Graph, pattern: Pattern, terms: Terms, evidence: Evidence) -> Sums:
    lists, whole = adjacency(graph), 0.0
    at_vertices, at_edges = np.zeros((graph.vertices, 2)), np.zeros((len(graph.edges), 2))

    def formula(some: Evidence) -> Floats:
        return terms(some)[:, [*(1 << np.arange(pattern.size)), *pattern.edge_subsets, -1]].T

    met = _met.setdefault(terms, {})
    key = pattern.name, evidence.p[:, :1].tobytes(), evidence.hidden is None
    if key not in met:
        met[key] = _Kinds(pattern)
    for rows, kinds, values in _valued(lists, pattern, formula, evidence, met[key]):
        whole += _scatter(rows, kinds, values, pattern.size, at_vertices, at_edges)
    by_name = np.empty((2, graph.vertices))
    by_name[:, lists.names] = at_vertices.T
    return Sums(by_name, at_edges.T, whole if pattern == TRIANGLE else 0.0)


def _valued(
    lists: Adjacency, pattern: Pattern, formula: Callable[[Evidence], Floats], evidence: Evidence, met: _Kinds
) -> Iterator[tuple[Ids, Ints, Floats]]:
    """Blocks of copies, the kind of each, and the `formula` for each kind."""

    def evaluate(rows: Ids) -> Floats:
        vertices, edges = lists.names[rows.T[: pattern.size]], rows.T[VERTICES:][: len(pattern.edges)]
        return np.ascontiguousarray(formula(evidence.at(vertices, edges.astype(np.int64))))

    if evidence.p.shape[1] > 1:
        yield from ((rows, np.arange(len(rows)), evaluate(rows)) for rows in copies(lists, pattern))
        return
    flags = [evidence.settled, *([] if evidence.hidden is None else evidence.hidden)]
    codes = _codes(flags).take(lists.names), _codes(list(evidence.seen))
    for rows in copies(lists, pattern):
        kinds, firsts = np.empty((2, len(rows)), np.int64)
        fresh = _classify(
            rows, pattern.size, len(pattern.edges), *codes, met.numbers, len(met.values), kinds, firsts
        )
        if fresh:
            met.add(evaluate(rows[firsts[:fresh]]))
        yield rows, kinds, met.values


def _codes(flags: list[np.ndarray]) -> Codes:
    """A bit for each of `flags`."""
    return reduce(lambda codes, flag: codes + codes + flag, [flag.view(np.uint8) for flag in flags])


@kernel
def _classify(
    rows: Ids,
    size: int,
    edges: int,
    vertex_codes: Codes,
    edge_codes: Codes,
    numbers: np.ndarray,
    known: int,
    kinds: Ints,
    firsts: Ints,
) -> int:
    """Number the new kinds after those `known`, and list the `firsts` of them. Returns how many those are."""
    fresh = 0
    for row in range(len(rows)):
        code, soon = 0, min(row + ROWS_AHEAD, len(rows) - 1)
        for i in range(size):
            no_unroll()
            code = code << _VERTEX_BITS | vertex_codes[rows[row, i]]
        for i in range(edges):
            no_unroll()
            prefetch(edge_codes, rows[soon, VERTICES + i])
            code = code << _EDGE_BITS | edge_codes[rows[row, VERTICES + i]]
        if not numbers[code]:
            firsts[fresh], fresh = row, fresh + 1
            numbers[code] = known + fresh
        kinds[row] = numbers[code] - 1
    return fresh


@kernel
def _scatter(
    rows: Ids, kinds: Ints, values: Floats, size: int, at_vertices: Floats, at_edges: Floats
) -> float:
    """Add each copy's terms to its vertices and edges, and return the sum of the products of its last two."""
    whole, last = 0.0, values.shape[1] - 1
    for row in range(len(rows)):
        kind, soon = np.uint64(kinds[row]), min(row + ROWS_AHEAD, len(rows) - 1)
        for i in range(size):
            no_unroll()
            prefetch(at_vertices, 2 * rows[soon, i])
            at_vertices[rows[row, i], 0] += values[kind, i, 0]
            at_vertices[rows[row, i], 1] += values[kind, i, 1]
        for i in range(last - size):
            no_unroll()
            prefetch(at_edges, 2 * rows[soon, VERTICES + i])
            at_edges[rows[row, VERTICES + i], 0] += values[kind, size + i, 0]
            at_edges[rows[row, VERTICES + i], 1] += values[kind, size + i, 1]
        whole += values[kind, last, 0] * values[kind, last, 1]
    return whole
