"""The algorithms that `twinbench.core.graphs.twin.Twin` asks for."""

from twinbench.core.graphs.labels import factorize, simple
from twinbench.reference.graphs.copies import counts
from twinbench.reference.graphs.estimators import sums, total
from twinbench.reference.graphs.queries import choose, open_pairs
from twinbench.reference.graphs.simulation import hides, simulate

__all__ = ["choose", "counts", "factorize", "hides", "open_pairs", "simple", "simulate", "sums", "total"]
