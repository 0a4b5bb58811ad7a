"""Shared code for the scores, the test and the learners."""

import math
from functools import cache
from itertools import combinations, permutations

import numpy as np
from scipy.special import chdtrc, gammaln


def as_table(data):
    return np.asarray(data, dtype=np.int64)


def renumber(keys):
    return np.unique(keys, return_inverse=True)[1]


def refine(labels, column):
    """Split groups by one more column, and number them from 0 without gaps."""
    keys = labels * (int(column.max()) + 1) + column
    if keys.max() <= 4 * len(keys):
        return (np.cumsum(np.bincount(keys) > 0) - 1)[keys]
    return renumber(keys)


def groups(data, columns):
    labels = np.zeros(len(data), dtype=np.int64)
    for column in columns:
        labels = refine(labels, data[:, column])
    return labels


def configurations(states, columns):
    return math.prod(int(states[column]) for column in columns)


def counts_within(labels, column):
    """Return the sizes of the groups and of their cells that occur."""
    return np.bincount(labels), np.bincount(refine(labels, column))


def family_counts(data, child, parents):
    data = as_table(data)
    return counts_within(groups(data, parents), data[:, child])


def log_rising(counts, log_prior):
    """Sum ln(a (a + 1) ... (a + count - 1)) over the counts."""
    above = len(counts) - np.cumsum(np.bincount(counts))[1:-1]
    steps = np.arange(1, len(above) + 1)
    return len(counts) * log_prior + float((above * np.log(math.exp(log_prior) + steps)).sum())


def dirichlet(totals, cells, r, log_group_prior):
    return log_rising(cells, log_group_prior - math.log(r)) - log_rising(totals, log_group_prior)


def k2_from_counts(totals, cells, r):
    return log_rising(cells, 0.0) - log_rising(totals, math.log(r))


@cache
def log_gamma_table(size):
    return gammaln(np.arange(size, dtype=np.float64))


def log_likelihood(totals, cells):
    return float((cells * np.log(cells)).sum() - (totals * np.log(totals)).sum())


def g2_cells(data, x, y, given):
    """For each cell that occurs, return its count, its margins, its stratum's size and its stratum."""
    data = as_table(data)
    strata = groups(data, given)
    with_x, with_y = refine(strata, data[:, x]), refine(strata, data[:, y])
    _, rows, count = np.unique(refine(with_x, data[:, y]), return_index=True, return_counts=True)
    sizes = [np.bincount(labels)[labels[rows]] for labels in (with_x, with_y, strata)]
    return count, *sizes, strata[rows]


def g2_statistic(count, of_x, of_y, size, stratum):
    """Sum G² from terms that are never negative, so that nothing cancels."""
    product = of_x * of_y
    excess = (count * size - product) / product
    series = excess**2 * (1 / 2 - excess / 6 + excess**2 / 12 - excess**3 / 20)
    ratio = count * size / product
    terms = np.where(np.abs(excess) < 3e-3, series, ratio * np.log(ratio) - excess)
    sizes = np.bincount(stratum, weights=count)
    empty = (sizes**2 - np.bincount(stratum, weights=product)) / np.maximum(sizes, 1)
    return 2 * float((product / size * terms).sum() + empty.sum())


def g2_dof(states, x, y, given):
    return (int(states[x]) - 1) * (int(states[y]) - 1) * configurations(states, given)


def chi2_tail(statistic, dof):
    return 1.0 if dof == 0 or dof > 10**15 else float(chdtrc(float(dof), statistic))


def topological_order(dag):
    waiting = dag.sum(axis=0)
    order = list(np.flatnonzero(waiting == 0))
    for node in order:
        children = np.flatnonzero(dag[node])
        waiting[children] -= 1
        order.extend(children[waiting[children] == 0])
    return order


def apart_pairs(dag):
    return ~(dag | dag.T | np.eye(len(dag), dtype=bool))


def linked(left, right):
    return left.astype(np.float32) @ right.astype(np.float32) > 0


def collider_arcs(dag):
    return dag & linked(apart_pairs(dag), dag)


def any_pair_apart(apart, nodes):
    return apart[np.ix_(nodes, nodes)].any()


def meek_closure(dag, fixed, passes=np.inf, pair_test=any_pair_apart):
    """Spread the fixed arcs by Meek's three rules, and return the partly directed graph."""
    apart = apart_pairs(dag)
    while passes > 0:
        loose = dag & ~fixed
        both = loose | loose.T
        found = loose & (linked(fixed.T, apart) | linked(fixed, fixed))
        for a, b in np.argwhere(loose & ~found & linked(both, fixed)):
            found[a, b] = pair_test(apart, np.flatnonzero(both[a] & fixed[:, b]))
        if not found.any():
            break
        fixed = fixed | found
        passes -= 1
    return dag | (dag & ~fixed).T


def bic_scorer(data):
    """Return a cached BIC of (child, frozenset of parents), on the states that occur."""
    data = as_table(data)
    coded = np.empty(data.shape, dtype=np.int64, order="F")
    for column in range(data.shape[1]):
        coded[:, column] = renumber(data[:, column])
    seen = coded.max(axis=0) + 1
    price = math.log(len(data)) / 2

    @cache
    def fit(columns):
        counts = np.bincount(groups(coded, sorted(columns)))
        return float((counts * np.log(counts)).sum())

    @cache
    def score(child, parents):
        free = (int(seen[child]) - 1) * configurations(seen, parents)
        return fit(parents | {child}) - fit(parents) - price * free - 1e-3 * len(parents)

    return score


def pair_gains(score, size):
    gains = np.zeros((size, size))
    for a, b in combinations(range(size), 2):
        gains[a, b] = gains[b, a] = score(b, frozenset([a])) - score(b, frozenset())
    return gains


def exact_search(score, size):
    """Try every order of a few variables, each with its best earlier parents."""

    @cache
    def best(child, earlier):
        options = [frozenset(c) for n in range(len(earlier) + 1) for c in combinations(sorted(earlier), n)]
        return max(options, key=lambda parents: score(child, parents))

    def families(order):
        return [(child, best(child, frozenset(order[:place]))) for place, child in enumerate(order)]

    dag = np.zeros((size, size), dtype=bool)
    networks = map(families, permutations(range(size)))
    for child, parents in max(networks, key=lambda network: sum(score(*family) for family in network)):
        dag[list(parents), child] = True
    return dag


def best_forest(gains):
    size = len(gains)
    dag = np.zeros((size, size), dtype=bool)
    done = np.zeros(size, dtype=bool)
    offer, source = np.zeros(size), np.full(size, -1)
    for _ in range(size):
        node = np.argmax(np.where(done, -1, offer))
        done[node] = True
        if source[node] >= 0:
            dag[source[node], node] = True
        better = ~done & (gains[node] > offer)
        offer[better], source[better] = gains[node, better], node
    return dag


def reaches(dag, start, goal, depth):
    seen = dag[start].copy()
    front = seen.copy()
    while depth > 1 and front.any() and not seen[goal]:
        front = dag[front].any(axis=0) & ~seen
        seen |= front
        depth -= 1
    return seen[goal]


def learn(data, allowed=None, depth=np.inf):
    """Search exactly on up to five variables, and otherwise climb from the best forest."""
    score, size = bic_scorer(data), np.shape(data)[1]
    if allowed is None:
        if size <= 5:
            return exact_search(score, size)
        allowed = ~np.eye(size, dtype=bool)
    dag = best_forest(pair_gains(score, size) * allowed)

    def toggles(child):
        parents = frozenset(np.flatnonzero(dag[:, child]).tolist())
        now = score(child, parents)
        return [score(child, parents ^ {a}) - now if allowed[a, child] else -np.inf for a in range(size)]

    change = np.array([toggles(child) for child in range(size)]).T
    while True:
        moves = np.stack([change, np.where(dag, change + change.T, -np.inf)])
        for turn, a, b in sorted(np.argwhere(moves > 1e-5).tolist(), key=lambda move: -moves[tuple(move)]):
            trial = dag.copy()
            trial[a, b] = not dag[a, b]
            if turn:
                trial[b, a] = True
            if (turn and reaches(trial, a, b, depth)) or (trial[a, b] and reaches(trial, b, a, depth)):
                continue
            if trial[a, b] and trial[b, a]:
                continue
            dag = trial
            change[:, a], change[:, b] = toggles(a), toggles(b)
            break
        else:
            return dag
