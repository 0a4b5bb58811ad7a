import itertools
import math

import numpy as np
from _eighth_columns import correlations_of, unit_columns


def _gains(correlations, n, child, parents):
    """What BIC gains if each variable is added to the parents, or removed from them."""
    charge = math.log(n) / 2
    inverse = np.linalg.inv(correlations[np.ix_(parents, parents)])
    weights = inverse @ correlations[parents]
    variances = 1 - (weights * correlations[parents]).sum(axis=0)
    covariances = correlations[child] - correlations[child, parents] @ weights
    with np.errstate(all="ignore"):
        gains = (
            -n / 2 * np.log1p(-np.minimum(covariances**2 / variances / variances[child], 1 - 1e-15)) - charge
        )
    gains[parents] = charge - n / 2 * np.log1p(weights[:, child] ** 2 / np.diag(inverse) / variances[child])
    gains[child] = -np.inf
    return gains


def _reaches(children, start, goal, depth):
    seen, level = set(), children[start] - {goal}
    while level and depth > 1:
        if goal in level:
            return True
        seen |= level
        level, depth = set().union(*(children[v] for v in level)) - seen, depth - 1
    return False


def _climb(correlations, n, depth=math.inf, allowed=True, dag=None):
    size = len(correlations)
    dag = np.zeros((size, size), bool) if dag is None else dag
    children = [set(np.flatnonzero(row).tolist()) for row in dag]
    gains = np.array([_gains(correlations, n, v, np.flatnonzero(dag[:, v])) for v in range(size)]).T

    def score(child, has):
        family = [*np.flatnonzero(has), child]
        factor = np.linalg.cholesky(correlations[np.ix_(family, family)])
        return -n * math.log(factor[-1, -1]) - len(family) * math.log(n) / 2

    def gain(parent, child):
        """A difference of two scores, so that rounding cannot lead the climb round in a circle."""
        return score(child, dag[:, child] ^ (np.arange(size) == parent)) - score(child, dag[:, child])

    while True:
        moves = np.stack([np.where(~dag.T & allowed, gains, 0), np.where(dag, gains + gains.T, 0)])
        good = np.flatnonzero(moves > 1e-4)
        for move in good[np.argsort(-moves.flat[good], kind="stable")].tolist():
            reverse, a, b = move // size**2, move // size % size, move % size
            changes = [(a, b), (b, a)][: 1 + reverse]
            tail, head = changes[-1]
            legal = dag[tail, head] or not _reaches(children, head, tail, depth)
            if legal and sum(itertools.starmap(gain, changes)) > 1e-4:
                break
        else:
            return dag
        for u, v in changes:
            dag[u, v] ^= True
            children[u] ^= {v}
            gains[:, v] = _gains(correlations, n, v, np.flatnonzero(dag[:, v]))


def _complete(dag, rules=3):
    """The CPDAG, by the colliders and Meek's rules."""
    joined = dag | dag.T
    apart = ~joined & ~np.eye(len(dag), dtype=bool)
    arcs = dag & (apart.astype(float) @ dag > 0)
    changed = True
    while changed:
        changed = False
        for a, b in np.argwhere(dag & ~arcs):
            sides = np.flatnonzero(joined[a] & ~arcs[a] & ~arcs[:, a] & arcs[:, b])
            third = rules >= 3 and apart[np.ix_(sides, sides)].any()
            if (arcs[:, a] & apart[b]).any() or (arcs[a] & arcs[:, b]).any() or third:
                arcs[a, b] = changed = True
    return joined & ~arcs.T


def right_hill_climbing(data):
    return _climb(correlations_of(data), len(data))


def right_search_of_classes(data, rules=3):
    """Like GES, it moves within the class, here by reversing covered arcs, and returns a CPDAG."""
    correlations = correlations_of(data)
    dag = _climb(correlations, len(data))
    for _ in range(2):
        for a, b in np.argwhere(dag):
            if np.flatnonzero(dag[:, a] != dag[:, b]).tolist() == [a]:
                dag[a, b], dag[b, a] = False, True
        dag = _climb(correlations, len(data), dag=dag)
    return _complete(dag, rules)


def right_pc(data):
    """PC-stable, whose colliders direct a DAG by Dor and Tarsi's method, forced where they conflict."""
    n, size = data.shape
    correlations = correlations_of(data)
    joined = np.abs(correlations) > math.tanh(3.3 / math.sqrt(n - 3))
    np.fill_diagonal(joined, False)
    separators = {}
    for k in range(1, size - 1):
        before = joined.copy()
        if before.sum(axis=1).max() <= k:
            break
        for a, b in np.argwhere(before).tolist():
            sets = itertools.combinations([c for c in np.flatnonzero(before[a]).tolist() if c != b], k)
            while joined[a, b] and (batch := list(itertools.islice(sets, 256))):
                index = np.array([(a, b, *given) for given in batch])
                inverse = np.linalg.inv(correlations[index[:, :, None], index[:, None]])
                r = np.abs(inverse[:, 0, 1]) / np.sqrt(inverse[:, 0, 0] * inverse[:, 1, 1])
                if r.min() < math.tanh(3.3 / math.sqrt(n - k - 3)):
                    joined[a, b] = joined[b, a] = False
                    separators[a, b] = separators[b, a] = batch[r.argmin()]
    arcs = np.zeros_like(joined)
    for c in range(size):
        for a, b in itertools.combinations(np.flatnonzero(joined[c]).tolist(), 2):
            if not joined[a, b] and c not in separators.get((a, b), ()):
                arcs[[a, b], c] = True
    dag, left = np.zeros_like(joined), list(range(size))

    def is_sink(v):
        near = np.flatnonzero(joined[v])
        return not (arcs[v] & joined[v]).any() and all(
            joined[u, near].sum() == len(near) - 1 for u in near if not arcs[u, v]
        )

    while left:
        sink = next(filter(is_sink, left), left[0])
        left.remove(sink)
        dag[:, sink] = joined[sink]
        joined[sink] = joined[:, sink] = False
    return _complete(dag)


def wrong_looks_for_short_cycles(data):
    """The search for a path stops at a depth of 20."""
    return _climb(correlations_of(data), len(data), depth=20)


def wrong_lacks_the_third_rule(data):
    """Meek's third rule is left out."""
    return right_search_of_classes(data, rules=2)


def wrong_screens_by_correlation(data):
    """Only a variable's 15 most correlated others may be joined to it."""
    correlations = correlations_of(data)
    near = np.argsort(np.argsort(-np.abs(correlations), axis=1), axis=1) <= 15
    return _climb(correlations, len(data), allowed=near | near.T)


def wrong_leaves_out_an_index(data):
    """A column that rises in equal steps is taken for the number of the row."""
    steps = np.diff(data, axis=0)
    real = ~((steps == steps[0]).all(axis=0) & (steps[0] > 0))
    return _climb(correlations_of(data), len(data), allowed=np.outer(real, real))


def wrong_drops_repeated_rows(data):
    """Repeated rows are dropped, if enough are left."""
    distinct = data[
        np.unique(unit_columns(data)[0] @ np.sqrt(np.arange(2, data.shape[1] + 2)), return_index=True)[1]
    ]
    if len(distinct) >= 50 * data.shape[1]:
        data = distinct
    return right_hill_climbing(data)


def wrong_thins_a_long_table(data):
    """The correlations come from every few rows, so that at most 200,000 are read."""
    data = data[:: -(-len(data) // 200_000)]
    return right_hill_climbing(data)
