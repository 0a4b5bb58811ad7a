"""A partially directed acyclic graph (PDAG) whose edges can be directed one by one, and Meek's rules.

It keeps sets of neighbours, so a rule looks only at the two ends of an edge, and never at a whole matrix.
"""

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.arcs import Arcs, Parents
from twinbench.core.bayesnet.dags import adjacency_of, parents_of
from twinbench.core.bayesnet.settings import Constraints
from twinbench.impl.bayesnet.equivalence import cpdag

Sets = list[set[int]]


class Pdag:
    """A partly directed graph, whose edges can be given directions."""

    def __init__(self, parents: Parents) -> None:
        into, out_of = list(map(set, parents)), _children(parents)
        self.parents = list(map(set.difference, into, out_of))
        self.children = list(map(set.difference, out_of, into))
        self.undirected = list(map(set.intersection, into, out_of))
        self.adjacent = list(map(set.union, into, out_of))

    def matrix(self) -> Bools:
        """Return the graph as it now stands, with each undirected edge set both ways."""
        return adjacency_of(list(map(set.union, self.parents, self.undirected)))

    def direct(self, a: int, b: int) -> bool:
        """Turn a − b into a → b, unless it is directed or that would close a cycle. Return whether it did."""
        if b not in self.undirected[a] or self.leads(b, a):
            return False
        self.undirected[a].remove(b)
        self.undirected[b].remove(a)
        self.join(a, b)
        return True

    def join(self, a: int, b: int) -> None:
        """Add the arc a → b."""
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

    def apply_meek_rules(self) -> None:
        """Direct every edge that one of the four rules compels, in rounds, until none is left."""
        while True:
            edges = [(a, b) for a, others in enumerate(self.undirected) for b in sorted(others)]
            compelled = [edge for edge in edges if self._compelled(*edge)]
            if not sum(self.direct(*edge) for edge in compelled):
                return

    def _compelled(self, a: int, b: int) -> bool:
        """Whether rule 1, 2, 3 or 4 compels a → b."""
        between, far_from_b = (
            self.undirected[a] & self.parents[b],
            self.undirected[a] - self.adjacent[b] - {b},
        )
        return bool(
            self.parents[a] - self.adjacent[b]
            or self.children[a] & self.parents[b]
            or any(between - self.adjacent[c] - {c} for c in between)
            or any(self.parents[d] & far_from_b for d in self.parents[b] & self.adjacent[a])
        )


def constrained_class(dag: Bools, constraints: Constraints) -> Bools:
    """Return the CPDAG of `dag`, with the further directions that the constraints force."""
    found, known = cpdag(Arcs.of(dag)).matrix(), dag & (constraints.required | ~constraints.allowed.T)
    if not known.any():
        return found
    graph = Pdag(parents_of(found & ~known.T))
    graph.apply_meek_rules()
    return graph.matrix()


def _children(parents: Parents) -> Sets:
    children: Sets = [set() for _ in parents]
    for child, own in enumerate(parents):
        for parent in own:
            children[parent].add(child)
    return children
