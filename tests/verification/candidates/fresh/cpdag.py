"""Candidates for cpdag."""

import numpy as np


def _meek(dag, second_rule=True, spare_shielded=True, one_sided=False):
    apart = ~(dag | dag.T | np.eye(len(dag), dtype=bool))
    # With `one_sided`, a shield is seen only when it runs from the lower label to the higher.
    unshielded = np.triu(~dag, 1) | np.triu(~dag, 1).T if one_sided else apart
    fixed = dag & (unshielded @ dag)
    while True:
        loose = dag & ~fixed
        more = fixed.T @ apart if spare_shielded else fixed.any(axis=0)[:, None]
        more = loose & (more | (fixed @ fixed if second_rule else False))
        for x, y in np.argwhere(loose & fixed.any(axis=0)):
            between = (loose[x] | loose[:, x]) & fixed[:, y]
            more[x, y] |= apart[np.ix_(between, between)].any()
        if not more.any():
            return dag | loose.T
        fixed |= more


def right_labels_arcs_in_a_random_order(dag, seed=0):
    """Labels compelled arcs in one pass over a random topological order, with no orientation rules."""
    rng, waiting = np.random.default_rng(seed), dag.sum(axis=0)
    place, fixed = np.zeros(len(dag), dtype=np.int64), np.zeros_like(dag)
    for step in range(len(dag)):
        y = rng.choice(np.flatnonzero(waiting == 0))
        place[y], waiting[y] = step, -1
        waiting -= dag[y]
        parents = np.flatnonzero(dag[:, y])
        if len(parents):
            x = parents[place[parents].argmax()]
            forced = (fixed[:, x] & ~dag[:, y]).any() or np.count_nonzero(~dag[parents, x]) > 1
            fixed[:, y] = dag[:, y] if forced else fixed[:, x]
    return np.asfortranarray(dag | (dag & ~fixed).T)


def wrong_no_shortcut_rule(dag):
    """Leaves x - z undirected beside a directed path x -> y -> z."""
    return _meek(dag, second_rule=False)


def wrong_everything_below_a_collider(dag):
    """Directs every arc out of a vertex with a compelled parent, shielded or not."""
    return _meek(dag, spare_shielded=False)


def wrong_shield_seen_one_way(dag):
    """Looks for the arc between two parents in the upper triangle only."""
    return _meek(dag, one_sided=True)
