"""Candidates for `structure-learner`, written from the contract alone."""

from functools import cache
from itertools import permutations

import numpy as np
from bdeu import _bdeu
from cpdag import _meek
from equivalent_score import _bic, _loglik


def _scorer(data, states):
    return cache(lambda child, parents: _bic(data, states, child, parents))


def _exact(size, score):
    """The best DAG, by dynamic programming over sets of variables."""

    def without(members, member):
        return tuple(other for other in members if other != member)

    @cache
    def family(child, allowed):
        options = [family(child, without(allowed, member)) for member in allowed]
        return max([*options, (score(child, allowed) - 1e-7 * len(allowed), allowed)], key=lambda o: o[0])

    @cache
    def network(members):
        options = []
        for sink in members:
            rest = without(members, sink)
            (total, arcs), (local, parents) = network(rest), family(sink, rest)
            options.append((total + local, arcs + tuple((parent, sink) for parent in parents)))
        return max(options, key=lambda o: o[0], default=(0.0, ()))

    dag = np.zeros((size, size), dtype=bool)
    for arc in network(tuple(range(size)))[1]:
        dag[arc] = True
    return dag


def _reaches(dag, start, goal, depth):
    reached = dag[start].copy()
    for _ in range(depth - 1):
        wider = reached | dag[reached].any(axis=0)
        if (wider == reached).all():
            break
        reached = wider
    return reached[goal]


def _climb(size, score, depth=None):
    """Add, drop or turn the best arc until none helps, looking `depth` arcs ahead for cycles."""
    dag = np.zeros((size, size), dtype=bool)

    def gain(parent, child):
        parents = set(np.flatnonzero(dag[:, child]).tolist())
        return score(child, tuple(sorted(parents ^ {parent}))) - score(child, tuple(sorted(parents)))

    while True:
        moves = []
        for a, b in permutations(range(size), 2):
            if dag[a, b]:
                moves.append((gain(a, b), [(a, b)]))
                rest = dag.copy()
                rest[a, b] = False
                if not _reaches(rest, a, b, depth or size):
                    moves.append((gain(a, b) + gain(b, a), [(a, b), (b, a)]))
            elif not _reaches(dag, b, a, depth or size):
                moves.append((gain(a, b), [(a, b)]))
        best, arcs = max(moves, key=lambda move: move[0], default=(0.0, []))
        if best <= 1e-6:
            return dag
        for arc in arcs:
            dag[arc] ^= True


def _search(size, score):
    return _exact(size, score) if size <= 8 else _climb(size, score)


def _learn(data, states):
    return _search(len(states), _scorer(data, states))


def right_returns_a_cpdag(data, states):
    """Return the class of the best DAG under BIC, climbing to one past eight variables."""
    return _meek(_learn(data, states))


def right_exact_in_a_random_order(data, states, seed=0):
    """Maximise BDeu over shuffled variables and return lists, declining more than eight."""
    if len(states) > 8:
        raise NotImplementedError("at most eight variables")
    order = np.random.default_rng(seed).permutation(len(states))
    shuffled, sizes, back = data[:, order], states[order], np.argsort(order)
    dag = _exact(len(states), lambda child, parents: _bdeu(shuffled, sizes, child, parents, 1.0))
    return dag[np.ix_(back, back)].tolist()


def wrong_transposed(data, states):
    """Point every arc from child to parent."""
    return _learn(data, states).T


def wrong_no_penalty(data, states):
    """Maximise the bare likelihood, which joins nearly every pair."""
    return _search(len(states), cache(lambda child, parents: _loglik(data, child, parents)))


def wrong_short_cycle_check(data, states):
    """Rule out only cycles of two or three arcs."""
    return _climb(len(states), _scorer(data, states), depth=2)


def wrong_drops_constant_columns(data, states):
    """Remove constant variables and never put them back."""
    varying = np.ptp(data, axis=0) > 0
    return _learn(data[:, varying], states[varying])


def wrong_half_directed(data, states):
    """Direct the v-structures only, which gives neither a DAG nor a CPDAG."""
    return _meek(_learn(data, states), rules=())


def wrong_shrinks_states_in_place(data, states):
    """Trim unseen states in the caller's array."""
    np.minimum(states, data.max(axis=0) + 1, out=states)
    return _learn(data, states)
