from functools import lru_cache

import networkx as nx
import numpy as np


def _label(dag, order):
    rank = {v: i for i, v in enumerate(order)}
    forced = np.zeros_like(dag)
    for y in order:
        parents = np.flatnonzero(dag[:, y]).tolist()
        if not parents:
            continue
        x = max(parents, key=rank.get)
        others = dag[:, y] & ~dag[:, x]
        others[x] = False
        forced[:, y] = dag[:, y] if others.any() or (forced[:, x] & ~dag[:, y]).any() else forced[:, x]
    return dag | (dag & ~forced).T


@lru_cache(maxsize=64)
def _cached(size, raw):
    dag = np.frombuffer(raw, dtype=bool).reshape(size, size)
    return _label(dag, list(nx.topological_sort(nx.from_numpy_array(dag, create_using=nx.DiGraph))))


def right_chickering_cached(dag):
    """Labels the arcs in topological order, with a cache keyed by the whole matrix."""
    return _cached(len(dag), dag.tobytes()).copy()


def _meek(dag, dtype, sweeps):
    apart = ~(dag | dag.T | np.eye(len(dag), dtype=bool))
    forced = dag & (apart.astype(dtype) @ dag.astype(dtype) > 0)
    for _ in range(sweeps):
        free = dag & ~forced
        f = forced.astype(np.float32)
        new = free & ((f.T @ apart > 0) | (f @ f > 0))
        for a, b in np.argwhere(free & ~new & forced.any(axis=0)):
            middle = np.flatnonzero((free[a] | free[:, a]) & forced[:, b])
            new[a, b] = apart[np.ix_(middle, middle)].any()
        if not new.any():
            break
        forced |= new
    return dag | (dag & ~forced).T


def wrong_sweep_limit(dag):
    """Runs at most 24 parallel sweeps of Meek's rules, too few for a long path below a collider."""
    return _meek(dag, np.float32, 24)


def wrong_byte_collider_count(dag):
    """Counts unshielded co-parents in signed bytes, which go negative from 128 on."""
    return _meek(dag, np.int8, dag.size)


def wrong_ancestors_by_squaring(dag):
    """Orders variables by their ancestors, found with four squarings, too few for deep shuffled graphs."""
    reach = (dag | np.eye(len(dag), dtype=bool)).astype(np.float32)
    for _ in range(4):
        reach = np.minimum(reach @ reach, 1)
    return _label(dag, np.argsort(reach.sum(axis=0), kind="stable").tolist())
