"""The functions that `twinbench.core.graphs.twin.Twin` asks for."""

from twinbench.core.graphs.labels import simple
from twinbench.impl.graphs.counting.dispatch import counts
from twinbench.impl.graphs.estimation.estimators import estimate, plain_estimate
from twinbench.impl.graphs.estimation.hiding_probability import estimate_p
from twinbench.impl.graphs.estimation.interval import error_bar
from twinbench.impl.graphs.estimation.planner import plan, thesis_bounds
from twinbench.impl.graphs.estimation.query_budget import spend_queries
from twinbench.impl.graphs.estimation.simulation.hiding import hides
from twinbench.impl.graphs.estimation.simulation.trials import simulate
from twinbench.impl.graphs.estimation.variance import variance
from twinbench.impl.graphs.hashing import factorize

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
