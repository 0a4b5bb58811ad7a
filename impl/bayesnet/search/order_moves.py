"""The moves of `order_search`: a variable goes to its best place, or a restart disturbs part of the order.

Only the variables whose families have changed are moved again. None ever passes a required parent or child.
"""

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.bayesnet.settings import MOST_REORDERED_CHILDREN
from twinbench.impl.bayesnet.search.order import BEST, CURRENT, SWEEPING, Order
from twinbench.impl.bayesnet.search.selectors import Families, matters, select
from twinbench.impl.jit.decorators import force_inlined, inlined, jit_only
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.stream import draw


@inlined
def settle(graph: Families, order: Order, mover: int, most_loss: float, tie: float) -> None:
    """Go round the variables from `mover`, and move those in `to_move`, until none is left."""
    size, idle = len(order.variables), ZERO
    while idle < size:
        idle += 1
        if order.to_move[mover]:
            checkpoint()
            place = _best_place(graph, order, mover, most_loss, tie)
            order.to_move[mover] = False
            if place != order.places[mover]:
                _move(graph, order, mover, place)
                _set_family(graph, order, mover, order.nodes[BEST, mover])
                idle = ZERO
            order.nodes[SWEEPING, mover] = order.nodes[BEST, mover] = -1
            if idle == 0:
                select_stale(graph, order)
        mover = mover + 1 if mover + 1 < size else 0


@jit_only
def select_stale(graph: Families, order: Order) -> None:
    """Bring the families up to date."""
    for child in range(len(order.stale)):
        if order.stale[child]:
            checkpoint()
            node = select(graph, order, child, order.nodes[CURRENT, child], order.places[child])
            _set_family(graph, order, child, node)


@jit_only
def _set_family(graph: Families, order: Order, child: int, node: int) -> None:
    """Give `child` its node. If that is a change, the members of its old and new families must move again."""
    if node != order.nodes[CURRENT, child]:
        order.to_move[child] = True
        for family in (order.nodes[CURRENT, child], node):
            for entry in range(graph.spans[family, 0], graph.spans[family, 1]):
                no_unroll()
                order.to_move[graph.entries[entry, 0]] = True
    order.nodes[CURRENT, child], order.stale[child] = node, False


@inlined
def _best_place(graph: Families, order: Order, mover: int, most_loss: float, tie: float) -> int:
    """Sweep `mover` towards the front, and then towards the back. Return the first of its best places.

    Passing one more variable changes only that variable's family and the mover's own. A sweep ends once it
    is more than `most_loss` below the best.
    """
    size, nodes = len(order.variables), order.nodes[CURRENT]
    home, best, best_place = order.places[mover], 0.0, order.places[mover]
    for way in (-1, 1):
        place, own, others = home + way, nodes[mover], -graph.scores[nodes[mover]]
        order.places[mover] = way * size  # It is on this side of every variable that it has passed.
        while 0 <= place < size and not order.required[mover, order.variables[place]]:
            passed = order.variables[place]
            if matters(graph, passed, nodes[passed], mover):
                theirs = select(graph, order, passed, nodes[passed], place)
                others += graph.scores[theirs] - graph.scores[nodes[passed]]
            if matters(graph, mover, own, passed):
                own = order.nodes[SWEEPING, mover] = select(graph, order, mover, own, place + (way > 0))
            gain = others + graph.scores[own]
            if gain > best + tie:
                best, best_place, order.nodes[BEST, mover] = gain, place, own
            elif gain < best - most_loss:
                break
            place += way
    order.places[mover] = home
    return int(best_place)


@jit_only
def _move(graph: Families, order: Order, mover: int, place: int) -> None:
    way = 1 if place > order.places[mover] else -1
    for vacant in range(order.places[mover], place, way):
        no_unroll()
        passed = order.variables[vacant + way]
        order.variables[vacant], order.places[passed] = passed, vacant
        order.stale[passed] |= matters(graph, passed, order.nodes[CURRENT, passed], mover)
        order.stale[mover] = True
    order.variables[place], order.places[mover] = mover, place


@jit_only
def disturb(graph: Families, order: Order, key: np.uint64, tucks: int, scratch: Ints) -> int:
    """Reorder the neighbourhood of a random variable, as `Reordering` says, and return that variable."""
    size, near, children = len(order.variables), scratch[0], scratch[1]
    centre = _below(size, key, size)
    for variable in range(size):
        no_unroll()
        near[variable] = children[variable] = 0
    for child, node in enumerate(order.nodes[CURRENT]):
        for entry in range(graph.spans[node, 0], graph.spans[node, 1]):
            no_unroll()
            near[child] |= graph.entries[entry, 0] == centre
            near[graph.entries[entry, 0]] |= child == centre
            children[graph.entries[entry, 0]] += 1
    if tucks:
        _reverse_arcs(graph, order, centre, key, 1 + _below(tucks, key, size + 1), scratch)
        return centre
    for mover in range(size):
        if (near[mover] or mover == centre) and children[mover] <= MOST_REORDERED_CHILDREN:
            first = last = order.places[mover]
            while first > 0 and not order.required[mover, order.variables[first - 1]]:
                first -= 1
            while last < size - 1 and not order.required[mover, order.variables[last + 1]]:
                last += 1
            _move(graph, order, mover, first + _below(last + 1 - first, key, mover))
            order.to_move[mover] = True
    return centre


@inlined
def _reverse_arcs(
    graph: Families, order: Order, centre: int, key: np.uint64, count: int, scratch: Ints
) -> None:
    """Tuck `centre` and each of `count` of its neighbours, which the first row of `scratch` marks."""
    neighbours, left = scratch[0], ZERO
    for variable in range(len(neighbours)):
        no_unroll()
        is_near, neighbours[left] = neighbours[variable], variable
        left += is_near
    for turn in range(min(count, left)):
        chosen = _below(left - turn, key, turn)
        here, there = order.places[centre], order.places[neighbours[chosen]]
        neighbours[chosen] = neighbours[left - turn - 1]
        _tuck(graph, order, min(here, there), max(here, there), scratch[1])


@jit_only
def _tuck(graph: Families, order: Order, first: int, last: int, ahead: Ints) -> None:
    """Move the variable at `last`, and its ancestors after `first`, ahead of the variable at `first`.

    It is the move of GRaSP (Lam, Andrews and Ramsey 2022), and reverses no arcs but those out of `first`.
    """
    for variable in range(len(ahead)):
        no_unroll()
        ahead[variable] = variable == order.variables[last]
    for place in range(last, first, -1):
        child = order.variables[place]
        if ahead[child]:
            if order.required[order.variables[first], child]:
                return
            node = order.nodes[CURRENT, child]
            for entry in range(graph.spans[node, 0], graph.spans[node, 1]):
                no_unroll()
                ahead[graph.entries[entry, 0]] = True
    for place in range(first + 1, last + 1):
        if ahead[order.variables[place]]:
            _move(graph, order, order.variables[place], first)
            first += 1


@force_inlined
def _below(count: int, key: np.uint64, index: int) -> int:
    """Return a random number in ``range(count)``, from the number that `Search.uniform` has at `index`."""
    return int((draw(key, np.uint64(index)) >> np.uint64(11)) * 2.0**-53 * count)
