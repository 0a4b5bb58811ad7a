"""Equivalence and separation. In a partly directed graph, an undirected edge is set both ways."""

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.twin import Group


def reached(graph: Bools, start: Group | list[int]) -> Bools:
    """The variables that arcs lead to from `start`, which is among them."""
    found = np.isin(np.arange(len(graph)), start)
    while (more := graph[found].any(axis=0) & ~found).any():
        found |= more
    return found


def _apart(graph: Bools) -> Bools:
    """The pairs of distinct variables that no edge joins."""
    return ~(graph | graph.T | np.eye(len(graph), dtype=bool))


def v_structures(dag: Bools) -> Bools:
    """The arcs a → c for which some b → c has a and b apart."""
    apart, arcs = _apart(dag), np.zeros_like(dag)
    for a, c in np.argwhere(dag):
        arcs[a, c] = (dag[:, c] & apart[a]).any()
    return arcs


def direct(pdag: Bools, a: int, b: int) -> bool:
    """Make a − b into a → b, in place, unless it has a direction already or would close a cycle."""
    possible = bool(pdag[a, b] and pdag[b, a] and not reached(pdag & ~pdag.T, [b])[a])
    if possible:
        pdag[b, a] = False
    return possible


def meek(pdag: Bools) -> Bools:
    """Direct every edge that Meek's four rules compel, in rounds."""
    pdag, apart = pdag.copy(), _apart(pdag)
    while True:
        arcs, edges = pdag & ~pdag.T, pdag & pdag.T
        compelled = [
            (a, b)
            for a, b in np.argwhere(edges)
            if (arcs[:, a] & apart[b]).any()
            or (arcs[a] & arcs[:, b]).any()
            or apart[np.ix_(edges[a] & arcs[:, b], edges[a] & arcs[:, b])].any()
            or arcs[np.ix_(edges[a] & apart[b], ~apart[a] & arcs[:, b])].any()
        ]
        if not sum(direct(pdag, a, b) for a, b in compelled):
            return pdag


def cpdag(dag: Bools) -> Bools:
    """The skeleton, with the v-structures directed, and then all that follows from them."""
    return meek((dag | dag.T) & ~v_structures(dag).T)


def force_dag(pdag: Bools) -> Bools:
    """Direct all edges without a cycle, and if possible without a new v-structure (Dor and Tarsi 1992)."""
    left, dag, apart = np.ones(len(pdag), bool), pdag.copy(), _apart(pdag)
    arcs, edges = pdag & ~pdag.T, pdag & pdag.T
    while left.any():
        sinks = np.flatnonzero(left & ~arcs[:, left].any(axis=1))
        clean = (v for v in sinks if not apart[np.ix_(edges[v] & left, pdag[:, v] & left)].any())
        sink = next(clean, sinks[0])
        dag[sink, left] = False
        left[sink] = False
    return dag


def extend(pdag: Bools) -> Bools | None:
    """A DAG with the skeleton, the arcs and the v-structures of `pdag`, if there is one."""
    dag = force_dag(pdag)
    return None if (v_structures(dag) & pdag.T).any() else dag


def hamming_distance(a: Bools, b: Bools) -> int:
    """The number of pairs of variables between which the graphs differ, in either direction."""
    return int(np.triu((a != b) | (a != b).T).sum())


def d_separated(dag: Bools, x: Group, y: Group, given: Group) -> bool:
    """Whether `given` cuts `x` from `y` in the moral graph of their ancestors (Lauritzen et al. 1990)."""
    families = (dag | np.eye(len(dag), dtype=bool))[:, reached(dag.T, x + y + given)].astype(float)
    moral = families @ families.T > 0
    moral[:, list(given)] = False
    return not reached(moral, x)[list(y)].any()


def markov_blanket(dag: Bools, variable: int) -> Group:
    """Parents, children, and the children's other parents."""
    members = dag[:, variable] | dag[variable] | dag[:, dag[variable]].any(axis=1)
    return tuple(member for member in np.flatnonzero(members).tolist() if member != variable)


def covered_reversals(start: Bools, goal: Bools) -> list[tuple[int, int]]:
    """While the DAGs differ, one arc on which they do is covered (Chickering 1995): reverse the first."""
    dag, reversals = start.copy(), []
    while (dag != goal).any():
        a, b = next(
            (a, b)
            for a, b in np.argwhere(dag & ~goal).tolist()
            if np.flatnonzero(dag[:, a] != dag[:, b]).tolist() == [a]
        )
        dag[a, b], dag[b, a] = False, True
        reversals.append((a, b))
    return reversals
