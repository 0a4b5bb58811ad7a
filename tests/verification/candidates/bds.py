"""Candidates for `bds`, written from the contract alone."""

import math

import numpy as np
from bdeu import _bdeu, _family, _product, _row_by_row, _score


def _bds(data, states, child, parents, ess):
    family = _family(data, child, parents)
    return _score(family, int(states[child]), len(family[1]), ess)


def right_shuffled_rows(data, states, child, parents, ess, seed=0):
    """Predict the rows one by one in a random order, which changes only the rounding."""
    rows = np.random.default_rng(seed).permutation(data)
    seen = {tuple(row) for row in rows[:, list(parents)].tolist()}
    return _row_by_row(rows, child, parents, int(states[child]), math.log(ess) - math.log(len(seen)))


def right_few_parents(data, states, child, parents, ess):
    """Decline more than six parents."""
    if len(parents) > 6:
        raise NotImplementedError("at most six parents")
    return _bds(data, states, child, parents, ess)


def wrong_is_bdeu(data, states, child, parents, ess):
    """Spread the prior over every declared configuration."""
    return _bdeu(data, states, child, parents, ess)


def wrong_product_of_seen_states(data, states, child, parents, ess):
    """Multiply the states seen in each parent, though some combinations never occur."""
    seen = [len(np.unique(column)) for column in data.T]
    return _score(_family(data, child, parents), int(states[child]), _product(seen, parents), ess)


def wrong_seen_child_states(data, states, child, parents, ess):
    """Drop the child's unseen states along with the unseen configurations."""
    return _bds(data, [len(np.unique(column)) for column in data.T], child, parents, ess)


def wrong_whole_ess(data, states, child, parents, ess):
    """Treat ess as a positive integer."""
    return _bds(data, states, child, parents, max(1, int(ess)))


def wrong_uint8_data(data, states, child, parents, ess):
    """Pack the data into bytes, merging states 256 apart."""
    return _bds(data.astype(np.uint8), states, child, parents, ess)
