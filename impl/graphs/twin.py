"""The algorithms that `twinbench.core.graphs.twin.Twin` asks for."""

from twinbench.impl.graphs.counts import counts
from twinbench.impl.graphs.estimators import sums, total
from twinbench.impl.graphs.hashing import factorize
from twinbench.impl.graphs.hiding import hides
from twinbench.impl.graphs.queries import choose, open_pairs
from twinbench.impl.graphs.simplifying import simple
from twinbench.impl.graphs.simulation import simulate

__all__ = ["choose", "counts", "factorize", "hides", "open_pairs", "simple", "simulate", "sums", "total"]
