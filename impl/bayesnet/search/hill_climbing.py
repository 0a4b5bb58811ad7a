"""Greedy hill climbing over DAGs, with an optional tabu list and random restarts.

Each move adds, removes or reverses the arc that gains most. Three things make it fast:

- The score is decomposable, so a move changes the gains of only one or two children, and only those are
  scored again.
- The best move is found lazily. Each child keeps an upper bound on its best gain, and is scanned only if that
  bound could win.
- Each variable keeps a bitset of its ancestors, so one bit says whether a move would close a cycle.

The start must be a DAG that meets the constraints.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Bools, Floats, Ints, Words
from twinbench.core.bayesnet.settings import RESTART_DROPS, Constraints, Search
from twinbench.impl.bayesnet.search.interfaces import LocalScore, tie_tolerance
from twinbench.impl.jit.bits import lowest_bit
from twinbench.impl.jit.decorators import jit_only, py_callable
from twinbench.impl.jit.structs import Struct

_ONE = np.uint64(1)


@dataclass(frozen=True)
class ClimbState(Struct):
    """The current DAG and the gains of its moves. The matrices are ``[child, parent]``."""

    parents: Bools
    parent_bits: Words
    """The same as bitsets."""
    ancestors: Words
    """Bitsets, in which each variable counts as its own ancestor."""
    gains: Floats
    """What each child gains if a parent is added or removed."""
    bounds: Floats
    """An upper bound on the gain of each child's best move: adding, removing or reversing an arc into it."""
    barred: NDArray[np.int32]
    """How often each pair is on the tabu list."""
    scratch: Ints


def hill_climb(score: LocalScore, start: Bools, constraints: Constraints, search: Search) -> Bools:
    """Return the best local optimum. A restart drops random arcs from the best DAG so far."""
    climber = _Climber(score, start, constraints)
    best, best_score = climber.local_optimum(search.tabu)
    for restart in range(search.restarts):
        dag = best.copy()
        dag[best] = search.uniform(restart, int(best.sum())) >= RESTART_DROPS
        climber.go_to(dag | constraints.required)
        dag, total = climber.local_optimum(search.tabu)
        if total > best_score + tie_tolerance(score):
            best, best_score = dag, total
    return best


class _Climber:
    """Keeps a `ClimbState` in step with the score."""

    def __init__(self, score: LocalScore, start: Bools, constraints: Constraints) -> None:
        size = len(start)
        self.score, self.scores = score, np.empty(size)
        self.free, self.max_parents = constraints.free(), constraints.max_parents
        self.at = ClimbState(
            parents=start.T.copy(),
            parent_bits=np.empty((size, size // 64 + 1), np.uint64),
            ancestors=np.empty((size, size // 64 + 1), np.uint64),
            gains=np.empty((size, size)),
            bounds=np.empty(size),
            barred=np.zeros((size, size), np.int32),
            scratch=np.empty((2, size), np.int64),
        )
        self._rescore_all(range(size))

    def go_to(self, dag: Bools) -> None:
        changed = np.flatnonzero((self.at.parents != dag.T).any(axis=1)).tolist()
        self.at.parents[:] = dag.T
        self._rescore_all(changed)

    def local_optimum(self, tabu: int) -> tuple[Bools, float]:
        """Climb, and return the DAG that is reached and its score."""
        if tabu:
            self._climb(tabu)
        self._climb(0)  # The best DAG of a tabu search may have had its best move barred.
        return self.at.parents.T.copy(), float(self.scores.sum())

    def _rescore(self, child: int, threaded: bool = False) -> None:
        parents, free, gains = self.at.parents[child], self.free[child], self.at.gains[child]
        self.scores[child] = self.score.gains(child, parents, free, self.max_parents, gains, threaded)

    def _rescore_all(self, children: range | list[int]) -> None:
        self.score.data.workers(int(self.free[children].sum())).each(self._rescore, children)
        _rebuild(self.at)

    def _climb(self, tabu: int) -> None:
        """Make the best move until more than `tabu` in a row bring no new best, and then undo those."""
        at, tie = self.at, tie_tolerance(self.score)
        recent: deque[tuple[int, int]] = deque()
        since_best: list[tuple[int, int, bool]] = []
        above_best, best = 0.0, self.scores.sum()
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
                self._rescore(changed, threaded=True)
                _raise_bounds(at, changed)
            if not since_best:
                # Among nearly collinear columns a gain can be a rounding error, and lead in a circle.
                before, best = best, self.scores.sum()
                if best <= before:
                    break
            else:
                recent.append((child, parent))
                _mark_tabu(at, child, parent, 1)
            if len(recent) > tabu:
                _mark_tabu(at, *recent.popleft(), -1)
        for pair in recent:
            _mark_tabu(at, *pair, -1)
        for child, parent, reverse in since_best:
            at.parents[child, parent] ^= True
            at.parents[parent, child] ^= reverse
        if since_best:
            self._rescore_all(sorted({end for move in since_best for end in move[: 1 + move[2]]}))


@py_callable
def _mark_tabu(at: ClimbState, a: int, b: int, times: int) -> None:
    """Put a pair on the tabu list, or take it off if `times` is −1."""
    at.barred[a, b] += times
    at.barred[b, a] += times
    at.bounds[a] = at.bounds[b] = np.inf


@py_callable
def _raise_bounds(at: ClimbState, changed: int) -> None:
    """Allow for the new gains of `changed`. They also count in the reversal of any arc out of it."""
    at.bounds[changed] = np.inf
    for child in range(len(at.bounds)):
        if _has(at.parent_bits[child], changed):
            at.bounds[child] = max(at.bounds[child], at.gains[child, changed] + at.gains[changed, child])


@py_callable
def _best_move(at: ClimbState, tie: float) -> tuple[int, int, bool, float]:
    """Return the first move within `tie` of the best, as (child, parent, whether it reverses, gain).

    The child is −1 if no move is legal.
    """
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
def _first_move(at: ClimbState, child: int, enough: float) -> tuple[int, bool, float]:
    """Return the first legal move into `child` that gains `enough`, or else −1 with the best gain."""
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
    """Whether `parent` is an ancestor of another of `parents`, so that its arc cannot be reversed."""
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
def _move(at: ClimbState, child: int, parent: int, reverse: bool) -> None:
    """Add, remove or reverse the arc. Bounds are reset where a lost path may make more moves legal."""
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
        _find_ancestors(at.parent_bits, at.ancestors, at.scratch[0], at.scratch[1])


@py_callable
def _rebuild(at: ClimbState) -> None:
    """Recompute the bitsets from `parents`, and reset the bounds."""
    for child in range(len(at.bounds)):
        at.bounds[child] = np.inf
        for word in range(at.parent_bits.shape[1]):
            at.parent_bits[child, word] = 0
        for parent in range(len(at.bounds)):
            if at.parents[child, parent]:
                _flip(at.parent_bits[child], parent)
    _find_ancestors(at.parent_bits, at.ancestors, at.scratch[0], at.scratch[1])


@jit_only
def _find_ancestors(parent_bits: Words, ancestors: Words, stack: Ints, done: Ints) -> None:
    """Fill `ancestors` by a depth-first search, in which a variable is done once all its parents are."""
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
