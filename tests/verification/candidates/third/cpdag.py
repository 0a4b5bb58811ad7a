"""The CPDAG of a DAG."""

from itertools import combinations, pairwise

import networkx as nx
import numpy as np


def right_chickering_labels(dag):
    """Labels the arcs compelled or reversible in one pass in topological order."""
    order = list(nx.topological_sort(nx.from_numpy_array(dag, create_using=nx.DiGraph)))
    place = {v: i for i, v in enumerate(order)}
    parents = [set(np.flatnonzero(column).tolist()) for column in dag.T]
    compelled = [set() for _ in order]
    out = dag.copy()
    for y in order:
        if not parents[y]:
            continue
        x = max(parents[y], key=place.get)
        forced = compelled[x] - parents[y] or parents[y] - parents[x] - {x}
        compelled[y] = parents[y] if forced else compelled[x]
        for z in parents[y] - compelled[y]:
            out[y, z] = True
    return out


def _apart(dag):
    return ~(dag | dag.T | np.eye(len(dag), dtype=bool))


def _colliders(dag):
    return dag & (_apart(dag) @ dag)


def _all_pairs(items):
    return combinations(items, 2)


def _sweep(dag, fixed, pairs=_all_pairs):
    """One pass of Meek's rules over the open arcs, in place; says whether it fixed any."""
    apart, changed = _apart(dag), False
    for a, b in np.argwhere(dag & ~fixed):
        loose = (dag[a] & ~fixed[a]) | (dag[:, a] & ~fixed[:, a])
        if (
            (fixed[:, a] & apart[b]).any()
            or (fixed[a] & fixed[:, b]).any()
            or any(apart[c, d] for c, d in pairs(np.flatnonzero(loose & fixed[:, b])))
        ):
            fixed[a, b] = changed = True
    return changed


def wrong_sweep_limit(dag):
    """Runs at most 20 sweeps of Meek's rules, too few for a long tail numbered against its arcs."""
    fixed = _colliders(dag)
    for _ in range(20):
        if not _sweep(dag, fixed):
            break
    return dag | (dag & ~fixed).T


def wrong_consecutive_pairs(dag):
    """Tries only consecutive pairs in Meek's third rule, and misses a pair with another between them."""
    fixed = _colliders(dag)
    while _sweep(dag, fixed, pairwise):
        pass
    return dag | (dag & ~fixed).T


def wrong_int8_product(dag):
    """Finds colliders by an int8 matrix product, which goes negative with 129 unlinked parents."""
    fixed = dag & (_apart(dag).astype(np.int8) @ dag.astype(np.int8) > 0)
    while _sweep(dag, fixed):
        pass
    return dag | (dag & ~fixed).T
