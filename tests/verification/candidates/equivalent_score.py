"""Candidates for `equivalent-score`, written from the contract alone."""

import math

import numpy as np
from bdeu import _bdeu, _counts, _family, _product
from bds import _bds
from k2 import _k2

_CACHE = {}


def _loglik(data, child, parents):
    cells, totals = _family(data, child, parents)
    return math.fsum(cells * np.log(cells)) - math.fsum(totals * np.log(totals))


def _bic(data, states, child, parents):
    free = _product(states, parents) * (int(states[child]) - 1)
    return _loglik(data, child, parents) - free * math.log(len(data)) / 2


def right_bdeu_with_an_odd_ess(data, states, child, parents):
    """BDeu at an equivalent sample size of 3.7."""
    return _bdeu(data, states, child, parents, 3.7)


def right_difference_of_set_function(data, states, child, parents):
    """Take a made-up function of the family's counts less the same function of the parents'."""
    cells, totals = _family(data, child, parents)
    return np.sqrt(cells).sum() - np.sqrt(totals).sum()


def right_counts_arcs(data, states, child, parents):
    """Ignore the data and charge one for each arc, as an integer."""
    return -len(parents)


def wrong_is_k2(data, states, child, parents):
    """Use K2, whose prior grows with the family."""
    return _k2(_family(data, child, parents), states[child])


def wrong_penalises_every_cell(data, states, child, parents):
    """Charge for q r parameters instead of q (r − 1)."""
    return _loglik(data, child, parents) - _product(states, (*parents, child))


def wrong_is_bds(data, states, child, parents):
    """Use BDs, which is BDeu only while every configuration occurs."""
    return _bds(data, states, child, parents, 1.0)


def wrong_mixes_seen_and_declared(data, states, child, parents):
    """Use BIC with the child's observed states and the parents' declared ones."""
    mixed = states.copy()
    mixed[child] = data[:, child].max() + 1
    return _bic(data, mixed, child, parents)


def wrong_sparse_path_when_wide(data, states, child, parents):
    """Use BIC, but past 256 configurations charge only for those that occur."""
    q = _product(states, parents)
    free = (q if q <= 256 else len(_counts(data, parents))) * (int(states[child]) - 1)
    return _loglik(data, child, parents) - free * math.log(len(data)) / 2


def wrong_cache_by_sum_of_parents(data, states, child, parents):
    """Remember BIC by the number and the sum of the parents."""
    key = (hash(data.tobytes()), states.tobytes(), child, len(parents), sum(parents))
    if key not in _CACHE:
        _CACHE[key] = _bic(data, states, child, parents)
    return _CACHE[key]
