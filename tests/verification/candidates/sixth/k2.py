from _sixth_tables import as_table, family_counts, k2_from_counts, log_gamma_table

REMEMBERED = {}


def right_sparse_counts(data, states, child, parents):
    """Sum log rising factorials over the configurations and cells that occur."""
    return k2_from_counts(*family_counts(data, child, parents), int(states[child]))


def wrong_cache_by_both_ends(data, states, child, parents):
    """Scores are cached by a table's shape and 256 rows at each end, so a change between them is missed."""
    data = as_table(data)
    r = int(states[child])
    key = (data.shape, hash(data[:256].tobytes()), hash(data[-256:].tobytes()), r, child, tuple(parents))
    if key not in REMEMBERED:
        REMEMBERED[key] = k2_from_counts(*family_counts(data, child, parents), r)
    return REMEMBERED[key]


def wrong_clipped_lookup(data, states, child, parents):
    """The lnΓ table covers the most states or the most rows, but not their sum, where it is clipped."""
    totals, cells = family_counts(data, child, parents)
    r = int(states[child])
    table = log_gamma_table(2**20 + 2**12)
    rising = table.take(totals + r, mode="clip") - table[r]
    return float(table.take(cells + 1, mode="clip").sum() - rising.sum())
