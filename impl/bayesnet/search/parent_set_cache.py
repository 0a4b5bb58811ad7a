"""The parent sets scored so far, best first. It is the selector of `order_search` on discrete data.

In an order, a child takes the best known set whose members all come before it (Teyssier and Koller 2005). So
trying a variable at every place reads no data, and a good set, once found, is never lost again.

Sets become known by *exploring* one: a single call of the score rates all sets that differ from it by one
parent. The search explores only the sets that it starts a restart from, or ends one at.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.dags import parents_of
from twinbench.core.bayesnet.settings import KEPT_ADDITIONS, STEP_GRID, Constraints
from twinbench.impl.bayesnet.search.interfaces import LocalScore, tie_tolerance
from twinbench.impl.bayesnet.search.order import Order
from twinbench.impl.jit.decorators import force_inlined, inlined, jit_only, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.structs import Struct

Family = tuple[int, Sequence[int]]
"""A child and its parents."""

_PASSES_PER_CANDIDATE = 4
"""These families have parents, so a candidate costs about this many times what it does given nothing."""

_START, _END, _NEXT, _RANK, _EXPLORED, _BLOCKER = _COLUMNS = range(6)


@dataclass(frozen=True)
class KnownFamilies(Struct):
    """The cache as kernels see it. Node v is the variable v with only its required parents."""

    scores: Floats
    spans: Ints
    """For each node: where its parents start and end in `entries`; the child's next best node; its gain
    over node v, in units of `grid`; whether it has been explored; and the parent that last came too late.
    """
    entries: Ints
    """The parents of each node, in rising order."""
    best: Ints
    """The first node of each child. The last is node v."""
    best_with: Ints
    """``[child, other]``: the rank of the child's best node that has the other as a parent, or 0."""
    used: Ints
    """The numbers of nodes and of entries."""
    grid: float


class ParentSetCache:
    """Owns the `KnownFamilies`, and adds to them. It serves one thread, since what it knows has a history."""

    def __init__(self, score: LocalScore, constraints: Constraints) -> None:
        size, required = score.data.variables, parents_of(constraints.required)
        self._score, self._free, self._max_parents = score, constraints.free(), constraints.max_parents
        entries, spans = (
            np.argwhere(constraints.required.T)[:, 1:].copy(),
            np.zeros((size, len(_COLUMNS)), int),
        )
        spans[:, _END] = np.cumsum(list(map(len, required)))
        spans[1:, _START] = spans[:-1, _END]
        used, self._tie = np.array([size, len(entries)]), tie_tolerance(score)
        best_with = np.zeros((size, size), np.int64)
        self.graph = KnownFamilies(
            np.full(size, np.nan), spans, entries, np.arange(size), best_with, used, STEP_GRID * self._tie
        )
        self._scratch = np.empty(size, np.int64)
        self.explore_all(list(enumerate(required)))

    def explore_nodes(self, children: list[int], nodes: list[int]) -> None:
        spans, entries = self.graph.spans, self.graph.entries
        parents = [entries[spans[node, _START] : spans[node, _END], 0].tolist() for node in nodes]
        self.explore_all(list(zip(children, parents, strict=True)))
        self.graph.spans[nodes, _EXPLORED] = True

    def explore_all(self, families: Sequence[Family]) -> None:
        """Score the families on threads. A single one shares out its candidates instead."""
        size = len(self._free)
        workers = self._score.data.workers(_PASSES_PER_CANDIDATE * len(families) * size)
        found = workers.each(partial(self._gains, len(families) == 1, 0.0), families)
        for family, (parents, gains, score) in zip(families, found, strict=True):
            self._add(family, parents, gains, score)

    def explore(self, family: Family, floor: float) -> tuple[float, Floats]:
        """Return the family's score and its gains, as `LocalScore.gains` gives them."""
        parents, gains, score = self._gains(True, floor, family)
        self._add(family, parents, gains, score)
        return score, gains

    def _gains(self, threaded: bool, floor: float, family: Family) -> tuple[Bools, Floats, float]:
        child, size = family[0], len(self._free)
        parents, gains = np.zeros(size, bool), np.empty(size)
        for member in family[1]:
            parents[member] = True
        own = self._score.gains(child, parents, self._free[child], self._max_parents, gains, threaded, floor)
        return parents, gains, own

    def _add(self, family: Family, parents: Bools, gains: Floats, score: float) -> None:
        graph, most = self.graph, 1 + len(family[1]) + KEPT_ADDITIONS
        nodes, entries = graph.used.tolist()
        nodes, entries = nodes + most, entries + most * (len(family[1]) + 1)
        if nodes > len(graph.scores):
            spans = np.resize(graph.spans, (4 * nodes, len(_COLUMNS)))
            graph = replace(graph, scores=np.resize(graph.scores, 4 * nodes), spans=spans)
        if entries > len(graph.entries):
            graph = replace(graph, entries=np.resize(graph.entries, (4 * entries, 1)))
        self.graph = graph
        _add_changes(graph, family[0], parents, gains, score, KEPT_ADDITIONS, self._scratch)


@py_callable
def _add_changes(
    graph: KnownFamilies, child: int, parents: Bools, gains: Floats, score: float, most: int, scratch: Ints
) -> None:
    """Add a family, that family less each parent, and that with each of the `most` best additions."""
    if np.isnan(graph.scores[child]):
        graph.scores[child] = score
    members, end = ZERO, len(scratch)
    for variable in range(len(parents)):
        no_unroll()
        if parents[variable]:
            scratch[members] = variable
            members += 1
        elif gains[variable] > graph.grid / 2:
            end -= 1
            scratch[end] = variable
    for turn in range(-1, members + min(most, len(scratch) - end)):
        changed = (
            -1 if turn < 0 else scratch[turn] if turn < members else _take_best(graph, gains, scratch[end:])
        )
        node = _insert(
            graph, child, parents, scratch[:members], changed, score + (gains[changed] if turn >= 0 else 0.0)
        )
        if turn < 0 and node >= 0:
            graph.spans[node, _EXPLORED] = True


@inlined
def _take_best(graph: KnownFamilies, gains: Floats, candidates: Ints) -> int:
    """Return the last of the candidates that gain most, and put −1 in its place."""
    best, chosen = 0.0, 0
    for place in range(len(candidates)):
        no_unroll()
        if candidates[place] >= 0 and np.rint(gains[candidates[place]] / graph.grid) >= best:
            best, chosen = np.rint(gains[candidates[place]] / graph.grid), place
    variable, candidates[chosen] = candidates[chosen], -1
    return int(variable)


@jit_only
def _insert(
    graph: KnownFamilies, child: int, parents: Bools, members: Ints, changed: int, score: float
) -> int:
    """List the set `members`, with `changed` added or removed, unless a subset of it comes first.

    Return its node, or −1 if that subset is smaller. `parents` marks the members.
    """
    spans, entries, start = graph.spans, graph.entries, graph.used[1]
    rank = np.rint((score - graph.scores[child]) / graph.grid)
    if not rank > 0:
        return child if len(members) == spans[child, _END] - spans[child, _START] else -1
    end, waiting = start, changed >= 0 and not parents[changed]
    for member in members:
        no_unroll()
        if waiting and changed < member:
            entries[end, 0], end, waiting = changed, end + 1, False
        entries[end, 0] = member
        end += member != changed
    if waiting:
        entries[end, 0], end = changed, end + 1
    before, node = -1, graph.best[child]
    while spans[node, _RANK] > rank or (spans[node, _RANK] == rank and _is_no_later(graph, node, start, end)):
        entry = spans[node, _START]
        while entry < spans[node, _END] and parents[entries[entry, 0]] != (entries[entry, 0] == changed):
            entry += 1
        if entry == spans[node, _END]:
            return int(node) if entry - spans[node, _START] == end - start else -1
        before, node = node, spans[node, _NEXT]
    new = graph.used[0]
    graph.used[0], graph.used[1], graph.scores[new] = new + 1, end, score
    spans[new, _START], spans[new, _END], spans[new, _NEXT] = start, end, node
    spans[new, _RANK], spans[new, _EXPLORED], spans[new, _BLOCKER] = rank, False, entries[start, 0]
    if before < 0:
        graph.best[child] = new
    else:
        spans[before, _NEXT] = new
    for entry in range(start, end):
        no_unroll()
        graph.best_with[child, entries[entry, 0]] = max(graph.best_with[child, entries[entry, 0]], int(rank))
    return int(new)


@inlined
def _is_no_later(graph: KnownFamilies, node: int, start: int, end: int) -> bool:
    """Break a tie with the set in ``entries[start:end]``: fewer parents come first, and then lower ones."""
    entry = graph.spans[node, _START]
    difference = graph.spans[node, _END] - entry - (end - start)
    while not difference and start < end:
        difference = graph.entries[entry, 0] - graph.entries[start, 0]
        entry, start = entry + 1, start + 1
    return bool(difference <= 0)


@jit_only
def select(graph: KnownFamilies, order: Order, child: int, _node: int, before: int) -> int:
    """Return the first node of `child` whose parents all have places under `before`.

    The order changes little between calls, so a parent that ruled a node out is likely to do so again.
    """
    node, spans = np.uint64(graph.best[child]), graph.spans
    while node != np.uint64(child):
        if order.places[np.uint64(spans[node, _BLOCKER])] < before:
            entry, end = np.uint64(spans[node, _START]), np.uint64(spans[node, _END])
            while entry < end and order.places[np.uint64(graph.entries[entry, 0])] < before:
                entry += np.uint64(1)
            if entry == end:
                break
            spans[node, _BLOCKER] = graph.entries[entry, 0]
        node = np.uint64(spans[node, _NEXT])
    return int(np.int64(node))


@force_inlined
def matters(graph: KnownFamilies, child: int, node: int, other: int) -> bool:
    """Whether `other` is a parent in `node` or in a node that may come before it."""
    return bool(graph.best_with[child, other] >= max(1, graph.spans[node, _RANK]))


@force_inlined
def is_explored(graph: KnownFamilies, node: int) -> bool:
    return bool(graph.spans[node, _EXPLORED])
