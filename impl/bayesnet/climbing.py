"""Hill climbing over DAGs.

A move changes the parents of one or two children, so only their gains are counted again. Each child keeps a
bound on its best move, and is looked at only when the bound could win. Bit sets of ancestors answer whether a
move would close a cycle.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Bools, Floats, Ints, Words
from twinbench.core.bayesnet.settings import RESTART_DROPS, Search
from twinbench.impl.bayesnet.gains import Scorer
from twinbench.impl.jit.bits import lowest_bit
from twinbench.impl.jit.decorators import jit_only, py_callable
from twinbench.impl.jit.structs import Struct

_ONE = np.uint64(1)


@dataclass(frozen=True)
class Position(Struct):
    """A DAG and its moves. Matrices are ``[child, parent]``."""

    parents: Bools
    parent_bits: Words
    ancestors: Words
    """Bit sets, in which each variable counts as its own ancestor."""
    gains: Floats
    bounds: Floats
    """At least the gain of each child's best move: adding, removing or reversing an arc into it."""
    barred: NDArray[np.int32]
    """How often each pair is on the tabu list."""
    queue: Ints


def hill_climb(scorer: Scorer, start: Bools, search: Search) -> Bools:
    """The best local optimum: from `start`, and then from the best so far with some arcs dropped."""
    climber = _Climber(scorer, start)
    best, best_score = climber.summit(search.tabu)
    for turn in range(search.restarts):
        dag = best.copy()
        dag[best] = search.uniform(turn, int(best.sum())) >= RESTART_DROPS
        climber.go_to(dag | scorer.constraints.required)
        dag, score = climber.summit(search.tabu)
        if score > best_score + scorer.tie:
            best, best_score = dag, score
    return best


class _Climber:
    def __init__(self, scorer: Scorer, start: Bools) -> None:
        size = len(start)
        self.scorer, self.scores = scorer, np.empty(size)
        self.at = Position(
            start.T.copy(),
            np.empty((size, size // 64 + 1), np.uint64),
            np.empty((size, size // 64 + 1), np.uint64),
            np.empty((size, size)),
            np.empty(size),
            np.zeros((size, size), np.int32),
            np.empty((2, size), np.int64),
        )
        self._rescore(range(size))

    def go_to(self, dag: Bools) -> None:
        changed = np.flatnonzero((self.at.parents != dag.T).any(axis=1)).tolist()
        self.at.parents[:] = dag.T
        self._rescore(changed)

    def summit(self, tabu: int) -> tuple[Bools, float]:
        """Climb to a local optimum. The best DAG of a tabu search may have had its best move barred."""
        if tabu:
            self._climb(tabu)
        self._climb(0)
        return self.at.parents.T.copy(), float(self.scores.sum())

    def _rescore(self, children: range | list[int]) -> None:
        def rescore(child: int) -> None:
            self.scores[child] = self.scorer.gains(
                child, self.at.parents[child], self.at.gains[child], alone=True
            )

        self.scorer.counter.each(rescore, children, int(self.scorer.free[children].sum()))
        _survey(self.at)

    def _climb(self, tabu: int) -> None:
        at, tie = self.at, self.scorer.tie
        recent: deque[tuple[int, int]] = deque()
        since_best: list[tuple[int, int, bool]] = []
        above_best = 0.0
        while True:
            child, parent, reverse, gain = _best_move(at, tie)
            above_best += gain
            if child < 0 or (above_best <= tie and len(since_best) == tabu):
                break
            if above_best > tie:
                above_best, since_best = 0.0, []
            else:
                since_best.append((child, parent, reverse))
            _move(at, child, parent, reverse)
            for changed in (child, parent) if reverse else (child,):
                self.scores[changed] = self.scorer.gains(changed, at.parents[changed], at.gains[changed])
                _lift(at, changed)
            if since_best:
                recent.append((child, parent))
                _bar(at, child, parent, 1)
            if len(recent) > tabu:
                _bar(at, *recent.popleft(), -1)
        for pair in recent:
            _bar(at, *pair, -1)
        for child, parent, reverse in since_best:
            at.parents[child, parent] ^= True
            at.parents[parent, child] ^= reverse
        if since_best:
            self._rescore(sorted({end for move in since_best for end in move[: 1 + move[2]]}))


@py_callable
def _bar(at: Position, a: int, b: int, times: int) -> None:
    at.barred[a, b] += times
    at.barred[b, a] += times
    at.bounds[a] = at.bounds[b] = np.inf


@py_callable
def _lift(at: Position, changed: int) -> None:
    """Let the bounds allow for the new gains of `changed`, which also count in reversing an arc out of it."""
    at.bounds[changed] = np.inf
    for child in range(len(at.bounds)):
        if _has(at.parent_bits[child], changed):
            at.bounds[child] = max(at.bounds[child], at.gains[child, changed] + at.gains[changed, child])


@py_callable
def _best_move(at: Position, tie: float) -> tuple[int, int, bool, float]:
    """The first move within `tie` of the best: its child, its parent, whether it reverses, and its gain."""
    best = -np.inf
    for child in range(len(at.bounds)):
        if at.bounds[child] >= best - tie and at.bounds[child] > -np.inf:
            at.bounds[child] = _first_move(at, child, np.inf)[2]
            best = max(best, at.bounds[child])
    for child in range(len(at.bounds)):
        if at.bounds[child] >= best - tie and best > -np.inf:
            parent, reverse, gain = _first_move(at, child, best - tie)
            return child, parent, reverse, gain
    return -1, -1, False, 0.0


@jit_only
def _first_move(at: Position, child: int, enough: float) -> tuple[int, bool, float]:
    """The first legal move into `child` that gains `enough`, or failing that the best gain."""
    best, gains, parents = -np.inf, at.gains[child], at.parents[child]
    for parent in range(len(gains)):
        gain = gains[parent]
        if (
            not (parents[parent] or gain > best)
            or at.barred[child, parent]
            or _has(at.ancestors[parent], child)
        ):
            continue
        if gain >= enough:
            return parent, False, gain
        best = max(best, gain)
        if parents[parent] and (gain := gain + at.gains[parent, child]) > best:
            if _has_detour(at.parent_bits[child], at.ancestors, parent):
                continue
            if gain >= enough:
                return parent, True, gain
            best = gain
    return -1, False, best


@jit_only
def _has_detour(parents: Words, ancestors: Words, parent: int) -> bool:
    """Whether `parent` leads to another of `parents`."""
    for word, bits in enumerate(parents):
        while bits:
            other = word * 64 + lowest_bit(bits)
            bits &= bits - _ONE
            if other != parent and _has(ancestors[other], parent):
                return True
    return False


@jit_only
def _has(bits: Words, variable: int) -> bool:
    return bool(bits[np.uint64(variable >> 6)] >> np.uint64(variable & 63) & _ONE)


@jit_only
def _flip(bits: Words, variable: int) -> None:
    bits[variable >> 6] ^= _ONE << np.uint64(variable & 63)


@py_callable
def _move(at: Position, child: int, parent: int, reverse: bool) -> None:
    """Flip the arc. Where a path is gone, new moves may be legal, so those bounds are lifted."""
    added = at.parents[child, parent] = not at.parents[child, parent]
    _flip(at.parent_bits[child], parent)
    if reverse:
        at.parents[parent, child] = True
        _flip(at.parent_bits[parent], child)
    for variable in range(len(at.bounds)):
        below = _has(at.ancestors[variable], child)
        if not added and (below or _has(at.ancestors[parent], variable)):
            at.bounds[variable] = np.inf
        if added and below:
            for word in range(at.ancestors.shape[1]):
                at.ancestors[variable, word] |= at.ancestors[parent, word]
    if not added:
        _find_ancestors(at.parent_bits, at.ancestors, at.queue[0], at.queue[1])


@py_callable
def _survey(at: Position) -> None:
    """Work out all else from `parents`."""
    for child in range(len(at.bounds)):
        at.bounds[child] = np.inf
        for word in range(at.parent_bits.shape[1]):
            at.parent_bits[child, word] = 0
        for parent in range(len(at.bounds)):
            if at.parents[child, parent]:
                _flip(at.parent_bits[child], parent)
    _find_ancestors(at.parent_bits, at.ancestors, at.queue[0], at.queue[1])


@jit_only
def _find_ancestors(parent_bits: Words, ancestors: Words, stack: Ints, done: Ints) -> None:
    """Depth first: a variable is done once all its parents are."""
    size, words = ancestors.shape
    for variable in range(size):
        done[variable] = False
    for root in range(size):
        depth, stack[0] = 0, root
        while depth >= 0 and not done[root]:
            child, waiting = stack[depth], -1
            for word in range(words):
                ancestors[child, word] = 0
            for parent_word in range(words):
                bits = parent_bits[child, parent_word]
                while bits and waiting < 0:
                    parent = parent_word * 64 + lowest_bit(bits)
                    bits &= bits - _ONE
                    waiting = -1 if done[parent] else parent
                    for word in range(words):
                        ancestors[child, word] |= ancestors[parent, word]
            if waiting < 0:
                _flip(ancestors[child], child)
                done[child] = True
                depth -= 1
            else:
                depth += 1
                stack[depth] = waiting
