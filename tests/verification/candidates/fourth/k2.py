import math
from collections import Counter

import numpy as np
from _fourth_tables import dirichlet, family, labels, tallies
from scipy.special import gammaln


def right_sequential(data, states, child, parents):
    """Adds up the log predictive chance of each row given the rows before it."""
    totals, cells, terms = Counter(), Counter(), []
    r = int(states[child])
    for row in map(tuple, data[:, [*parents, child]].tolist()):
        terms.append(-math.log1p((totals[row[:-1]] + r - cells[row] - 1) / (cells[row] + 1)))
        totals[row[:-1]] += 1
        cells[row] += 1
    return math.fsum(terms)


def wrong_bitset_padding(data, states, child, parents):
    """Counts long binary families in packed bits, and takes the last byte's padding for rows of zeros."""
    columns = [*parents, child]
    if len(data) < 1500 or len(parents) > 4 or (states[columns] != 2).any():
        return dirichlet(*family(data, child, parents), 1.0, int(states[child]))
    masks = [np.full((len(data) + 7) // 8, 255, dtype=np.uint8)]
    for c in columns:
        bits = np.packbits(data[:, c].astype(bool))
        masks = [part for mask in masks for part in (mask & ~bits, mask & bits)]
    cells = np.array([int(np.unpackbits(mask).sum()) for mask in masks])
    return dirichlet(cells.reshape(-1, 2).sum(axis=1), cells, 1.0, 2)


def wrong_narrowed_by_child(data, states, child, parents):
    """Narrows the whole table to the integer type that fits the child, so large parent values wrap."""
    small = data.astype(np.min_scalar_type(int(states[child]) - 1))
    return dirichlet(*tallies(labels(small, parents), small[:, child]), 1.0, int(states[child]))


def wrong_factorial_table_end(data, states, child, parents):
    """Reads log factorials from a table of 20,000 entries and clips larger counts to its end."""
    totals, cells = family(data, child, parents)
    r = int(states[child])
    table = gammaln(np.arange(20_000) + 1.0)
    return float(table.take(cells, mode="clip").sum() - (gammaln(totals + r) - gammaln(r)).sum())
