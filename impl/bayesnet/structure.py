"""Equivalence and separation, on sets of neighbours: the work follows the arcs, not the pairs."""

import heapq

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.dags import causal_order, parents_of
from twinbench.core.bayesnet.twin import Group

Sets = list[set[int]]


class Pdag:
    """A partly directed graph, whose edges can be given directions."""

    def __init__(self, matrix: Bools) -> None:
        into, out_of = _sets(matrix), _sets(matrix.T)
        self.parents = [a - b for a, b in zip(into, out_of, strict=True)]
        self.children = [b - a for a, b in zip(into, out_of, strict=True)]
        self.undirected = [a & b for a, b in zip(into, out_of, strict=True)]
        self.adjacent = [a | b for a, b in zip(into, out_of, strict=True)]
        self.matrix = matrix.copy()

    def direct(self, a: int, b: int) -> bool:
        """Make a − b into a → b, unless it has a direction already or would close a cycle."""
        if b not in self.undirected[a] or self.leads(b, a):
            return False
        self.undirected[a].remove(b)
        self.undirected[b].remove(a)
        self.join(a, b)
        return True

    def join(self, a: int, b: int) -> None:
        """Put in the arc a → b."""
        self.matrix[a, b], self.matrix[b, a] = True, False
        self.children[a].add(b)
        self.parents[b].add(a)
        self.adjacent[a].add(b)
        self.adjacent[b].add(a)

    def leads(self, start: int, end: int) -> bool:
        """Whether arcs lead from `start` to `end`."""
        found, pending = {start}, [start]
        while pending and end not in found:
            new = self.children[pending.pop()] - found
            found |= new
            pending += new
        return end in found

    def close(self) -> Bools:
        """Direct every edge that Meek's four rules compel, in rounds."""
        while True:
            edges = [(a, b) for a, others in enumerate(self.undirected) for b in sorted(others)]
            compelled = [edge for edge in edges if self._compelled(*edge)]
            if not sum(self.direct(*edge) for edge in compelled):
                return self.matrix

    def complete(self) -> bool:
        """Direct all edges without a cycle (Dor and Tarsi 1992). False if that took a new v-structure.

        Sinks are taken off one at a time, so only `matrix` is of use afterwards.
        """
        left, faithful = set(range(len(self.matrix))), True
        suspects = sorted(left)  # A heap of those that may have become fit to take.
        while left:
            while suspects and not (suspects[0] in left and self._is_clean_sink(suspects[0])):
                heapq.heappop(suspects)
            faithful &= bool(suspects)
            sink = suspects[0] if suspects else min(each for each in left if not self.children[each])
            left.remove(sink)
            for other in self.adjacent[sink]:
                self.matrix[sink, other] = False
                for neighbours in (self.children, self.undirected, self.adjacent):
                    neighbours[other].discard(sink)
                heapq.heappush(suspects, other)
        return faithful

    def _compelled(self, a: int, b: int) -> bool:
        beside, strangers = self.undirected[a] & self.parents[b], self.undirected[a] - self.adjacent[b] - {b}
        return bool(
            self.parents[a] - self.adjacent[b]
            or self.children[a] & self.parents[b]
            or any(beside - self.adjacent[c] - {c} for c in beside)
            or any(self.parents[d] & strangers for d in self.parents[b] & self.adjacent[a])
        )

    def _is_clean_sink(self, sink: int) -> bool:
        return not self.children[sink] and all(
            self.adjacent[sink] - self.adjacent[other] == {other} for other in self.undirected[sink]
        )


def cpdag(dag: Bools) -> Bools:
    """Label arcs as compelled or reversible, a child at a time, from its latest parent (Chickering 1995)."""
    parents = parents_of(dag)
    place = {variable: index for index, variable in enumerate(causal_order(parents))}
    compelled: Sets = [set() for _ in parents]
    result = dag.copy()
    for child in place:
        if own := set(parents[child]):
            latest = max(own, key=place.__getitem__)
            forced = compelled[latest] - own or own.difference(parents[latest], [latest])
            compelled[child] = own if forced else compelled[latest]
            for parent in own - compelled[child]:
                result[child, parent] = True
    return result


def extend(pdag: Bools) -> Bools | None:
    """A DAG with the skeleton, the arcs and the v-structures of `pdag`, if there is one."""
    graph = Pdag(pdag)
    return graph.matrix if graph.complete() else None


def d_separated(dag: Bools, x: Group, y: Group, given: Group) -> bool:
    """Shachter's Bayes ball: it passes a variable that is not given, and bounces back up from one that is."""
    parents, children, blocked = parents_of(dag), parents_of(dag.T), set(given)
    pending = [(variable, True) for variable in x]
    seen = set(pending)
    while pending:
        variable, from_below = pending.pop()
        steps = [] if variable in blocked else [(child, False) for child in children[variable]]
        if from_below != (variable in blocked):
            steps += [(parent, True) for parent in parents[variable]]
        pending += (step for step in steps if step not in seen)
        seen.update(steps)
    return not any((variable, way) in seen for variable in y for way in (True, False))


def markov_blanket(dag: Bools, variable: int) -> Group:
    """The other members of the families that `variable` is in."""
    heads = [variable, *np.flatnonzero(dag[variable]).tolist()]
    return tuple(sorted({*heads, *np.nonzero(dag[:, heads])[0].tolist()} - {variable}))


def covered_reversals(start: Bools, goal: Bools) -> list[tuple[int, int]]:
    """Reverse the first covered arc on which the DAGs differ, until there is none."""
    parents, reversals = _sets(start), []
    wrong = [(a, b) for a, b in np.argwhere(start & ~goal).tolist()]
    while wrong:
        a, b = next((a, b) for a, b in wrong if parents[b] == parents[a] | {a})
        parents[b].remove(a)
        parents[a].add(b)
        wrong.remove((a, b))
        reversals.append((a, b))
    return reversals


def _sets(matrix: Bools) -> Sets:
    return [set(parents) for parents in parents_of(matrix)]
