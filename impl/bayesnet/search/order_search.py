"""The search of ``auto``: best order score search (BOSS; Andrews et al. 2023), as an iterated local search.

An order of the variables stands for a DAG, in which each variable has the parents that a selector picks from
those before it. The search moves one variable at a time to its best place, until no move helps. Each restart
then disturbs the neighbourhood of one variable, settles the order again, and is kept or undone. Last,
connected components that gain too little are dropped, so that independent columns get no arcs.

``order_moves.py`` has the moves, and ``selectors.py`` says what the search asks of a selector.

Threads and ranks each hold the whole search, and try the next restarts at once. The first restart that is
kept counts: all repeat it, and try the later ones again. So the result is that of a single thread.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from twinbench.core.arrays import Bools, Ints, Words
from twinbench.core.bayesnet.dags import adjacency_of
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.core.ranks import Ranks
from twinbench.impl.bayesnet.search.order import CURRENT, KEPT, Order, new_order
from twinbench.impl.bayesnet.search.order_moves import disturb, select_stale, settle
from twinbench.impl.bayesnet.search.selectors import Families, Selector, is_explored
from twinbench.impl.bayesnet.separation import components
from twinbench.impl.jit import threads
from twinbench.impl.jit.decorators import jit_only, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.stream import draw
from twinbench.impl.jit.structs import Struct

FIRST_BATCH = 4
"""Each thread tries this many restarts before all compare notes, and twice as many each time none is kept."""

_TURN, _MOVER, _UNEXPLORED = range(3)
_ALONE = Ranks()


@dataclass(frozen=True)
class _Restarts(Struct):
    """The settings of a search, and how far one thread has come. Turn 0 settles the first order."""

    seed: Words
    tucks: int
    most_loss: float
    tie: float
    progress: Ints
    """The turn; the first variable to move in it, or −1 if it has not begun; and how many children have a
    node to explore. They are listed in `scratch`, above their nodes."""
    scratch: Ints
    outdated: Bools
    """Whether a child has explored a node since the kept order was found."""


def order_search(
    selectors: Sequence[Selector],
    start: Sequence[int],
    constraints: Constraints,
    search: Search,
    tie: float,
    ranks: Ranks = _ALONE,
) -> Bools:
    """Return the best DAG found from the order `start`, which must agree with the required arcs.

    Each of `selectors` serves a thread. All `ranks` must have equally many, and need no other's data.
    """
    bare, workers = selectors[0].graph.scores[: len(start)].copy(), len(selectors) * ranks.size
    bonds, patience = constraints.edges()[1], search.reordering.patience or search.restarts
    searches = [_Search(selector, new_order(start, bonds), search, tie) for selector in selectors]

    def attempt(kept: int, turns: range, thread: int) -> int:
        searches[thread].keep(kept)
        return searches[thread].first_to_keep(turns[ranks.rank * len(searches) + thread :: workers])

    kept, turn, batch = 0, 1, FIRST_BATCH
    while turn < (stop := min(search.restarts, kept + patience) + 1):
        turns = range(turn, stop if workers == 1 else min(stop, turn + batch * workers))
        found = threads.each(partial(attempt, kept, turns), range(len(searches)), len(searches))
        first = int(ranks.min(np.array([min(found)]))[0])
        kept, turn, batch = (
            (first, first + 1, FIRST_BATCH) if first in turns else (kept, turns.stop, 2 * batch)
        )
    searches[0].keep(kept)
    graph, nodes = selectors[0].graph, searches[0].order.nodes[KEPT]
    dag = adjacency_of(
        [graph.entries[begin:end, 0].tolist() for begin, end in graph.spans[nodes, :2].tolist()]
    )
    labels = components(dag & ~constraints.required)
    weak = np.bincount(labels, graph.scores[nodes] - bare)[labels] < search.least_gain
    dag[:, weak] = constraints.required[:, weak]
    return dag


class _Search:
    """One thread's copy of the search."""

    def __init__(self, selector: Selector, order: Order, search: Search, tie: float) -> None:
        self.order, self._selector, settings = order, selector, search.reordering
        seed, scratch = np.array([search.seed], np.uint64), np.empty((2, len(order.variables)), np.int64)
        self._restarts = _Restarts(
            seed,
            settings.tucks,
            settings.most_loss,
            tie,
            np.zeros(3, np.int64),
            scratch,
            np.zeros(len(order.variables), bool),
        )
        self._margin, self._best = -tie if settings.keeps_ties else tie, -np.inf
        self._kept = self._found = -1
        """The last turn that was kept, and the one whose result `order` holds."""

    def first_to_keep(self, turns: range) -> int:
        """Try each turn on the kept order. Return the first that ends well enough, or one past them all."""
        return self._run(turns, self._best + self._margin)

    def keep(self, turn: int) -> None:
        """Make the result of `turn` the kept order, unless it is already."""
        if turn != self._kept:
            if turn != self._found:
                self._run(range(turn, turn + 1), -np.inf)
            order, self._kept = self.order, turn
            order.kept[:], order.nodes[KEPT] = order.variables, order.nodes[CURRENT]
            self._restarts.outdated[:] = False
            self._best = max(self._best, float(self._selector.graph.scores[order.nodes[KEPT]].sum()))

    def _run(self, turns: range, enough: float) -> int:
        progress = self._restarts.progress
        progress[:] = turns.start, -1, 0
        while not _try_turns(
            self._selector.graph, self.order, self._restarts, turns.stop, turns.step, enough
        ):
            self._selector.explore_nodes(*self._restarts.scratch[:, : progress[_UNEXPLORED]].tolist())
        turn = int(progress[_TURN])
        self._found = turn if turn in turns else -1
        return turn if turn in turns else np.iinfo(np.int64).max


@py_callable
def _try_turns(
    graph: Families, order: Order, restarts: _Restarts, stop: int, step: int, enough: float
) -> bool:
    """Go through the turns before `stop`, until one ends with a score of `enough`.

    Return False if it stopped for nodes to be explored. Once they are, another call goes on from there.
    """
    progress, size = restarts.progress, len(order.variables)
    while progress[_TURN] < stop:
        begins = progress[_MOVER] < 0
        if begins:
            progress[_MOVER] = 0
            if progress[_TURN]:
                for place, variable in enumerate(order.kept):
                    no_unroll()
                    order.variables[place], order.places[variable] = variable, place
                    order.nodes[CURRENT, variable] = order.nodes[KEPT, variable]
                    order.stale[variable] = restarts.outdated[variable]
                key = draw(restarts.seed[0], np.uint64(progress[_TURN]))
                progress[_MOVER] = (disturb(graph, order, key, restarts.tucks, restarts.scratch) + 1) % size
        select_stale(graph, order)
        if begins and _list_unexplored(graph, order, restarts):
            return False
        settle(graph, order, progress[_MOVER], restarts.most_loss, restarts.tie)
        if _list_unexplored(graph, order, restarts):
            return False
        total = 0.0
        for node in order.nodes[CURRENT]:
            no_unroll()
            total += graph.scores[node]
        if total >= enough:
            break
        progress[_TURN], progress[_MOVER] = progress[_TURN] + step, -1
    return True


@jit_only
def _list_unexplored(graph: Families, order: Order, restarts: _Restarts) -> bool:
    """Return whether any family has yet to be explored. Its child must then select, and move, again."""
    count = ZERO
    for child, node in enumerate(order.nodes[CURRENT]):
        no_unroll()
        if not is_explored(graph, node):
            restarts.scratch[0, count], restarts.scratch[1, count] = child, node
            order.stale[child] = order.to_move[child] = restarts.outdated[child] = True
            count += 1
    restarts.progress[_UNEXPLORED] = count
    return bool(count)
