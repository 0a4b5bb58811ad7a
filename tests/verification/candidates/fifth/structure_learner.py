import numpy as np
from _fifth_tables import as_table, learn


def right_exact_or_climbing(data, states):
    """Maximises BIC exactly up to six variables, and past that climbs from the best forest."""
    return learn(as_table(data))


def wrong_long_tables_are_thinned(data, states):
    """It thins a table to at most 30000 rows, which loses an edge that is weak in each row."""
    data = as_table(data)
    if len(data) > 30000:
        golden = np.arange(len(data)) * 0.6180339887498949 % 1
        data = data[np.argpartition(golden, 30000)[:30000]]
    return learn(data)


def wrong_wide_tables_are_screened(data, states):
    """Past 12 variables it tries only correlated pairs, and so misses a dependence that is not monotone."""
    data = as_table(data)
    if data.shape[1] <= 12:
        return learn(data)
    centred = data - data.mean(axis=0)
    scaled = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    return learn(data, allowed=np.abs(scaled.T @ scaled) * np.sqrt(len(data)) > 2)


def wrong_shallow_cycle_check(data, states):
    """Its cycle check follows paths of at most five arcs, so it can close a longer directed cycle."""
    return learn(as_table(data), depth=5)
