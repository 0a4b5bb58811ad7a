"""Selects parents on continuous data, for `order_search`: stepwise regression from the current family.

Dense Gaussian networks have far too many families to keep them all, as the `parent_set_cache` does, and a
family takes only microseconds to score. So selection starts from the parents that the child has, as in FLOP
(Wienöbst, Henckel and Weichwald 2025), and kernels score the families themselves. The latest are kept as
nodes, each with the gain of every single change. A hash of the family finds its node again.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Bools, Floats, Ints, Words
from twinbench.core.bayesnet.settings import STEP_GRID, Constraints
from twinbench.impl.bayesnet.search.interfaces import GaussianScore, Workspace, score_family, tie_tolerance
from twinbench.impl.bayesnet.search.order import CURRENT, Order
from twinbench.impl.jit.bits import lowest_bit
from twinbench.impl.jit.decorators import force_inlined, inlined, jit_only, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.stream import draw
from twinbench.impl.jit.structs import Struct
from twinbench.impl.jit.vectors import (
    LANES,
    astype,
    least_across,
    load_at,
    maximum,
    rint,
    splat,
    store_at,
    to_bits,
    where,
)

NODES_PER_VARIABLE, MOST_GAINS = 400, 2**23
"""The nodes to keep, unless their gains would outnumber this, and so overflow the processor's cache."""

FEWEST_NODES_PER_VARIABLE = 3
"""The search holds up to two for each variable, and two more. The rest give the new ones time to be used."""

_PARENT = -1
"""In place of the gain of removing a parent that should stay."""


@dataclass(frozen=True)
class RecentFamilies(Struct):
    """The nodes as kernels see them. At first, node v is the variable v with only its required parents."""

    scores: Floats
    spans: Ints
    entries: NDArray[np.uint16]
    """These three are those of every selector."""
    gains: NDArray[np.int32]
    """``[node, variable]``: 1 + the rounded gain of a change that would raise the score, `_PARENT`, or 0."""
    children: Ints
    keys: Words
    """The Zobrist hash of each node. A false match has a chance of 2^-64 for each search of `table`."""
    table: NDArray[np.int32]
    """A direct-mapped cache of nodes by their keys."""
    oldest: Ints
    """The node to overwrite next, unless it is held."""
    free: NDArray[np.int8]
    max_parents: int
    work: Workspace
    tie: float


class StepwiseRegression:
    """A `Selector` of ``selectors.py``."""

    def __init__(self, score: GaussianScore, constraints: Constraints) -> None:
        size, work = score.data.variables, score.new_workspace()
        width, most = len(work.gains), constraints.max_parents
        count = max(min(NODES_PER_VARIABLE * size, MOST_GAINS // width), FEWEST_NODES_PER_VARIABLE * size + 4)
        free = np.zeros((size, width), np.int8)
        free[:, :size] = constraints.free()
        self.graph = RecentFamilies(
            scores=np.empty(count),
            spans=np.repeat(most * np.arange(count), 2).reshape(count, 2),
            entries=np.empty((count * most, 1), np.uint16),
            gains=np.empty((count, width), np.int32),
            children=np.zeros(count, np.int64),
            keys=np.zeros(count, np.uint64),
            table=np.zeros(4 << count.bit_length(), np.int32),
            oldest=np.zeros(1, np.int64),
            free=free,
            max_parents=most,
            work=work,
            tie=tie_tolerance(score),
        )
        _add_required(self.graph, np.ascontiguousarray(constraints.required.T), np.full((1, size), -1))

    def explore_nodes(self, _children: list[int], _nodes: list[int], /) -> None:
        """It never has to: a node comes with the gains of all its changes."""


@py_callable
def _add_required(graph: RecentFamilies, required: Bools, held: Ints) -> None:
    for child in range(len(required)):
        size, key = ZERO, _hash(child, child)
        for parent in range(len(required)):
            no_unroll()
            if required[child, parent]:
                graph.work.parents[size], size, key = parent, size + 1, key ^ _hash(child, parent)
        _new_node(graph, held, child, size, key)


@inlined
def matters(graph: RecentFamilies, _child: int, node: int, other: int) -> bool:
    """Whether `other` is a parent in `node`, or would raise its score."""
    return bool(graph.gains[np.uint64(node), np.uint64(other)])


@inlined
def select(graph: RecentFamilies, order: Order, child: int, node: int, before: int) -> int:
    """Drop the parents of `node` whose place is not `before`, and then take the best step until none gains.

    Rounding errors can overstate a gain, so a step must also raise the score. Then no walk is endless.
    """
    key, step, score = graph.keys[node], ZERO - 1, -np.inf
    for entry in range(graph.spans[node, 0], graph.spans[node, 1]):
        no_unroll()
        parent = graph.entries[np.uint64(entry), 0]
        if order.places[parent] >= before:
            key ^= _hash(child, parent)
    while True:
        if key != graph.keys[node]:
            found = order.nodes[CURRENT, child]  # It goes first, since the search compares families by node.
            if graph.keys[found] != key:
                found = graph.table[key & np.uint64(len(graph.table) - 1)]
            if graph.keys[found] != key:
                size = _list_parents(graph, order.places, node, step, before)
                found = _new_node(graph, order.nodes, child, size, key)
            node = found
        if graph.scores[node] <= score:
            return node
        step, score = _best_step(graph, order.places, node, before), graph.scores[node]
        if step < 0:
            return node
        key ^= _hash(child, step)


@force_inlined
def _hash(child: int, member: int) -> np.uint64:
    return draw(np.uint64(child), np.uint64(member))


@force_inlined
def _best_step(graph: RecentFamilies, places: Ints, node: int, before: int) -> int:
    """Return the first variable that gains most among those `before`, or −1 if none gains."""
    gains, best = graph.gains[node], splat(np.int32(0), LANES)
    for start in range(0, len(gains), LANES):
        best = maximum(best, where(load_at(places, start) < before, load_at(gains, start, LANES), 0))
    most = -least_across(0 - best)
    for start in range(0, len(gains) if most else 0, LANES):
        hits = to_bits((load_at(gains, start, LANES) == most) & (load_at(places, start) < before))
        if hits:
            return start + lowest_bit(hits)
    return -1


@force_inlined
def _list_parents(graph: RecentFamilies, places: Ints, node: int, step: int, before: int) -> int:
    """List in rising order the parents of `node` that come `before`, with any `step` added or removed.

    They go to ``work.parents``. Return how many there are.
    """
    parents, size, is_waiting = graph.work.parents, ZERO, step >= 0
    for entry in range(graph.spans[node, 0], graph.spans[node, 1]):
        no_unroll()
        parent = graph.entries[entry, 0]
        if is_waiting and parent >= step:
            parents[size], size, is_waiting = step, size + (parent > step), False
        parents[size], size = parent, size + (places[parent] < before and parent != step)
    parents[size] = step
    return size + is_waiting


@jit_only
def _new_node(graph: RecentFamilies, held: Ints, child: int, size: int, key: np.uint64) -> int:
    """Score `child` with the first `size` of ``work.parents``, and return its node."""
    node = _unheld(graph, held)
    graph.table[key & np.uint64(len(graph.table) - 1)] = node
    graph.keys[node], graph.children[node] = key, child
    graph.scores[node] = score_family(graph.work, child, size, 0.0)
    _write_gains(graph, node, child, size)
    return node


@force_inlined
def _write_gains(graph: RecentFamilies, node: int, child: int, size: int) -> None:
    """Copy the parents and the gains of the family that was just scored to its node."""
    gains, per_nat = graph.work.gains, 1 / (STEP_GRID * graph.tie)
    least = graph.tie if size < graph.max_parents else np.inf
    for start in range(0, len(gains), LANES):
        found = load_at(gains, start)
        is_step = (found > least) & (load_at(graph.free, (child, start), LANES) > 0)
        rounded = where(is_step, rint(found * per_nat) + 1.0, 0.0)
        store_at(graph.gains, (node, start), astype(rounded, np.int32))
    first = graph.spans[node, 0]
    graph.spans[node, 1] = first + size
    for place, parent in enumerate(graph.work.parents[:size]):
        no_unroll()
        is_removable = gains[parent] > graph.tie and graph.free[child, parent]
        graph.entries[first + place, 0] = parent
        graph.gains[node, parent] = np.rint(gains[parent] * per_nat) + 1 if is_removable else _PARENT


@force_inlined
def _unheld(graph: RecentFamilies, held: Ints) -> int:
    """Return the oldest node that the search is not using."""
    while True:
        node, is_held = graph.oldest[0], False
        graph.oldest[0] = node + 1 if node + 1 < len(graph.scores) else 0
        for nodes in held:
            no_unroll()
            is_held |= nodes[graph.children[node]] == node
        if not is_held:
            return int(node)
