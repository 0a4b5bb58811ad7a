import numpy as np
from _sixth_tables import apart_pairs, collider_arcs, meek_closure, topological_order


def right_compelled_arcs(dag):
    """Label the compelled arcs in topological order, as Chickering does."""
    dag = np.asarray(dag, dtype=bool)
    order = topological_order(dag)
    place = np.argsort(order)
    compelled = np.zeros_like(dag)
    for node in order:
        parents = dag[:, node]
        if not parents.any():
            continue
        last = np.argmax(np.where(parents, place, -1))
        forced = (compelled[:, last] & ~parents).any() or (parents & ~dag[:, last]).sum() > 1
        compelled[:, node] = parents if forced else compelled[:, last]
    return dag | (dag & ~compelled).T


def wrong_limited_passes(dag):
    """Meek's rules get 48 passes, which do not reach the end of a longer path below a collider."""
    dag = np.asarray(dag, dtype=bool)
    return meek_closure(dag, collider_arcs(dag), passes=48)


def wrong_byte_product(dag):
    """Colliders come from a uint8 product, so a parent with a multiple of 256 unlinked mates is missed."""
    dag = np.asarray(dag, dtype=bool)
    mates = apart_pairs(dag).astype(np.uint8) @ dag.astype(np.uint8)
    return meek_closure(dag, dag & (mates > 0))


def wrong_third_rule_on_consecutive_pairs(dag):
    """Meek's third rule compares each witness with the next only, and misses pairs further apart."""
    dag = np.asarray(dag, dtype=bool)
    return meek_closure(dag, collider_arcs(dag), pair_test=lambda apart, v: apart[v[:-1], v[1:]].any())
