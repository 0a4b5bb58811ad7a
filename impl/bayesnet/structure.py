"""Equivalence and separation, on flat arrays of arcs: the work follows the arcs, not the pairs."""

import heapq
from collections import defaultdict

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.arcs import Arcs
from twinbench.core.bayesnet.twin import Group
from twinbench.impl.jit.decorators import jit_only, kernel, py_callable
from twinbench.impl.jit.hints import no_unroll


def complete(pdag: Arcs) -> tuple[Arcs, bool]:
    """Direct all edges without a cycle (Dor and Tarsi 1992), and say if that took no new v-structure.

    Sinks are taken off one at a time, and the edges that a sink has left then point into it.
    """
    turns, faithful = _turns(pdag, pdag.undirected())
    return pdag.only(turns[pdag.children] < turns[pdag.parents]), faithful


def extend(pdag: Arcs) -> Arcs | None:
    """A DAG with the skeleton, the arcs and the v-structures of `pdag`, if there is one."""
    dag, faithful = complete(pdag)
    return dag if faithful else None


def _turns(pdag: Arcs, undirected: Bools) -> tuple[Ints, bool]:
    """When each variable is taken off, and whether every one was clean by then."""
    arcs, turns = pdag.only(~undirected), np.full(pdag.size, -1)
    edges, children = pdag.only(undirected), np.bincount(arcs.parents, minlength=pdag.size)
    return turns, _take_sinks(pdag, arcs, edges, edges.starts.copy(), children, turns)


@kernel(no_cfunc_wrapper=True)
def _take_sinks(pdag: Arcs, arcs: Arcs, edges: Arcs, firsts: Ints, children: Ints, turns: Ints) -> bool:
    """The first clean sink goes next, or else the first sink. `turns` is −1 for those that are left."""
    suspects, faithful = list(range(len(turns))), True  # A heap of those that may be clean sinks.
    for turn in range(len(turns)):
        while suspects:
            sink = heapq.heappop(suspects)
            if turns[sink] < 0 and not children[sink] and _is_clean(pdag, arcs, edges, firsts, turns, sink):
                break
        else:
            sink, faithful = 0, False
            while turns[sink] >= 0 or children[sink]:
                sink += 1
        turns[sink] = turn
        for arc in range(arcs.starts[sink], arcs.starts[sink + 1]):
            no_unroll()
            children[arcs.parents[arc]] -= 1
        for arc in range(pdag.starts[sink], pdag.starts[sink + 1]):
            other = pdag.parents[arc]
            if turns[other] < 0 and not children[other]:
                heapq.heappush(suspects, other)
    return faithful


@jit_only
def _is_clean(pdag: Arcs, arcs: Arcs, edges: Arcs, firsts: Ints, turns: Ints, sink: int) -> bool:
    """Whether the other end of each edge that `sink` has left is adjacent to all its other neighbours.

    The edges left start at ``firsts[sink]``, and those that are gone drop out, so a hub passes each once.
    """
    for edge in range(firsts[sink], edges.starts[sink + 1]):
        end = edges.parents[edge]
        if turns[end] >= 0:
            edges.parents[edge] = edges.parents[firsts[sink]]
            firsts[sink] += 1
            continue
        for earlier in range(firsts[sink], edge):
            if not _adjacent(pdag, end, edges.parents[earlier]):
                return False
        for arc in range(arcs.starts[sink], arcs.starts[sink + 1]):
            if not _adjacent(pdag, end, arcs.parents[arc]):
                return False
    return True


@jit_only
def _adjacent(graph: Arcs, a: int, b: int) -> bool:
    return _find(graph, a, b) >= 0 or _find(graph, b, a) >= 0


@jit_only
def _find(graph: Arcs, parent: int, child: int) -> int:
    """The index of an arc, or −1. By hand, since ``np.searchsorted`` is slow to compile."""
    low, high = int(graph.starts[child]), int(graph.starts[child + 1])
    while low < high:
        middle = (low + high) // 2
        if graph.parents[middle] == parent:
            return middle
        low, high = (middle + 1, high) if graph.parents[middle] < parent else (low, middle)
    return -1


def cpdag(dag: Arcs) -> Arcs:
    """Label arcs as compelled or reversible, a child at a time, from its latest parent (Chickering 1995)."""
    reversible = np.zeros(len(dag.parents), bool)
    turns = _turns(dag, reversible)[0]
    _label(dag, np.argsort(-turns), turns, np.diff(dag.starts), reversible)
    parents, children = (dag.parents, dag.children[reversible]), (dag.children, dag.parents[reversible])
    return Arcs.between(np.concatenate(parents), np.concatenate(children), dag.size)


@py_callable
def _label(dag: Arcs, order: Ints, turns: Ints, compelled: Ints, reversible: Bools) -> None:
    """`compelled` counts such arcs into each variable. All are, until they are found `reversible`.

    A child takes over the labels of its latest parent if that has all the child's other parents, and no
    compelled one besides.
    """
    for child in order:
        start, end = dag.starts[child], dag.starts[child + 1]
        if start == end:
            continue
        latest, shared, inherited = dag.parents[start], 0, 0
        for arc in range(start, end):
            if turns[dag.parents[arc]] < turns[latest]:
                latest = dag.parents[arc]
        for arc in range(start, end):
            model = _find(dag, dag.parents[arc], latest)
            if model >= 0:
                shared += 1
                inherited += not reversible[model]
        if shared == end - start - 1 and inherited == compelled[latest]:
            compelled[child] = inherited
            for arc in range(start, end):
                model = _find(dag, dag.parents[arc], latest)
                reversible[arc] = model < 0 or reversible[model]


def d_separated(dag: Arcs, x: Group, y: Group, given: Group) -> bool:
    """Shachter's Bayes ball: it passes a variable that is not given, and bounces back up from one that is."""
    blocked, seen = np.zeros(dag.size, bool), np.zeros((dag.size, 2), bool)
    blocked[list(given)] = True
    _bounce(dag, Arcs.between(dag.children, dag.parents, dag.size), np.array(x, np.int64), blocked, seen)
    return not seen[list(y)].any()


@kernel(no_cfunc_wrapper=True)
def _bounce(dag: Arcs, turned: Arcs, sources: Ints, blocked: Bools, seen: Bools) -> None:
    """``seen[v, 1]`` says that the ball reached v from below, and ``seen[v, 0]`` from above."""
    pending = [2 * source + 1 for source in sources]
    while pending:
        variable, from_below = divmod(pending.pop(), 2)
        if seen[variable, from_below]:
            continue
        seen[variable, from_below] = True
        if not blocked[variable]:
            for arc in range(turned.starts[variable], turned.starts[variable + 1]):
                pending.append(2 * turned.parents[arc])
        if from_below != blocked[variable]:
            for arc in range(dag.starts[variable], dag.starts[variable + 1]):
                pending.append(2 * dag.parents[arc] + 1)


def markov_blanket(dag: Arcs, variable: int) -> Group:
    """The other members of the families that `variable` is in."""
    members = np.zeros(dag.size, bool)
    members[dag.children[dag.parents == variable]] = members[variable] = True
    members[dag.parents[members[dag.children]]] = True
    members[variable] = False
    return tuple(np.flatnonzero(members).tolist())


def covered_reversals(start: Arcs, goal: Arcs) -> list[tuple[int, int]]:
    """Reverse the first covered arc on which the DAGs differ, until there is none.

    A reversal can only cover arcs at its own ends, so just those are looked at again.
    """
    parents, wanted, reversals = list(map(set, start.listed())), goal.listed(), []
    suspects = sorted((a, b) for b, own in enumerate(parents) for a in own.difference(wanted[b]))
    wrong, at = set(suspects), defaultdict(list)
    for arc in suspects:
        for end in arc:
            at[end].append(arc)
    while suspects:
        a, b = arc = heapq.heappop(suspects)
        if arc in wrong and parents[b] == parents[a] | {a}:
            parents[b].remove(a)
            parents[a].add(b)
            wrong.remove(arc)
            reversals.append(arc)
            for other in wrong.intersection(at[a] + at[b]):
                heapq.heappush(suspects, other)
    return reversals
