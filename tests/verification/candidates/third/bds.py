"""The BDs score of a family."""

import math

import numpy as np

# isort: split
from _third_tables import codes, dirichlet, family


def _earlier(code):
    """For each row, the number of rows before it with its code."""
    order = np.argsort(code, kind="stable")
    ranked = code[order]
    out = np.empty(len(code))
    out[order] = np.arange(len(code)) - np.searchsorted(ranked, ranked)
    return out


def right_running_counts(data, states, child, parents, ess):
    """Sums log predictive chances, with the running counts found by sorting."""
    r = int(states[child])
    if r == 1:
        return 0.0
    code = codes(data, parents)
    q = int(code.max()) + 1
    total, cell = _earlier(code), _earlier(code * r + data[:, child])
    old, new = cell > 0, (cell == 0) & (total > 0)
    score = np.log((ess / q / r + cell[old]) / (ess / q + total[old])).sum() - q * math.log(r)
    return float(score + (math.log(ess) - math.log(q * r) - np.log(ess / q + total[new])).sum())


def wrong_configurations_by_block(data, states, child, parents, ess):
    """Takes q as the most configurations in any block of 8192 rows, too few if no block has them all."""
    r = int(states[child])
    q = max(int(codes(data[i : i + 8192], parents).max()) + 1 for i in range(0, len(data), 8192))
    return dirichlet(*family(data, child, parents), ess / (r * q), r)


def wrong_narrow_parent_keys(data, states, child, parents, ess):
    """Packs the parents as 16-bit values, so states that differ by a multiple of 65536 merge."""
    table = {}
    packed = data[:, list(parents)].astype(np.uint16)
    for key, value in zip(packed, data[:, child].tolist(), strict=True):
        counts = table.setdefault(key.tobytes(), {})
        counts[value] = counts.get(value, 0) + 1
    totals = np.array([sum(counts.values()) for counts in table.values()])
    cells = np.array([c for counts in table.values() for c in counts.values()])
    r = int(states[child])
    return dirichlet(totals, cells, ess / (r * len(table)), r)


def wrong_strong_prior_limit(data, states, child, parents, ess):
    """Returns the uniform limit once the cell prior is 500 times the rows, well before that is accurate."""
    totals, cells = family(data, child, parents)
    r = int(states[child])
    alpha = ess / (r * len(totals))
    if alpha > max(1e5, 500 * len(data)):
        return -len(data) * math.log(r)
    return dirichlet(totals, cells, alpha, r)
