"""Equivalence and separation, on sets of neighbours: the work follows the arcs, not the pairs."""

import heapq
from collections import defaultdict
from itertools import chain

from twinbench.core.bayesnet.dags import Parents, causal_order, directed_part
from twinbench.core.bayesnet.twin import Group

Sets = list[set[int]]


class Pdag:
    """A partly directed graph, whose edges can be given directions."""

    def __init__(self, parents: Parents) -> None:
        into, out_of = list(map(set, parents)), _children(parents)
        self.parents = list(map(set.difference, into, out_of))
        self.children = list(map(set.difference, out_of, into))
        self.undirected = list(map(set.intersection, into, out_of))
        self.adjacent = list(map(set.union, into, out_of))

    def listed(self) -> Parents:
        """The graph as it now stands."""
        return tuple(tuple(sorted(each)) for each in map(set.union, self.parents, self.undirected))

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

    def close(self) -> None:
        """Direct every edge that Meek's four rules compel, in rounds."""
        while True:
            edges = [(a, b) for a, others in enumerate(self.undirected) for b in sorted(others)]
            compelled = [edge for edge in edges if self._compelled(*edge)]
            if not sum(self.direct(*edge) for edge in compelled):
                return

    def _compelled(self, a: int, b: int) -> bool:
        beside, strangers = self.undirected[a] & self.parents[b], self.undirected[a] - self.adjacent[b] - {b}
        return bool(
            self.parents[a] - self.adjacent[b]
            or self.children[a] & self.parents[b]
            or any(beside - self.adjacent[c] - {c} for c in beside)
            or any(self.parents[d] & strangers for d in self.parents[b] & self.adjacent[a])
        )


def complete(pdag: Parents) -> tuple[Parents, bool]:
    """Direct all edges without a cycle (Dor and Tarsi 1992), and say if that took no new v-structure.

    Sinks are taken off one at a time, and the edges that a sink has left then point into it.
    """
    arcs, children, dag = directed_part(pdag), [0] * len(pdag), list(pdag)
    for parent in chain.from_iterable(arcs):
        children[parent] += 1
    undirected = {v: set(own).difference(arcs[v]) for v, own in enumerate(pdag) if len(own) > len(arcs[v])}

    def is_clean(sink: int) -> bool:
        pairs = ((a, b) for a in undirected[sink] for b in chain(undirected[sink], arcs[sink]))
        return all(a == b or a in pdag[b] or b in pdag[a] for a, b in pairs)

    left, faithful = set(range(len(pdag))), True
    suspects = [sink for sink in range(len(pdag)) if not children[sink]]  # A heap of those that may be fit.
    while left:
        if suspects:
            sink = heapq.heappop(suspects)
            if children[sink] or sink not in left or (sink in undirected and not is_clean(sink)):
                continue
        else:
            sink, faithful = min(each for each in left if not children[each]), False
        left.remove(sink)
        for parent in arcs[sink]:
            children[parent] -= 1
            if not children[parent]:
                heapq.heappush(suspects, parent)
        if sink in undirected:
            dag[sink] = tuple(sorted(undirected[sink].union(arcs[sink])))
            for other in undirected[sink]:
                undirected[other].remove(sink)
                heapq.heappush(suspects, other)
    return tuple(dag), faithful


def cpdag(dag: Parents) -> Parents:
    """Label arcs as compelled or reversible, a child at a time, from its latest parent (Chickering 1995)."""
    place = {variable: index for index, variable in enumerate(causal_order(dag))}
    compelled, result = [set[int]()] * len(dag), list(map(list, dag))
    for child in place:
        if dag[child]:
            own, latest = set(dag[child]), max(dag[child], key=place.__getitem__)
            if compelled[latest] <= own and len(own.difference(dag[latest])) == 1:
                compelled[child] = compelled[latest]
                for parent in own - compelled[latest]:
                    result[parent].append(child)
            else:
                compelled[child] = own
    return tuple(map(tuple, map(sorted, result)))


def extend(pdag: Parents) -> Parents | None:
    """A DAG with the skeleton, the arcs and the v-structures of `pdag`, if there is one."""
    dag, faithful = complete(pdag)
    return dag if faithful else None


def d_separated(dag: Parents, x: Group, y: Group, given: Group) -> bool:
    """Shachter's Bayes ball: it passes a variable that is not given, and bounces back up from one that is.

    It need not leave the ancestors of the three sets.
    """
    ancestors, blocked = [*x, *y, *given], set(given)
    children: dict[int, list[int]] = {variable: [] for variable in ancestors}
    for child in ancestors:
        for parent in dag[child]:
            if parent not in children:
                ancestors.append(parent)
            children.setdefault(parent, []).append(child)
    pending = [(variable, True) for variable in x]
    seen = set(pending)
    while pending:
        variable, from_below = pending.pop()
        steps = [] if variable in blocked else [(child, False) for child in children[variable]]
        if from_below != (variable in blocked):
            steps += [(parent, True) for parent in dag[variable]]
        pending += (step for step in steps if step not in seen)
        seen.update(steps)
    return not any((variable, way) in seen for variable in y for way in (True, False))


def markov_blanket(dag: Parents, variable: int) -> Group:
    """The other members of the families that `variable` is in."""
    families = [(child, *parents) for child, parents in enumerate(dag) if variable in parents]
    return tuple(sorted(set(dag[variable]).union(*families) - {variable}))


def covered_reversals(start: Parents, goal: Parents) -> list[tuple[int, int]]:
    """Reverse the first covered arc on which the DAGs differ, until there is none.

    A reversal can only cover arcs at its own ends, so just those are looked at again.
    """
    parents, reversals = list(map(set, start)), []
    suspects = sorted((a, b) for b, own in enumerate(parents) for a in own.difference(goal[b]))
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


def _children(parents: Parents) -> Sets:
    children: Sets = [set() for _ in parents]
    for child, own in enumerate(parents):
        for parent in own:
            children[parent].add(child)
    return children
