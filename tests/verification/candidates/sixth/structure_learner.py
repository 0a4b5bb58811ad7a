import math

import numpy as np
from _sixth_tables import as_table, bic_scorer, learn, pair_gains


def right_bic_search(data, states):
    """Maximise BIC exactly on a few variables, and by hill climbing from the best forest on more."""
    return learn(data)


def wrong_shallow_cycle_check(data, states):
    """The search for a cycle follows six arcs at most, so a longer ring of dependences can be closed."""
    return learn(data, depth=6)


def wrong_pilot_screen(data, states):
    """Long tables screen pairs on about 4000 rows, which drops weak edges that the whole table proves."""
    data = as_table(data)
    if len(data) <= 50000:
        return learn(data)
    pilot = data[np.random.default_rng(len(data)).choice(len(data), 4000, replace=False)]
    gains = pair_gains(bic_scorer(pilot), data.shape[1])
    return learn(data, allowed=(gains > 1 - math.log(len(pilot)) / 2) & ~np.eye(len(gains), dtype=bool))


def wrong_mutual_shortlists(data, states):
    """An edge needs each end among the other's six best partners, so a larger hub loses edges."""
    size = np.shape(data)[1]
    if size <= 7:
        return learn(data)
    gains = pair_gains(bic_scorer(data), size)
    np.fill_diagonal(gains, -np.inf)
    listed = np.argsort(np.argsort(-gains, axis=1, kind="stable"), axis=1) < 6
    return learn(data, allowed=listed & listed.T)
