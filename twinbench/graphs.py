"""Counts in graphs whose vertices hide: exact counts, unbiased estimates with error bars, and simulations."""

from twinbench.core.graphs.api import Graphs
from twinbench.core.graphs.results import Estimate, Plan
from twinbench.impl.graphs import twin

__all__ = ["Estimate", "Plan", "count", "counts", "estimate", "hide", "plan", "simulate", "variance"]

_api = Graphs(twin)
count = _api.count
counts = _api.counts
hide = _api.hide
estimate = _api.estimate
variance = _api.variance
simulate = _api.simulate
plan = _api.plan
