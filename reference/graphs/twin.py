"""The algorithms that `twinbench.core.graphs.twin.Twin` asks for."""

from twinbench.reference.graphs.copies import counts
from twinbench.reference.graphs.estimators import sums, total
from twinbench.reference.graphs.queries import choose, open_pairs
from twinbench.reference.graphs.simulation import hides, simulate

__all__ = ["choose", "counts", "hides", "open_pairs", "simulate", "sums", "total"]
