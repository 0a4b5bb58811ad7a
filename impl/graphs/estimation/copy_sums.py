"""Adds up a formula over every copy of a pattern: the weights of an estimate, or the terms of a variance.

The formulas are slow NumPy, so they are memoised. With one p for all vertices, a copy's value depends only on
a few flags: which of its edges were seen, and which of its vertices are known or hidden. Those flags are its
**kind**. A formula is worked out once for each kind, and a copy costs only a look-up in a table. With a p for
each vertex no two copies need be alike, and the formula is worked out for every one.
"""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import TRIANGLE, Pattern
from twinbench.impl.graphs.estimation.copies import ROWS_AHEAD, VERTEX_COLUMNS
from twinbench.impl.graphs.estimation.listing import Listing, Part
from twinbench.impl.graphs.estimation.weights import Evidence, Rule, edge_subsets, weights
from twinbench.impl.graphs.indices import Ids
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.hints import no_unroll, prefetch

Terms = Callable[[Evidence], Floats]
"""A formula that gives two terms for each subset of each copy's vertices, as ``[2, subsets, copies]``."""

Codes = NDArray[np.uint8]

_VERTEX_BITS, _EDGE_BITS = 3, 2
"""A vertex has flags for being known and for hiding in each half. An edge has one for each half."""


class Sums(NamedTuple):
    """The two terms summed at each vertex and at each edge, and the sum of their products over triangles."""

    graph: Graph
    vertices: Floats
    edges: Floats
    triangles: float

    @property
    def variance(self) -> float:
        at_vertices, at_edges = ((first * second).sum() for first, second in (self.vertices, self.edges))
        return max(0.0, float(at_vertices) + self.graph.total(at_edges) + self.triangles)


def sum_weights(listing: Listing, rule: Rule, evidence: Evidence) -> float:
    formula, total = partial(weights, rule, listing.pattern), 0.0
    for part in listing.parts(evidence.seen):
        blocks = _evaluated_blocks(part, listing.pattern, formula, evidence)
        total += sum(values[kinds].sum() for _, kinds, values in blocks)
    return listing.graph.total(total)


def sum_terms(listing: Listing, terms: Terms, evidence: Evidence) -> Sums:
    """Add up the `terms` of all edges or triangles, at the vertices and edges where they overlap."""
    graph, pattern = listing.graph, listing.pattern

    def formula(some: Evidence) -> Floats:
        return terms(some)[:, [*(1 << np.arange(pattern.size)), *edge_subsets(pattern), -1]].T

    def sums_of(part: Part) -> tuple[Floats, Floats, float]:
        at_vertices, at_edges, whole = np.zeros((graph.vertices, 2)), np.zeros((part.seen.shape[1], 2)), 0.0
        for rows, kinds, values in _evaluated_blocks(part, pattern, formula, evidence):
            whole += _scatter(rows, kinds, values, pattern.size, at_vertices, at_edges)
        in_original_order = np.empty((2, graph.vertices))
        in_original_order[:, part.lists.originals] = at_vertices.T
        return in_original_order, part.at_own_edges(at_edges).T, whole

    each_part = map(sums_of, listing.parts(evidence.seen))
    vertices, edges, whole = next(each_part)
    for sums in each_part:
        vertices += sums[0]
        edges += sums[1]
        whole += sums[2]
    return Sums(graph, graph.ranks.sum(vertices), edges, graph.total(whole) if pattern == TRIANGLE else 0.0)


def _evaluated_blocks(
    part: Part, pattern: Pattern, formula: Callable[[Evidence], Floats], evidence: Evidence
) -> Iterator[tuple[Ids, Ints, Floats]]:
    """Yield blocks of copies, with the kind of each copy and the value of `formula` for each kind."""
    lists, evidence = part.lists, evidence._replace(seen=part.seen)

    def evaluate(rows: Ids) -> Floats:
        vertices, edges = (
            lists.originals[rows.T[: pattern.size]],
            rows.T[VERTEX_COLUMNS:][: len(pattern.edges)],
        )
        return np.ascontiguousarray(formula(evidence.at(vertices, edges.astype(np.int64))))

    if evidence.p.shape[1] > 1:
        yield from ((rows, np.arange(len(rows)), evaluate(rows)) for rows in part.copies)
        return
    flags = [evidence.known, *([] if evidence.hidden is None else evidence.hidden)]
    codes = _codes(flags).take(lists.originals), _codes(list(evidence.seen))
    # For each combination of flags, one more than its index in `values`, or 0 if it is not yet met.
    numbers = np.zeros(1 << (_VERTEX_BITS * pattern.size + _EDGE_BITS * len(pattern.edges)), np.int32)
    values = np.empty(0)
    for rows in part.copies:
        kinds, firsts = np.empty((2, len(rows)), np.int64)
        if new := _classify(
            rows, pattern.size, len(pattern.edges), *codes, numbers, len(values), kinds, firsts
        ):
            added = evaluate(rows[firsts[:new]])
            values = np.concatenate([values, added]) if len(values) else added
        yield rows, kinds, values


def _codes(flags: list[np.ndarray]) -> Codes:
    """Pack the `flags` into one bit each."""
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
    """Fill in each row's kind. Return how many kinds are new, and list in `firsts` a row of each."""
    new = 0
    for row in range(len(rows)):
        code, soon = 0, min(row + ROWS_AHEAD, len(rows) - 1)
        for i in range(size):
            no_unroll()
            code = code << _VERTEX_BITS | vertex_codes[rows[row, i]]
        for i in range(edges):
            no_unroll()
            prefetch(edge_codes, rows[soon, VERTEX_COLUMNS + i])
            code = code << _EDGE_BITS | edge_codes[rows[row, VERTEX_COLUMNS + i]]
        if not numbers[code]:
            firsts[new], new = row, new + 1
            numbers[code] = known + new
        kinds[row] = numbers[code] - 1
    return new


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
            prefetch(at_edges, 2 * rows[soon, VERTEX_COLUMNS + i])
            at_edges[rows[row, VERTEX_COLUMNS + i], 0] += values[kind, size + i, 0]
            at_edges[rows[row, VERTEX_COLUMNS + i], 1] += values[kind, size + i, 1]
        whole += values[kind, last, 0] * values[kind, last, 1]
    return whole
