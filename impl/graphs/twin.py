"""The algorithms that `twinbench.core.graphs.twin.Twin` asks for."""

from twinbench.impl.graphs.counts import counts
from twinbench.impl.graphs.estimators import sums, total
from twinbench.impl.graphs.hiding import hides
from twinbench.impl.graphs.queries import choose, closest_open_pair
from twinbench.impl.graphs.simulation import simulate

__all__ = ["choose", "closest_open_pair", "counts", "hides", "simulate", "sums", "total"]
