import math

import numpy as np
from _seventh_columns import unit_columns


def _correlations(data):
    unit, _ = unit_columns(data, range(data.shape[1]))
    return unit.T @ unit


def _reaches(dag, start, depth):
    seen = np.zeros(len(dag), bool)
    front = dag[start].copy()
    while front.any() and depth:
        seen |= front
        front = dag[front].any(0) & ~seen
        depth -= 1
    return seen


def _climb(c, n, allowed=None, most=None, depth=-1):
    """Hill climbing on BIC, from the correlations."""
    v = len(c)
    dag, gain = np.zeros((v, v), bool), np.zeros((v, v))

    def update(b):
        p = np.flatnonzero(dag[:, b])
        inverse = np.linalg.inv(c[np.ix_(p, p)])
        beta = inverse @ c[p]
        left = np.maximum(1 - (c[p] * beta).sum(0), 1e-14)
        r2 = (c[b] - c[b, p] @ beta) ** 2 / (left * left[b])
        gain[:, b] = -n / 2 * np.log(np.maximum(1 - r2, 1e-14)) - math.log(n) / 2
        if allowed is not None:
            gain[~allowed[:, b], b] = -np.inf
        if most is not None and len(p) >= most:
            gain[:, b] = -np.inf
        gain[p, b] = math.log(n) / 2 - n / 2 * np.log1p(beta[:, b] ** 2 / np.diag(inverse) / left[b])
        gain[b, b] = -np.inf

    for b in range(v):
        update(b)
    for _ in range(50 * v * v):
        moves = np.concatenate(
            [np.where(dag.T, -np.inf, gain), np.where(dag, gain + gain.T, -np.inf)]
        ).ravel()
        good = np.flatnonzero(moves > 1e-6 * n**0.5)
        for move in good[np.argsort(-moves[good], kind="stable")]:
            turn, a, b = np.unravel_index(move, (2, v, v))
            if dag[a, b]:
                dag[a, b] = False
                if turn and _reaches(dag, a, depth)[b]:
                    dag[a, b] = True
                    continue
                dag[b, a] = bool(turn)
            elif _reaches(dag, b, depth)[a]:
                continue
            else:
                dag[a, b] = True
            update(a), update(b)
            break
        else:
            break
    return dag


def right_hill_climb(data):
    return _climb(_correlations(data), len(data))


def right_cpdag(data):
    """Hill climbing, and then the CPDAG by Meek's rules."""
    return _pattern(right_hill_climb(data), third=True)


def _pattern(dag, third):
    joined = dag | dag.T
    apart = ~joined & ~np.eye(len(dag), dtype=bool)
    arcs = dag & (apart.astype(float) @ dag > 0)
    while True:
        loose, before = joined & ~arcs & ~arcs.T, arcs.sum()
        f = arcs.astype(float)
        arcs = arcs | loose & ((f.T @ apart > 0) | (f @ f > 0))
        for a, b in np.argwhere(loose) if third else ():
            middle = np.flatnonzero(loose[a] & arcs[:, b])
            arcs[a, b] |= apart[np.ix_(middle, middle)].any()
        if arcs.sum() == before:
            return joined & ~arcs.T


def wrong_no_third_rule(data):
    """Meek's third rule is missing."""
    return _pattern(right_hill_climb(data), third=False)


def wrong_shallow_cycles(data):
    """The search for a cycle stops after 12 arcs."""
    return _climb(_correlations(data), len(data), depth=12)


def wrong_sparse_candidates(data):
    """A pair is tried only if one is among the other's 20 most correlated variables."""
    c = _correlations(data)
    near = np.argsort(np.argsort(-np.abs(c), axis=1), axis=1) <= 20
    return _climb(c, len(data), allowed=near | near.T)


def wrong_near_copies(data):
    """A pair with a correlation over 0.99999 is taken for one variable, and is not joined."""
    c = _correlations(data)
    return _climb(c, len(data), allowed=np.abs(c) < 0.99999)


def wrong_skips_indicators(data):
    """In a long table, columns with two values are left out."""
    kept = np.array([len(data) < 100 or len(np.unique(column)) > 2 for column in data.T])
    return _climb(_correlations(data), len(data), allowed=np.outer(kept, kept))


def wrong_five_parents(data):
    """A variable has at most 5 parents."""
    return _climb(_correlations(data), len(data), most=5)
