import numpy as np
from _fourth_points import heaviest, nearest, rounds
from scipy.spatial.distance import cdist


def _cover(points, k, rows, cut, index, order):
    chosen = set(rows.tolist())
    for i in order:
        if i not in chosen:
            d = np.sort(cdist(points[i : i + 1], points[sorted(chosen)])[0])
            if len(d) < k or d[:k].sum() > cut:
                chosen.update(index[i].tolist())
    return sorted(chosen)


def right_greedy_witnesses(points, n, k, seed=0):
    """Finds exact weights, then adds, in random order, the neighbours of each row not yet ruled out."""
    index, weight = nearest(points, k)
    rows, top = heaviest(weight, n)
    order = np.random.default_rng(seed).permutation(len(points)).tolist()
    return rows, top, _cover(points, k, rows, top[-1], index, order)


def wrong_pruning_slack(points, n, k):
    """Prunes rows whose bound is within 0.001 percent above the cutoff, which loses near ties."""
    return rounds(points, n, k, 1, [np.arange(len(points))], slack=1e-5)


def wrong_certifies_heavy_rows_only(points, n, k):
    """Finds witnesses for the 600 heaviest rows only, trusting that lighter rows are covered."""
    index, weight = nearest(points, k)
    rows, top = heaviest(weight, n)
    return rows, top, _cover(points, k, rows, top[-1], index, np.argsort(-weight)[:600].tolist())


def wrong_drops_flat_columns(points, n, k):
    """Drops columns whose range is under 1e-7 of the widest, though they may separate neighbours."""
    span = np.ptp(points, axis=0)
    kept = points[:, span >= 1e-7 * span.max()]
    return rounds(kept, n, k, 8, [np.arange(len(points))])
