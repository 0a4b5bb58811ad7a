"""The search of ``auto``: best order score search (BOSS; Andrews et al. 2023), as an iterated local search.

An order of the variables stands for a DAG, in which each variable has the parents that stepwise selection
picks from those before it. The search moves one variable at a time to its best place, until no move helps.
Each restart then randomly reorders one variable, its parents and its children, and is kept unless it ends
worse. Last, connected components that gain too little are dropped, so that independent columns get no arcs.

It is fast because selection is a walk in the `parent_set_cache`, which seldom needs the data, and because
only the variables whose families have changed are moved again. A variable never passes a required parent or
child.
"""

from dataclasses import dataclass

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.dags import adjacency_of, causal_order, parents_of
from twinbench.core.bayesnet.settings import MOST_REORDERED_CHILDREN, Constraints, Search
from twinbench.impl.bayesnet.search.interfaces import LocalScore, tie_tolerance
from twinbench.impl.bayesnet.search.parent_set_cache import FamilyGraph, ParentSetCache, select_parents
from twinbench.impl.jit.decorators import jit_only, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.structs import Struct


@dataclass(frozen=True)
class Order(Struct):
    """An order, and the family that it gives each variable. The integer arrays are rows of one array."""

    variables: Ints
    """The variable at each place."""
    places: Ints
    """The place of each variable."""
    nodes: Ints
    """Each variable's family, as a node of the cache."""
    stale: Ints
    """Whether a variable's node may be out of date."""
    to_move: Ints
    """Whether a variable's best place may have changed."""
    required: Bools
    """``[a, b]``: whether one is a required parent of the other."""


def order_search(score: LocalScore, start: Bools, constraints: Constraints, search: Search) -> Bools:
    """Return the best DAG found, starting from a topological order of the DAG `start`."""
    cache, size, tie = ParentSetCache(score, constraints), score.data.variables, tie_tolerance(score)
    variables = np.array(causal_order(parents_of(start)))
    kept = np.array([variables, np.argsort(variables), np.arange(size), *np.ones((2, size), np.int64)])
    trial, best, scratch = kept.copy(), -np.inf, np.empty((2, size), np.int64)
    order = Order(trial[0], trial[1], trial[2], trial[3], trial[4], constraints.edges()[1])
    for restart in range(search.restarts + 1):
        if restart:
            _perturb(cache.graph, order, search.uniform(restart, size + 1), scratch[0], scratch[1])
        while not _improve(cache.graph, order, tie):
            cache.score_pending()
        if (total := cache.graph.scores[order.nodes].sum()) >= best - tie:
            kept[:], best = trial, max(total, best)
        trial[:] = kept
    dag = adjacency_of([cache.families[node][1] for node in order.nodes])
    gains = cache.graph.scores[order.nodes] - cache.graph.scores[:size]
    components = _components(dag & ~constraints.required)
    weak = np.bincount(components, gains)[components] < search.least_gain
    dag[:, weak] = constraints.required[:, weak]
    return dag


def _components(arcs: Bools) -> Ints:
    """Return a label for each variable, which is the same throughout a connected component."""
    labels = np.arange(len(arcs))
    for parent, child in np.argwhere(arcs).tolist():
        labels[labels == labels[parent]] = labels[child]
    return labels


@py_callable
def _improve(graph: FamilyGraph, order: Order, tie: float) -> bool:
    """Move the first variable of `to_move` to its best place, until none is left.

    Return False if it stopped at pending steps. Once they are scored, another call goes on from there.
    """
    size, mover, changed = len(order.variables), ZERO, True
    while mover < size:
        if changed:
            for child in range(size):
                if order.stale[child]:
                    pending = graph.pending[0, 0]
                    node = select_parents(graph, order.places, child, order.places[child], child, size)
                    if graph.pending[0, 0] == pending:
                        _set_family(graph, order, child, node)
            if graph.pending[0, 0]:
                return False
            mover, changed = ZERO, False
        if order.to_move[mover]:
            checkpoint()
            place = _best_place(graph, order, mover, tie)
            if graph.pending[0, 0]:
                return False
            order.to_move[mover] = False
            changed = place != order.places[mover]
            _move(graph, order, mover, place)
        if not changed:
            mover += 1
    return True


@jit_only
def _set_family(graph: FamilyGraph, order: Order, child: int, node: int) -> None:
    """Give `child` its node. If that is a change, the members of its old and new families must move again."""
    if node != order.nodes[child]:
        order.to_move[child] = True
        for family in (order.nodes[child], node):
            for entry in range(graph.spans[family, 0], graph.spans[family, 1]):
                no_unroll()
                order.to_move[graph.entries[entry, 0]] = True
    order.nodes[child], order.stale[child] = node, False


@jit_only
def _best_place(graph: FamilyGraph, order: Order, mover: int, tie: float) -> int:
    """Try `mover` at each place towards the front, and then towards the back. Return the first of the best.

    Passing one more variable changes only that variable's family and the mover's own.
    """
    home, best, best_place = order.places[mover], 0.0, order.places[mover]
    for way in (-1, 1):
        place, others = home + way, -graph.scores[order.nodes[mover]]
        while 0 <= place < len(order.variables) and not order.required[mover, order.variables[place]]:
            passed = order.variables[place]
            if graph.related[mover, passed]:
                theirs = select_parents(graph, order.places, passed, place, mover, place + way)
                others += graph.scores[theirs] - graph.scores[order.nodes[passed]]
                own = select_parents(graph, order.places, mover, place + (way > 0), mover, place)
                if others + graph.scores[own] > best + tie:
                    best, best_place = others + graph.scores[own], place
            place += way
    return int(best_place)


@jit_only
def _move(graph: FamilyGraph, order: Order, mover: int, place: int) -> None:
    way = 1 if place > order.places[mover] else -1
    for vacant in range(order.places[mover], place, way):
        no_unroll()
        passed = order.variables[vacant + way]
        order.variables[vacant], order.places[passed] = passed, vacant
        order.stale[passed] |= graph.related[mover, passed]
        order.stale[mover] = True
    order.variables[place], order.places[mover] = mover, place


@py_callable
def _perturb(graph: FamilyGraph, order: Order, uniform: Floats, chosen: Ints, children: Ints) -> None:
    """Move a random variable, its parents and its children to random places. Hubs stay where they are."""
    size = len(order.variables)
    centre = int(uniform[size] * size)
    for variable in range(size):
        no_unroll()
        chosen[variable], children[variable] = variable == centre, 0
    for child, node in enumerate(order.nodes):
        for entry in range(graph.spans[node, 0], graph.spans[node, 1]):
            no_unroll()
            chosen[child] |= graph.entries[entry, 0] == centre
            chosen[graph.entries[entry, 0]] |= child == centre
            children[graph.entries[entry, 0]] += 1
    for mover in range(size):
        if chosen[mover] and children[mover] <= MOST_REORDERED_CHILDREN:
            first = last = order.places[mover]
            while first > 0 and not order.required[mover, order.variables[first - 1]]:
                first -= 1
            while last < size - 1 and not order.required[mover, order.variables[last + 1]]:
                last += 1
            _move(graph, order, mover, first + int(uniform[mover] * (last + 1 - first)))
            order.to_move[mover] = True
