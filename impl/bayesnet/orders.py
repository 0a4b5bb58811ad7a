"""Search over orders of the variables (BOSS; Andrews et al. 2023), with local restarts.

An order gives each variable the parents that stepwise selection picks from those before it. The steps are
kept in a graph: a node is a family, with the changes that would raise its score, best first. Selection for
any order is then a walk, which counts nothing. When walks meet steps not yet taken, the kernel returns, those
families are counted, and the kernel starts its move again.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.dags import adjacency_of, causal_order, parents_of
from twinbench.core.bayesnet.settings import STEP_GRID, Search
from twinbench.impl.bayesnet.cells import counting
from twinbench.impl.bayesnet.gains import Scorer

Family = tuple[int, frozenset[int]]

_THREADED_CELLS = 2**18
"""On a smaller table, a family is counted before a thread wakes."""


class Steps(NamedTuple):
    """The families met so far. Node v is the variable v with its required parents alone."""

    scores: Floats
    spans: Ints
    """``[node]``: where its parents start in `entries`, where its steps start, and where they end."""
    entries: Ints
    """``[entry]``: a parent, or a step; and for a step, the node that it leads to, or −1 until it is taken.
    A step is a variable to add, or the complement ``~v`` of one to remove."""
    offered: Bools
    """``[a, b]``: a family of a or of b has a step that adds the other. Else their order changes nothing."""
    required: Bools
    """``[a, b]``: one is a required parent of the other."""
    untaken: Ints
    """How many steps the last walks could not take, and then their entries."""


class Order(NamedTuple):
    """An order, and the family that it gives each variable. The arrays are rows of one, for quick copies."""

    variables: Ints
    places: Ints
    nodes: Ints
    stale: Ints
    """Whether a variable's node may be out of date."""
    unsettled: Ints
    """Whether a variable's best place may have changed."""


def order_search(scorer: Scorer, search: Search) -> Bools:
    """The best DAG found."""
    atlas, size = _Atlas(scorer), scorer.counter.variables
    variables = np.array(causal_order(parents_of(scorer.constraints.required)))
    kept = np.array([variables, np.argsort(variables), np.arange(size), *np.ones((2, size), np.int64)])
    trial = kept.copy()
    order, best, near = Order(*trial), -np.inf, np.empty(size, bool)
    for turn in range(search.restarts + 1):
        if turn:
            _shake(atlas.steps, order, search.uniform(turn, size + 1), near)
        while not _settle(atlas.steps, order, scorer.tie):
            atlas.take_steps()
        if (score := atlas.steps.scores[order.nodes].sum()) >= best - scorer.tie:
            kept[:], best = trial, max(score, best)
        trial[:] = kept
    return adjacency_of([list(atlas.families[node][1]) for node in order.nodes])


class _Atlas:
    """Grows the `Steps`."""

    def __init__(self, scorer: Scorer) -> None:
        required, size = scorer.constraints.required, scorer.counter.variables
        self.scorer, self.families, self._nodes, self._owners = (
            scorer,
            list[Family](),
            dict[Family, int](),
            list[int](),
        )
        tables = np.empty(0), np.empty((0, 3), np.int64), np.empty((0, 2), np.int64)
        bonds = required | required.T
        self.steps = Steps(*tables, bonds.copy(), bonds, np.zeros(2 * size + 2, np.int64))
        self._add([(child, frozenset(parents)) for child, parents in enumerate(parents_of(required))])

    def take_steps(self) -> None:
        """Count the families that the untaken steps lead to."""
        targets = {}
        for entry in self.steps.untaken[1 : 1 + self.steps.untaken[0]].tolist():
            (child, parents), step = self.families[self._owners[entry]], int(self.steps.entries[entry, 0])
            targets[entry] = child, parents ^ {max(step, ~step)}
        self._add([family for family in dict.fromkeys(targets.values()) if family not in self._nodes])
        for entry, family in targets.items():
            self.steps.entries[entry, 1] = self._nodes[family]
        self.steps.untaken[0] = 0

    def _add(self, families: list[Family]) -> None:
        counter = self.scorer.counter
        each = counter.each if counter.rows.codes.size >= _THREADED_CELLS else map
        for family, (score, steps) in zip(families, each(self._count, families), strict=True):
            (child, parents), node, start = family, len(self.families), len(self._owners)
            middle, end = start + len(parents), start + len(parents) + len(steps)
            if end > len(self.steps.entries) or node == len(self.steps.scores):
                scores, spans = (
                    np.resize(self.steps.scores, 2 * node + 1),
                    np.resize(self.steps.spans, (2 * node + 1, 3)),
                )
                self.steps = self.steps._replace(
                    scores=scores, spans=spans, entries=np.resize(self.steps.entries, (2 * end, 2))
                )
            self.steps.scores[node], self.steps.spans[node] = score, (start, middle, end)
            self.steps.entries[start:end, 0], self.steps.entries[start:end, 1] = (
                [*parents, *(~v if v in parents else v for v in steps)],
                -1,
            )
            self.steps.offered[child, steps] = self.steps.offered[steps, child] = True
            self._nodes[family] = node
            self.families.append(family)
            self._owners += [node] * (end - start)

    def _count(self, family: Family) -> tuple[float, list[int]]:
        size, tie = self.scorer.counter.variables, self.scorer.tie
        parents, gains = np.zeros(size, bool), np.empty(size)
        parents[list(family[1])] = True
        score = self.scorer.gains(family[0], parents, gains, alone=True)
        steps = np.flatnonzero(gains > tie)
        return score, steps[np.argsort(-np.rint(gains[steps] / (STEP_GRID * tie)), kind="stable")].tolist()


@counting
def _select(steps: Steps, places: Ints, child: int, before: int, mover: int, place: int) -> int:
    """The node for `child`, from the variables placed `before`, as if `mover` stood at `place`.

    If the walk meets an untaken step, it notes that and stops.
    """
    node, entry = child, steps.spans[child, 1]
    while entry < steps.spans[node, 2]:
        step = steps.entries[entry, 0]
        if step < 0 or (place if step == mover else places[step]) < before:
            if steps.entries[entry, 1] < 0:
                if steps.untaken[steps.untaken[0]] != entry or steps.untaken[0] == 0:
                    steps.untaken[0] += 1
                    steps.untaken[steps.untaken[0]] = entry
                break
            node = steps.entries[entry, 1]
            entry = steps.spans[node, 1]
        else:
            entry += 1
    return node


@counting
def _settle(steps: Steps, order: Order, tie: float) -> bool:
    """Move the first unsettled variable to its best place until none is left, or a step is untaken."""
    size, mover, refresh = len(order.variables), 0, True
    while mover < size:
        if refresh:
            for child in range(size):
                if order.stale[child]:
                    waiting = steps.untaken[0]
                    node = _select(steps, order.places, child, order.places[child], child, size)
                    if steps.untaken[0] == waiting:
                        _adopt(steps, order, child, node)
            if steps.untaken[0]:
                return False
            mover, refresh = 0, False
        if order.unsettled[mover]:
            place = _best_place(steps, order, mover, tie)
            if steps.untaken[0]:
                return False
            order.unsettled[mover] = False
            refresh = place != order.places[mover]
            _move(steps, order, mover, place)
        if not refresh:
            mover += 1
    return True


@counting
def _adopt(steps: Steps, order: Order, child: int, node: int) -> None:
    """Give `child` its node. If that is new, the old and the new family are unsettled."""
    if node != order.nodes[child]:
        order.unsettled[child] = True
        for family in (order.nodes[child], node):
            for entry in range(steps.spans[family, 0], steps.spans[family, 1]):
                order.unsettled[steps.entries[entry, 0]] = True
    order.nodes[child], order.stale[child] = node, False


@counting
def _best_place(steps: Steps, order: Order, mover: int, tie: float) -> int:
    """Slide `mover` to the front, then to the back, but not past a required arc. The first best wins."""
    home, best, best_place = order.places[mover], 0.0, order.places[mover]
    for way in (-1, 1):
        place, others = home + way, -steps.scores[order.nodes[mover]]
        while 0 <= place < len(order.variables) and not steps.required[mover, order.variables[place]]:
            passed = order.variables[place]
            if steps.offered[mover, passed]:
                others += steps.scores[_select(steps, order.places, passed, place, mover, place + way)]
                others -= steps.scores[order.nodes[passed]]
                own = _select(steps, order.places, mover, place + (way > 0), mover, place)
                if others + steps.scores[own] > best + tie:
                    best, best_place = others + steps.scores[own], place
            place += way
    return int(best_place)


@counting
def _move(steps: Steps, order: Order, mover: int, place: int) -> None:
    way = 1 if place > order.places[mover] else -1
    for vacant in range(order.places[mover], place, way):
        passed = order.variables[vacant + way]
        order.variables[vacant], order.places[passed] = passed, vacant
        order.stale[passed] |= steps.offered[mover, passed]
        order.stale[mover] = True
    order.variables[place], order.places[mover] = mover, place


@counting
def _shake(steps: Steps, order: Order, uniform: Floats, near: Bools) -> None:
    """Move a random variable, its parents and its children each to a random place."""
    size = len(order.variables)
    centre = int(uniform[size] * size)
    for variable in range(size):
        near[variable] = variable == centre
    for child, node in enumerate(order.nodes):
        for entry in range(steps.spans[node, 0], steps.spans[node, 1]):
            near[child] |= steps.entries[entry, 0] == centre
            near[steps.entries[entry, 0]] |= child == centre
    for mover in range(size):
        if near[mover]:
            first = last = order.places[mover]
            while first > 0 and not steps.required[mover, order.variables[first - 1]]:
                first -= 1
            while last < size - 1 and not steps.required[mover, order.variables[last + 1]]:
                last += 1
            _move(steps, order, mover, first + int(uniform[mover] * (last + 1 - first)))
            order.unsettled[mover] = True
