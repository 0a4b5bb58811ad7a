"""A class of equivalent DAGs, kept as a CPDAG that is cheap to change by one arc.

The textbook way to apply an operator of GES extends the whole graph to a DAG, and then finds that DAG's
CPDAG. Here only the undirected components at the operator's ends are directed, and the labels of arcs
(Chickering 1995) are revised downwards from there, for as long as they change.
"""

from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.settings import MOST_PARENT_SETS, TooManyParentSetsError

Members = frozenset[int]

NOBODY: Members = frozenset()


@dataclass(frozen=True)
class EquivalenceClass:
    """A CPDAG and one DAG of its class. Each list has a set for each variable."""

    parents: list[Members]
    """The parents in that DAG."""
    compelled: list[Members]
    """The parents in every DAG of the class."""
    neighbours: list[Members]
    """The other ends of the undirected edges."""
    successors: list[Members]
    """The children in any DAG of the class."""

    @classmethod
    def of(cls, parents: Collection[Iterable[int]]) -> "EquivalenceClass":
        """Return the class of the DAG in which the variables have these parents."""
        empty = cls(*([NOBODY] * len(parents) for _ in range(4)))
        return empty.changed(dict(enumerate(map(frozenset, parents))))[0]

    def parent_sets(self, child: int) -> list[Members]:
        """Return the parents that `child` has in some DAG: the compelled ones and a clique of neighbours."""
        cliques = [(self.compelled[child], self.neighbours[child])]
        for parents, candidates in cliques:
            for added in candidates:
                later = frozenset(v for v in candidates & self.neighbours[added] if v > added)
                cliques.append((parents | {added}, later))
            if len(cliques) > MOST_PARENT_SETS:
                raise TooManyParentSetsError
        return [parents for parents, _ in cliques]

    def reached(self, start: int, avoided: Members) -> dict[int, int]:
        """Map each variable on a semi-directed path from `start` to the one before it on that path."""
        before, queue, successors = {start: start}, [start], self.successors
        for variable in queue:
            for following in successors[variable]:
                if following not in before and following not in avoided:
                    before[following] = variable
                    queue.append(following)
        return before

    def redirected(self, child: int, parents: Members) -> dict[int, Members]:
        """Return the families to change so that the DAG gives `child` one of its `parent_sets`."""
        if parents == self.parents[child]:
            return {}
        first = [*(parents - self.compelled[child]), child]
        found = self._remove_sinks(self._component([child]), kept=frozenset(first))
        return found | {v: self.compelled[v].union(first[:place]) for place, v in enumerate(first)}

    def member(self, arcs: Bools, around: Collection[int]) -> dict[int, Members] | None:
        """Return the families of a DAG of the class that has only `arcs`, or None if there is none.

        Only the undirected components of the variables `around` are looked at.
        """
        component = self._component(around)
        if not all(arcs[parent, child] for child in around for parent in self.compelled[child]):
            return None
        found = self._remove_sinks(component, arcs=arcs)
        return found if len(found) == len(component) else None

    def changed(self, families: dict[int, Members]) -> tuple["EquivalenceClass", set[int]]:
        """Return the class of the DAG with these new families, and the variables whose edges differ in it."""
        new = EquivalenceClass(self.parents[:], self.compelled[:], self.neighbours[:], self.successors[:])
        for child, parents in families.items():
            new.parents[child] = parents
        relabelled, queue = set(), deque(families)
        for child in families:
            queue += self.successors[child]
        while queue:
            relabelled.add(child := queue.popleft())
            if (compelled := new._compelled_parents(child)) != new.compelled[child]:
                new.compelled[child] = compelled
                queue += self.successors[child]
                queue += (other for other, parents in families.items() if child in parents)
        touched = set()
        for child in relabelled:
            if new.parents[child] is self.parents[child] and new.compelled[child] is self.compelled[child]:
                continue
            for other in new.parents[child] | self.parents[child]:
                if (marks := new._marks(other, child)) != self._marks(other, child):
                    touched |= {other, child}
                    new._mark(other, child, *marks)
                    new._mark(child, other, *reversed(marks))
        return new, touched

    def _compelled_parents(self, child: int) -> Members:
        """A child inherits the labels of a parent that has all its other parents, and no compelled other."""
        parents = self.parents[child]
        for parent in parents:
            if len(parents - self.parents[parent]) == 1 and self.compelled[parent] <= parents:
                return self.compelled[parent]
        return parents

    def _marks(self, a: int, b: int) -> tuple[bool, bool]:
        """Return whether some DAG of the class has a → b, and whether some has b → a."""
        forwards, backwards = a in self.parents[b], b in self.parents[a]
        return (
            forwards or (backwards and b not in self.compelled[a]),
            backwards or (forwards and a not in self.compelled[b]),
        )

    def _mark(self, a: int, b: int, forwards: bool, backwards: bool) -> None:
        for sets, present in (self.successors, forwards), (self.neighbours, forwards and backwards):
            sets[a] = sets[a] | {b} if present else sets[a] - {b}

    def _component(self, starts: Collection[int]) -> set[int]:
        """Return the variables that undirected edges join to `starts`."""
        found, queue = set(starts), list(starts)
        for variable in queue:
            more = self.neighbours[variable] - found
            found |= more
            queue += more
        return found

    def _remove_sinks(
        self, component: set[int], kept: Members = NOBODY, arcs: Bools | None = None
    ) -> dict[int, Members]:
        """Direct the edges of a component with no new v-structure (Dor and Tarsi 1992). Return the families.

        A variable can be a sink if its remaining neighbours are a clique, and `arcs` lets them point to it.
        The component is chordal, so without `arcs` all variables are removed but for the clique `kept`.
        """
        left, families, pending = set(component), {}, component - kept
        while pending:
            sinks, pending = pending, set()
            for sink in sinks:
                around = self.neighbours[sink] & left
                if all(
                    len(around - self.neighbours[other]) == 1 and (arcs is None or arcs[other, sink])
                    for other in around
                ):
                    families[sink] = self.compelled[sink] | around
                    left.remove(sink)
                    pending |= around
            pending = (pending & left) - kept
        return families
