"""Shared code for the scores, the test and the structures of Bayesian networks."""

import math
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
from scipy.special import chdtrc


def as_table(data):
    return np.asarray(data, dtype=np.int64)


def compact(keys):
    return np.unique(keys, return_inverse=True)[1]


def refine(ids, column):
    return compact(ids * (int(column.max()) + 1) + column)


def group_ids(data, columns):
    """Number the configurations of the columns that occur, from 0."""
    ids = np.zeros(len(data), dtype=np.int64)
    for column in columns:
        ids = refine(ids, data[:, column])
    return ids


def configurations(states, columns):
    return math.prod(int(states[column]) for column in columns)


def log_earlier(ids):
    """For each row, the log of the number of earlier rows in its group."""
    counts = np.bincount(ids)
    earlier = np.empty(len(ids))
    starts = np.repeat(counts.cumsum() - counts, counts)
    earlier[np.argsort(ids, kind="stable")] = np.arange(len(ids)) - starts
    return np.log(earlier, out=np.full(len(ids), -np.inf), where=earlier > 0)


def dirichlet(ids, values, r, log_mass):
    """Sum the log predictive chances of the rows, for a prior of exp(log_mass) in each configuration."""
    above = np.logaddexp(log_mass - math.log(r), log_earlier(refine(ids, values)))
    below = np.logaddexp(log_mass, log_earlier(ids))
    return float((above - below).sum())


def log_likelihood(ids, values):
    cells = refine(ids, values)
    return float(np.log(np.bincount(cells)[cells] / np.bincount(ids)[ids]).sum())


def g2_cells(data, x, y, given):
    """For each cell that occurs: its count, its two margins, and its stratum's size and number."""
    strata = group_ids(data, given)
    with_x, with_y = refine(strata, data[:, x]), refine(strata, data[:, y])
    _, rows, counts = np.unique(refine(with_x, data[:, y]), return_index=True, return_counts=True)
    margins = [np.bincount(ids)[ids[rows]] for ids in (with_x, with_y, strata)]
    return counts, *margins, strata[rows]


def g2_statistic(counts, by_x, by_y, size, stratum):
    """G² as a sum of terms that are not negative, so that nothing cancels near independence."""
    product = by_x * by_y
    excess = (counts * size - product) / product
    series = excess**2 * (1 / 2 - excess / 6 + excess**2 / 12 - excess**3 / 20)
    deviance = np.where(np.abs(excess) < 1e-3, series, (1 + excess) * np.log1p(excess) - excess)
    sizes = np.bincount(stratum, counts)
    unseen = (sizes**2 - np.bincount(stratum, product)) / sizes
    return 2 * float((product / size * deviance).sum() + unseen.sum())


def g2_result(statistic, states, x, y, given):
    dof = (int(states[x]) - 1) * (int(states[y]) - 1) * configurations(states, given)
    return statistic, dof, float(chdtrc(float(min(dof, 2**200)), max(statistic, 0))) if dof else 1.0


def collider_arcs(dag):
    apart = ~(dag | dag.T | np.eye(len(dag), dtype=bool))
    return dag & (apart.astype(np.float32) @ dag.astype(np.float32) > 0), apart


def has_apart_pair(apart, members):
    return apart[np.ix_(members, members)].any()


def meek_closure(dag, sweeps=None, count_type=np.float32, pair_test=has_apart_pair):
    """Apply Meek's three rules to the pattern of a DAG, in sweeps over all its edges at once."""
    dag = np.asarray(dag, dtype=bool)
    fixed, apart = collider_arcs(dag)
    for _ in range(int(dag.sum()) if sweeps is None else sweeps):
        loose = dag & ~fixed
        arcs = fixed.astype(np.float32)
        sources = (arcs.T @ apart.astype(np.float32)).astype(np.int64).astype(count_type)
        found = loose & ((sources > 0) | (arcs @ arcs > 0))
        either = loose | loose.T
        for a, b in np.argwhere(loose & (either.astype(np.float32) @ arcs > 1)):
            found[a, b] |= pair_test(apart, np.flatnonzero(either[a] & fixed[:, b]))
        if not found.any():
            break
        fixed |= found
    return dag | (dag & ~fixed).T


class Bic:
    """Cached BIC scores on the states that occur, with a tiny cost for each arc to break ties."""

    def __init__(self, data):
        self.columns = [compact(column) for column in data.T]
        self.states = [int(column.max()) + 1 for column in self.columns]
        self.rows, self.width = data.shape
        self.cache = {frozenset(): 0.0}

    def joint(self, columns):
        if columns not in self.cache:
            ids, span = np.zeros(self.rows, dtype=np.int64), 1
            for column in sorted(columns):
                ids, span = ids * self.states[column] + self.columns[column], span * self.states[column]
                if span > 4 * self.rows:
                    ids = compact(ids)
                    span = int(ids.max()) + 1
            counts = np.bincount(ids)
            counts = counts[counts > 0]
            self.cache[columns] = float((counts * np.log(counts / self.rows)).sum())
        return self.cache[columns]

    def __call__(self, child, parents):
        parents = frozenset(parents)
        free = (self.states[child] - 1) * configurations(self.states, parents)
        fit = self.joint(parents | {child}) - self.joint(parents)
        return fit - free * math.log(self.rows) / 2 - 1e-4 * len(parents)


def best_dag(score):
    """The best DAG, by dynamic programming over sets of variables."""
    family, network = {}, {frozenset(): (0.0, ())}
    for size in range(1, score.width + 1):
        for members in map(frozenset, combinations(range(score.width), size)):
            options = []
            for sink in sorted(members):
                rest = members - {sink}
                smaller = [family[sink, rest - {other}] for other in rest]
                value, parents = family[sink, rest] = max([(score(sink, rest), sorted(rest)), *smaller])
                total, arcs = network[rest]
                options.append((total + value, (*arcs, *((parent, sink) for parent in parents))))
            network[members] = max(options)
    dag = np.zeros((score.width, score.width), dtype=bool)
    for arc in network[frozenset(range(score.width))][1]:
        dag[arc] = True
    return dag


def reaches(dag, source, target, depth):
    seen = front = dag[source]
    for _ in range(depth - 1):
        if seen[target] or not front.any():
            break
        front = dag[front].any(axis=0) & ~seen
        seen = seen | front
    return seen[target]


def best_forest(gains):
    tree = minimum_spanning_tree(-np.triu(np.maximum(gains, 0)))
    dag = np.zeros(gains.shape, dtype=bool)
    placed = np.zeros(len(gains), dtype=bool)
    for root in range(len(gains)):
        if not placed[root]:
            order, parent = breadth_first_order(tree, root, directed=False)
            dag[parent[order[1:]], order[1:]] = True
            placed[order] = True
    return dag


def climb(score, allowed=None, depth=None):
    """Start from the best forest, then add, drop and reverse arcs while the score rises."""
    width = score.width
    gains = np.full((width, width), -np.inf)
    dag = np.zeros((width, width), dtype=bool)

    def update(child):
        parents = set(np.flatnonzero(dag[:, child]).tolist())
        now = score(child, parents)
        for other in range(width):
            if other != child and (allowed is None or allowed[other, child]):
                gains[other, child] = score(child, parents ^ {other}) - now

    for child in range(width):
        update(child)
    dag = best_forest(gains)
    for child in range(width):
        update(child)
    while True:
        moves = np.stack([np.where(dag.T, -np.inf, gains), np.where(dag, gains + gains.T, -np.inf)])
        useful = np.argwhere(moves > 1e-5)
        for reverse, a, b in useful[np.argsort(-moves[moves > 1e-5], kind="stable")].tolist():
            trial = dag.copy()
            trial[a, b] = not dag[a, b]
            trial[b, a] = reverse
            if trial[a, b] and reaches(trial, b, a, depth or width):
                continue
            if reverse and reaches(trial, a, b, depth or width):
                continue
            dag = trial
            update(a)
            update(b)
            break
        else:
            return dag


def learn(data, allowed=None, depth=None):
    score = Bic(data)
    return best_dag(score) if score.width <= 6 else climb(score, allowed, depth)
