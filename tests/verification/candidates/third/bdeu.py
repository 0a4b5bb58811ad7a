"""The BDeu score of a family."""

import math
from collections import Counter

import numpy as np

# isort: split
from _third_tables import dirichlet, family, size, tally


def right_row_by_row(data, states, child, parents, ess):
    """Adds up the log of each row's predictive chance given the rows before it."""
    r = int(states[child])
    log_prior = math.log(ess) - math.log(size(states, parents))
    prior = math.exp(log_prior)
    totals, cells, terms = Counter(), Counter(), []
    for row in data.tolist():
        key = tuple(row[c] for c in parents)
        total, cell = totals[key], cells[key, row[child]]
        if total == 0:
            terms.append(-math.log(r))
        elif cell == 0:
            terms.append(log_prior - math.log(r) - math.log(prior + total))
        else:
            terms.append(math.log((prior / r + cell) / (prior + total)))
        totals[key] += 1
        cells[key, row[child]] += 1
    return math.fsum(terms)


def wrong_no_room_for_child(data, states, child, parents, ess):
    """Keeps the parents' key inside 62 bits but leaves no room for the child, so cell keys can wrap."""
    key, span = np.zeros(len(data), dtype=np.int64), 1
    for c in parents:
        if span * int(states[c]) > 2**62:
            seen, key = np.unique(key, return_inverse=True)
            span = len(seen)
        key, span = key * states[c] + data[:, c], span * int(states[c])
    r = int(states[child])
    return dirichlet(tally(key), tally(key * r + data[:, child]), ess / (r * size(states, parents)), r)


def wrong_prior_floor(data, states, child, parents, ess):
    """Floors the cell prior at 1e-100 to keep lnΓ finite, which changes very wide families."""
    r = int(states[child])
    return dirichlet(*family(data, child, parents), max(ess / (r * size(states, parents)), 1e-100), r)


def wrong_short_counts(data, states, child, parents, ess):
    """Counts small families in a dense uint16 table, which wraps when a cell has 65536 rows."""
    r, q = int(states[child]), size(states, parents)
    if r * q > 4096:
        return dirichlet(*family(data, child, parents), ess / (r * q), r)
    key = np.zeros(len(data), dtype=np.int64)
    for c in (*parents, child):
        key = key * states[c] + data[:, c]
    table = np.bincount(key, minlength=r * q).astype(np.uint16).reshape(q, r)
    return dirichlet(table.sum(axis=1).astype(float), table.ravel().astype(float), ess / (r * q), r)
