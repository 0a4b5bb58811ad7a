"""Estimates and variances over a stream of copies.

With one p for all vertices, copies come in a few kinds that differ in what was seen of them. A formula is
then worked out once for each kind, and a copy costs only the look-up of its kind.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import TRIANGLE, Pattern
from twinbench.core.graphs.variance import Sums, Terms
from twinbench.core.graphs.weights import Evidence, Rule, weights
from twinbench.impl.graphs.adjacency import Adjacency, adjacency
from twinbench.impl.graphs.copies import VERTICES, copies
from twinbench.impl.graphs.lanes import Ids
from twinbench.impl.kernels import kernel
from twinbench.impl.kinds import rolled

Codes = NDArray[np.uint8]

_VERTEX_BITS, _EDGE_BITS = 3, 2


def total(graph: Graph, pattern: Pattern, rule: Rule, evidence: Evidence) -> float:
    blocks = _valued(adjacency(graph), pattern, lambda some: weights(rule, pattern, some), evidence)
    return float(sum(values[kinds].sum() for _, kinds, values in blocks))


def sums(graph: Graph, pattern: Pattern, terms: Terms, evidence: Evidence) -> Sums:
    lists = adjacency(graph)
    subsets = [*(1 << np.arange(pattern.size)), *pattern.edge_subsets, -1]
    at_vertices, at_edges, whole = np.zeros((graph.vertices, 2)), np.zeros((len(graph.edges), 2)), 0.0
    for rows, kinds, values in _valued(lists, pattern, lambda some: terms(some)[:, subsets].T, evidence):
        whole += _scatter(rows, kinds, values, pattern.size, at_vertices, at_edges)
    by_name = np.empty_like(at_vertices)
    by_name[lists.names] = at_vertices
    return Sums(by_name.T.copy(), at_edges.T.copy(), whole if pattern == TRIANGLE else 0.0)


def _valued(
    lists: Adjacency, pattern: Pattern, formula: Callable[[Evidence], Floats], evidence: Evidence
) -> Iterator[tuple[Ids, Ints, Floats]]:
    """Blocks of copies, the kind of each, and the `formula` for each kind."""

    def evaluate(rows: Ids) -> Floats:
        vertices, edges = lists.names[rows.T[: pattern.size]], rows.T[VERTICES:][: len(pattern.edges)]
        return np.ascontiguousarray(formula(evidence.at(vertices, edges.astype(np.int64))))

    if evidence.p.shape[1] > 1:
        yield from ((rows, np.arange(len(rows)), evaluate(rows)) for rows in copies(lists, pattern))
        return
    flags = [evidence.settled, *([] if evidence.hidden is None else evidence.hidden)]
    vertex_codes, edge_codes = _codes(flags)[lists.names], _codes(list(evidence.seen))
    numbers = np.zeros(1 << (_VERTEX_BITS * pattern.size + _EDGE_BITS * len(pattern.edges)), np.int32)
    values = None
    for rows in copies(lists, pattern):
        kinds, known = np.empty(len(rows), np.int64), 0 if values is None else len(values)
        if (
            _classify(rows, pattern.size, len(pattern.edges), vertex_codes, edge_codes, numbers, known, kinds)
            > known
        ):
            fresh = evaluate(
                rows[np.diff(np.maximum.accumulate(np.maximum(kinds, known - 1)), prepend=known - 1) > 0]
            )
            values = fresh if values is None else np.concatenate([values, fresh])
        assert values is not None
        yield rows, kinds, values


def _codes(flags: list[np.ndarray]) -> Codes:
    codes: Codes = np.bitwise_or.reduce([flag.view(np.uint8) << bit for bit, flag in enumerate(flags)])
    return codes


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
) -> int:
    """Number the kinds in the order that they first occur, and return how many are now `known`."""
    for row in range(len(rows)):
        code = 0
        for i in range(size):
            rolled()
            code = code << _VERTEX_BITS | vertex_codes[rows[row, i]]
        for i in range(edges):
            rolled()
            code = code << _EDGE_BITS | edge_codes[rows[row, VERTICES + i]]
        if not numbers[code]:
            known += 1
            numbers[code] = known
        kinds[row] = numbers[code] - 1
    return known


@kernel
def _scatter(
    rows: Ids, kinds: Ints, values: Floats, size: int, at_vertices: Floats, at_edges: Floats
) -> float:
    """Add each copy's terms to its vertices and edges, and return the sum of the products of its last two."""
    whole, last = 0.0, values.shape[1] - 1
    for row in range(len(rows)):
        kind = np.uint64(kinds[row])
        for i in range(size):
            rolled()
            at_vertices[rows[row, i], 0] += values[kind, i, 0]
            at_vertices[rows[row, i], 1] += values[kind, i, 1]
        for i in range(last - size):
            rolled()
            at_edges[rows[row, VERTICES + i], 0] += values[kind, size + i, 0]
            at_edges[rows[row, VERTICES + i], 1] += values[kind, size + i, 1]
        whole += values[kind, last, 0] * values[kind, last, 1]
    return whole
