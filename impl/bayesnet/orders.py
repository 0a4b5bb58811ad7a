"""Search over orders of the variables (BOSS; Andrews et al. 2023), with local restarts.

An order gives each variable the parents that stepwise selection picks from those before it, by a walk in the
`Atlas`. When walks meet steps not yet taken, the kernel returns, those families are counted, and the kernel
starts its move again.
"""

from dataclasses import dataclass

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.dags import adjacency_of, causal_order, parents_of
from twinbench.core.bayesnet.settings import MOST_SCATTERED_CHILDREN, Search
from twinbench.impl.bayesnet.atlas import Atlas, Steps, select
from twinbench.impl.bayesnet.gains import Scorer
from twinbench.impl.jit.decorators import jit_only, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.structs import Struct


@dataclass(frozen=True)
class Order(Struct):
    """An order, and the family that it gives each variable. The arrays are rows of one, for quick copies."""

    variables: Ints
    places: Ints
    nodes: Ints
    stale: Ints
    """Whether a variable's node may be out of date."""
    unsettled: Ints
    """Whether a variable's best place may have changed."""


def order_search(scorer: Scorer, start: Bools, search: Search) -> Bools:
    """The best DAG found, from an order of the DAG `start`, less its components that gain too little."""
    atlas, size = Atlas(scorer), scorer.counter.variables
    variables = np.array(causal_order(parents_of(start)))
    kept = np.array([variables, np.argsort(variables), np.arange(size), *np.ones((2, size), np.int64)])
    trial = kept.copy()
    order, best, room = Order(*trial), -np.inf, np.empty((2, size), np.int64)
    for turn in range(search.restarts + 1):
        if turn:
            _shake(atlas.steps, order, search.uniform(turn, size + 1), room[0], room[1])
        while not _settle(atlas.steps, order, scorer.tie):
            atlas.take_steps()
        if (score := atlas.steps.scores[order.nodes].sum()) >= best - scorer.tie:
            kept[:], best = trial, max(score, best)
        trial[:] = kept
    dag = adjacency_of([atlas.families[node][1] for node in order.nodes])
    gains = atlas.steps.scores[order.nodes] - atlas.steps.scores[:size]
    components = _components(dag & ~scorer.constraints.required)
    weak = np.bincount(components, gains)[components] < search.least_gain
    dag[:, weak] = scorer.constraints.required[:, weak]
    return dag


def _components(arcs: Bools) -> Ints:
    """A label for each variable, which is the same throughout a connected component."""
    labels = np.arange(len(arcs))
    for parent, child in np.argwhere(arcs).tolist():
        labels[labels == labels[parent]] = labels[child]
    return labels


@py_callable
def _settle(steps: Steps, order: Order, tie: float) -> bool:
    """Move the first unsettled variable to its best place until none is left, or a step is untaken."""
    size, mover, refresh = len(order.variables), ZERO, True
    while mover < size:
        if refresh:
            for child in range(size):
                if order.stale[child]:
                    waiting = steps.untaken[0, 0]
                    node = select(steps, order.places, child, order.places[child], child, size)
                    if steps.untaken[0, 0] == waiting:
                        _adopt(steps, order, child, node)
            if steps.untaken[0, 0]:
                return False
            mover, refresh = ZERO, False
        if order.unsettled[mover]:
            checkpoint()
            place = _best_place(steps, order, mover, tie)
            if steps.untaken[0, 0]:
                return False
            order.unsettled[mover] = False
            refresh = place != order.places[mover]
            _move(steps, order, mover, place)
        if not refresh:
            mover += 1
    return True


@jit_only
def _adopt(steps: Steps, order: Order, child: int, node: int) -> None:
    """Give `child` its node. If that is new, the old and the new family are unsettled."""
    if node != order.nodes[child]:
        order.unsettled[child] = True
        for family in (order.nodes[child], node):
            for slot in range(steps.spans[family, 0], steps.spans[family, 1]):
                no_unroll()
                order.unsettled[steps.entries[slot, 0]] = True
    order.nodes[child], order.stale[child] = node, False


@jit_only
def _best_place(steps: Steps, order: Order, mover: int, tie: float) -> int:
    """Slide `mover` to the front, then to the back, but not past a required arc. The first best wins."""
    home, best, best_place = order.places[mover], 0.0, order.places[mover]
    for way in (-1, 1):
        place, others = home + way, -steps.scores[order.nodes[mover]]
        while 0 <= place < len(order.variables) and not steps.required[mover, order.variables[place]]:
            passed = order.variables[place]
            if steps.offered[mover, passed]:
                others += steps.scores[select(steps, order.places, passed, place, mover, place + way)]
                others -= steps.scores[order.nodes[passed]]
                own = select(steps, order.places, mover, place + (way > 0), mover, place)
                if others + steps.scores[own] > best + tie:
                    best, best_place = others + steps.scores[own], place
            place += way
    return int(best_place)


@jit_only
def _move(steps: Steps, order: Order, mover: int, place: int) -> None:
    way = 1 if place > order.places[mover] else -1
    for vacant in range(order.places[mover], place, way):
        no_unroll()
        passed = order.variables[vacant + way]
        order.variables[vacant], order.places[passed] = passed, vacant
        order.stale[passed] |= steps.offered[mover, passed]
        order.stale[mover] = True
    order.variables[place], order.places[mover] = mover, place


@py_callable
def _shake(steps: Steps, order: Order, uniform: Floats, near: Ints, children: Ints) -> None:
    """Move a random variable, its parents and its children each to a random place, but for hubs."""
    size = len(order.variables)
    centre = int(uniform[size] * size)
    for variable in range(size):
        no_unroll()
        near[variable], children[variable] = variable == centre, 0
    for child, node in enumerate(order.nodes):
        for slot in range(steps.spans[node, 0], steps.spans[node, 1]):
            no_unroll()
            near[child] |= steps.entries[slot, 0] == centre
            near[steps.entries[slot, 0]] |= child == centre
            children[steps.entries[slot, 0]] += 1
    for mover in range(size):
        if near[mover] and children[mover] <= MOST_SCATTERED_CHILDREN:
            first = last = order.places[mover]
            while first > 0 and not steps.required[mover, order.variables[first - 1]]:
                first -= 1
            while last < size - 1 and not steps.required[mover, order.variables[last + 1]]:
                last += 1
            _move(steps, order, mover, first + int(uniform[mover] * (last + 1 - first)))
            order.unsettled[mover] = True
