"""The functions that `twinbench.core.graphs.twin.Twin` asks for."""

from twinbench.core.graphs.labels import factorize, simple
from twinbench.reference.graphs.copies import counts
from twinbench.reference.graphs.estimators import estimate, estimate_p, plain_estimate
from twinbench.reference.graphs.interval import error_bar
from twinbench.reference.graphs.planner import plan, thesis_bounds
from twinbench.reference.graphs.queries import spend_queries
from twinbench.reference.graphs.simulation import hides, simulate
from twinbench.reference.graphs.variance import variance

__all__ = [
    "counts",
    "error_bar",
    "estimate",
    "estimate_p",
    "factorize",
    "hides",
    "plain_estimate",
    "plan",
    "simple",
    "simulate",
    "spend_queries",
    "thesis_bounds",
    "variance",
]
