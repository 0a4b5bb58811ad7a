"""Candidates for `cpdag`, written from the contract alone."""

from graphlib import TopologicalSorter

import numpy as np

_CACHE = {}


def _meek(dag, rules=(1, 2, 3), sweeps=None):
    """Direct the v-structures, then each arc of the DAG that one of Meek's rules forces."""
    adjacent = dag | dag.T
    apart = ~adjacent & ~np.eye(len(dag), dtype=bool)
    fixed = np.zeros_like(dag)
    arcs = np.argwhere(dag).tolist()
    for a, b in arcs:
        fixed[a, b] = (dag[:, b] & apart[a]).any()

    def forced(a, b):
        if 1 in rules and (fixed[:, a] & apart[b]).any():
            return True
        if 2 in rules and (fixed[a] & fixed[:, b]).any():
            return True
        between = np.flatnonzero(adjacent[a] & ~fixed[a] & ~fixed[:, a] & fixed[:, b])
        return 3 in rules and apart[np.ix_(between, between)].any()

    changed, done = True, 0
    while changed and done != sweeps:
        changed, done = False, done + 1
        for a, b in arcs:
            if not fixed[a, b] and forced(a, b):
                fixed[a, b] = changed = True
    return adjacent & ~fixed.T


def _label(dag, order):
    """Chickering's labelling of compelled arcs, visiting the vertices in `order`."""
    rank = {vertex: place for place, vertex in enumerate(order)}
    parents = [set(np.flatnonzero(column).tolist()) for column in dag.T]
    compelled = [set() for _ in parents]
    result = dag.copy()
    for y in order:
        if parents[y]:
            x = max(parents[y], key=rank.get)
            every = compelled[x] - parents[y] or parents[y] - parents[x] - {x}
            compelled[y] = parents[y] if every else compelled[x]
            result[y, list(parents[y] - compelled[y])] = True
    return result


def _order(dag):
    return list(
        TopologicalSorter({v: np.flatnonzero(dag[:, v]).tolist() for v in range(len(dag))}).static_order()
    )


def right_labelling_as_lists(dag):
    """Label the compelled arcs in topological order and return nested lists."""
    return _label(dag, _order(dag)).tolist()


def right_column_major(dag):
    """Apply Meek's rules and return a Fortran-ordered array."""
    return np.asfortranarray(_meek(dag))


def right_walks_the_class(dag):
    """Unite all DAGs that covered reversals reach, declining more than six vertices."""
    if len(dag) > 6:
        raise NotImplementedError("at most six vertices")
    union, seen, stack = dag.copy(), {dag.tobytes()}, [dag]
    while stack:
        current = stack.pop()
        union |= current
        for a, b in np.argwhere(current):
            if (current[:, a] != current[:, b]).sum() == 1:
                turned = current.copy()
                turned[a, b], turned[b, a] = False, True
                if turned.tobytes() not in seen:
                    seen.add(turned.tobytes())
                    stack.append(turned)
    return union


def wrong_skeleton(dag):
    """Drop every direction."""
    return dag | dag.T


def wrong_only_v_structures(dag):
    """Never propagate the directions."""
    return _meek(dag, rules=())


def wrong_no_third_rule(dag):
    """Leave out the rarest of Meek's rules."""
    return _meek(dag, rules=(1, 2))


def wrong_three_sweeps(dag):
    """Sweep three times instead of until nothing changes."""
    return _meek(dag, sweeps=3)


def wrong_assumes_topological_labels(dag):
    """Take the labels for a topological order."""
    return _label(dag, range(len(dag)))


def wrong_writes_into_the_dag(dag):
    """Build the answer in the caller's array."""
    dag |= _meek(dag)
    return dag


def wrong_cache_by_skeleton(dag):
    """Remember answers by the skeleton and the sorted in-degrees."""
    key = ((dag | dag.T).tobytes(), np.sort(dag.sum(axis=0)).tobytes())
    if key not in _CACHE:
        _CACHE[key] = _meek(dag)
    return _CACHE[key].copy()
