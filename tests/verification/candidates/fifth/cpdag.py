from graphlib import TopologicalSorter

import numpy as np
from _fifth_tables import meek_closure


def right_chickering_labels(dag):
    """Labels the arcs as compelled or reversible by Chickering's pass in topological order."""
    dag = np.asarray(dag, dtype=bool)
    parents = {v: set(np.flatnonzero(dag[:, v]).tolist()) for v in range(len(dag))}
    place = {v: i for i, v in enumerate(TopologicalSorter(parents).static_order())}
    compelled = {}
    result = dag.copy()
    for v in place:
        compelled[v] = parents[v]
        if parents[v]:
            last = max(parents[v], key=place.get)
            if compelled[last] <= parents[v] and parents[v] - {last} <= parents[last]:
                compelled[v] = compelled[last]
        result[v, list(parents[v] - compelled[v])] = True
    return result


def wrong_sweeps_are_capped(dag):
    """It stops after 40 sweeps of Meek's rules, too few for a long chain below a collider."""
    return meek_closure(dag, sweeps=40)


def wrong_rule_one_counts_in_a_byte(dag):
    """It counts the witnesses for Meek's first rule in a signed byte, which turns negative at 128."""
    return meek_closure(dag, count_type=np.int8)


def wrong_rule_three_tries_neighbours_only(dag):
    """Meek's third rule tries only consecutive pairs of its candidates, and can miss the pair apart."""
    return meek_closure(dag, pair_test=lambda apart, members: apart[members[:-1], members[1:]].any())
