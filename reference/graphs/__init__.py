"""`twinbench.graphs` in plain NumPy and one process."""

from twinbench.core.facade import one_process
from twinbench.core.graphs.api import Graphs
from twinbench.core.graphs.results import Estimate, Plan
from twinbench.reference.graphs import twin

__all__ = ["Estimate", "Plan", "count", "counts", "estimate", "hide", "plan", "simulate", "variance"]

_api = Graphs(twin)
count = one_process(_api.count, __name__)
counts = one_process(_api.counts, __name__)
hide = one_process(_api.hide, __name__)
estimate = one_process(_api.estimate, __name__)
variance = one_process(_api.variance, __name__)
simulate = one_process(_api.simulate, __name__)
plan = one_process(_api.plan, __name__)
