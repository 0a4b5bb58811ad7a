"""Markov equivalence: CPDAGs, their consistent extensions, covered reversals, and Hamming distance.

The algorithms are those of Chickering (1995) and of Dor and Tarsi (1992). They are fast on large graphs
because they run on sorted arrays of arcs, so the work follows the arcs and not the pairs of variables. The
directed part of each graph must be acyclic.
"""

import heapq
from collections import defaultdict

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.arcs import Arcs
from twinbench.impl.jit.decorators import jit_only, kernel, py_callable
from twinbench.impl.jit.hints import no_unroll


def complete(pdag: Arcs) -> tuple[Arcs, bool]:
    """Direct all edges without a cycle (Dor and Tarsi 1992). Also return whether that added no v-structure.

    Sinks are removed one at a time, and the undirected edges that a sink still has then point into it. A sink
    is *safe* if that adds no v-structure.
    """
    turns, consistent = _removal_turns(pdag, pdag.undirected())
    return pdag.only(turns[pdag.children] < turns[pdag.parents]), consistent


def extend(pdag: Arcs) -> Arcs | None:
    """Return a DAG with the skeleton, the arcs and the v-structures of `pdag`, if there is one."""
    dag, consistent = complete(pdag)
    return dag if consistent else None


def _removal_turns(pdag: Arcs, undirected: Bools) -> tuple[Ints, bool]:
    """Return the turn at which each variable is removed, and whether every one was a safe sink by then."""
    arcs, turns = pdag.only(~undirected), np.full(pdag.size, -1)
    edges, children = pdag.only(undirected), np.bincount(arcs.parents, minlength=pdag.size)
    return turns, _remove_sinks(pdag, arcs, edges, edges.starts.copy(), children, turns)


@kernel(no_cfunc_wrapper=True)
def _remove_sinks(pdag: Arcs, arcs: Arcs, edges: Arcs, firsts: Ints, children: Ints, turns: Ints) -> bool:
    """Remove the first safe sink each time, or else the first sink. `turns` is −1 for those that are left."""
    queue, consistent = list(range(len(turns))), True  # This heap holds all that may be safe sinks.
    for turn in range(len(turns)):
        while queue:
            sink = heapq.heappop(queue)
            if turns[sink] < 0 and not children[sink] and _is_safe(pdag, arcs, edges, firsts, turns, sink):
                break
        else:
            sink, consistent = 0, False
            while turns[sink] >= 0 or children[sink]:
                sink += 1
        turns[sink] = turn
        for arc in range(arcs.starts[sink], arcs.starts[sink + 1]):
            no_unroll()
            children[arcs.parents[arc]] -= 1
        for arc in range(pdag.starts[sink], pdag.starts[sink + 1]):
            other = pdag.parents[arc]
            if turns[other] < 0 and not children[other]:
                heapq.heappush(queue, other)
    return consistent


@jit_only
def _is_safe(pdag: Arcs, arcs: Arcs, edges: Arcs, firsts: Ints, turns: Ints, sink: int) -> bool:
    """Whether the other end of each edge that `sink` has left is adjacent to all its other neighbours.

    The remaining edges start at ``firsts[sink]``. Removed ones are moved before it, so a hub sees each once.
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
    """Return the index of an arc, or −1. This is by hand, since ``np.searchsorted`` compiles slowly."""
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
    turns = _removal_turns(dag, reversible)[0]
    _label(dag, np.argsort(-turns), turns, np.diff(dag.starts), reversible)
    parents, children = (dag.parents, dag.children[reversible]), (dag.children, dag.parents[reversible])
    return Arcs.between(np.concatenate(parents), np.concatenate(children), dag.size)


@py_callable
def _label(dag: Arcs, order: Ints, turns: Ints, compelled: Ints, reversible: Bools) -> None:
    """Mark the arcs that are `reversible`. `compelled` counts the other arcs into each variable.

    A child inherits the labels of its latest parent if that parent has all the child's other parents, and no
    compelled one besides. Otherwise all arcs into the child are compelled.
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
            same_arc = _find(dag, dag.parents[arc], latest)
            if same_arc >= 0:
                shared += 1
                inherited += not reversible[same_arc]
        if shared == end - start - 1 and inherited == compelled[latest]:
            compelled[child] = inherited
            for arc in range(start, end):
                same_arc = _find(dag, dag.parents[arc], latest)
                reversible[arc] = same_arc < 0 or reversible[same_arc]


def hamming_distance(a: Arcs, b: Arcs) -> int:
    """Return the number of pairs of variables whose edge differs between two partly directed graphs."""
    ends = np.divmod(np.setxor1d(a.keys(), b.keys(), assume_unique=True), a.size)
    return len(np.unique(np.minimum(*ends) * a.size + np.maximum(*ends)))


def covered_reversals(start: Arcs, goal: Arcs) -> list[tuple[int, int]]:
    """Reverse the first covered arc on which the DAGs differ, until there is none.

    A reversal can only cover arcs at its own ends, so just those are looked at again.
    """
    parents, wanted, reversals = list(map(set, start.listed())), goal.listed(), []
    queue = sorted((a, b) for b, own in enumerate(parents) for a in own.difference(wanted[b]))
    wrong, at = set(queue), defaultdict(list)
    for arc in queue:
        for end in arc:
            at[end].append(arc)
    while queue:
        a, b = arc = heapq.heappop(queue)
        if arc in wrong and parents[b] == parents[a] | {a}:
            parents[b].remove(a)
            parents[a].add(b)
            wrong.remove(arc)
            reversals.append(arc)
            for other in wrong.intersection(at[a] + at[b]):
                heapq.heappush(queue, other)
    return reversals
