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
from twinbench.impl.jit.decorators import force_inlined, kernel, py_callable
from twinbench.impl.jit.hints import no_unroll, prefetch

Terms = Callable[[Evidence], Floats]
"""A formula that gives two terms for each subset of each copy's vertices, as ``[2, subsets, copies]``."""

Codes = NDArray[np.uint8]

_VERTEX_BITS, _EDGE_BITS = 3, 2
"""A vertex has flags for being known and for hiding in each half. An edge has one for each half."""

_TERMS_PER_RUN = 256
"""A sum is set aside once it is this many times the next term. To add one term again and again errs in one
direction, so the sum at a hub would otherwise lose digits, and depend on how ranks had shared its copies."""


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
    def sum_of(part: Part) -> float:
        blocks = _evaluated_blocks(part, listing.pattern, partial(weights, rule, listing.pattern), evidence)
        return float(sum(values[kinds].sum() for _, kinds, values in blocks))

    return listing.graph.total(sum(map(sum_of, listing.parts(evidence.seen))))


def sum_terms(listing: Listing, terms: Terms, evidence: Evidence) -> Sums:
    """Add up the `terms` of all edges or triangles, at the vertices and edges where they overlap."""
    graph, pattern = listing.graph, listing.pattern

    def formula(some: Evidence) -> Floats:
        return terms(some)[:, [*(1 << np.arange(pattern.size)), *edge_subsets(pattern), -1]].T

    def sums_of(part: Part) -> tuple[Floats, Floats, float]:
        at_vertices, at_edges = np.zeros((2, graph.vertices, 2)), np.zeros((2, part.seen.shape[1], 2))
        whole = 0.0
        for rows, kinds, values in _evaluated_blocks(part, pattern, formula, evidence):
            _scatter(rows, kinds, values, pattern.size, at_vertices, at_edges)
            if pattern == TRIANGLE:
                whole += (values[:, -1, 0] * values[:, -1, 1]).take(kinds).sum()
        at_vertices[0] += at_vertices[1]
        if pattern == TRIANGLE:  # Otherwise an edge has one term, and none is set aside.
            at_edges[0] += at_edges[1]
        in_original_order = np.empty((2, graph.vertices))
        in_original_order[:, part.lists.originals] = at_vertices[0].T
        return in_original_order, part.at_own_edges(at_edges[0]).T, whole

    each_part = map(sums_of, listing.parts(evidence.seen))
    vertices, edges, whole = next(each_part)
    for sums in each_part:
        vertices += sums[0]
        edges += sums[1]
        whole += sums[2]
        del sums  # It would last while the next part is built.
    return Sums(graph, graph.ranks.sum(vertices), edges, graph.total(whole))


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


@py_callable
def _scatter(
    rows: Ids, kinds: Ints, values: Floats, size: int, at_vertices: Floats, at_edges: Floats
) -> None:
    """Add each copy's terms to its vertices and edges. An array has the running sums, and those set aside."""
    for row in range(len(rows)):
        kind, soon = np.uint64(kinds[row]), min(row + ROWS_AHEAD, len(rows) - 1)
        for i in range(size):
            no_unroll()
            prefetch(at_vertices, 2 * rows[soon, i])
            _add(at_vertices, rows[row, i], values[kind, i, 0], values[kind, i, 1])
        for i in range(values.shape[1] - 1 - size):
            no_unroll()
            prefetch(at_edges, 2 * rows[soon, VERTEX_COLUMNS + i])
            _add(
                at_edges, rows[row, VERTEX_COLUMNS + i], values[kind, size + i, 0], values[kind, size + i, 1]
            )


@force_inlined
def _add(sums: Floats, at: int, first: float, second: float) -> None:
    if abs(sums[0, at, 0]) > _TERMS_PER_RUN * abs(first) and first:
        for term in range(2):
            sums[1, at, term], sums[0, at, term] = sums[1, at, term] + sums[0, at, term], 0.0
    sums[0, at, 0] += first
    sums[0, at, 1] += second
