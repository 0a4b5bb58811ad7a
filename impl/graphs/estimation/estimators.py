"""The estimate of a count: each fold adds up the weights of the copies, and the folds are averaged.

If every copy has the same weight, no copy needs to be listed, and the estimate is as fast as an exact count.
"""

from statistics import fmean

from twinbench.core.arrays import Ints
from twinbench.core.graphs.methods import Method
from twinbench.core.graphs.patterns import Pattern
from twinbench.core.graphs.twin import Observations
from twinbench.core.ranks import Ranks
from twinbench.impl.graphs.counting.dispatch import counts
from twinbench.impl.graphs.estimation.control_variates import sum_of_variates
from twinbench.impl.graphs.estimation.copy_sums import sum_weights
from twinbench.impl.graphs.estimation.folds import Fold, evidence_by_fold, folds_of
from twinbench.impl.graphs.estimation.listing import Listing
from twinbench.impl.graphs.estimation.weights import Evidence, whole_probability


def plain_estimate(edges: Ints, pattern: Pattern, p: float, ranks: Ranks) -> float:
    """Return the count in a sample, over the probability that a copy is seen."""
    (visible,) = counts(edges, [pattern], ranks)
    return visible / whole_probability(pattern, p)


def estimate(observed: Observations, pattern: Pattern, method: Method) -> float:
    """Return the mean of the folds' estimates."""
    listing, folds = Listing(observed.halves.graph, pattern), folds_of(method, pattern)
    return fmean(
        fold_estimate(listing, fold, evidence)
        for fold, evidence in zip(folds, evidence_by_fold(observed, folds), strict=True)
    )


def fold_estimate(listing: Listing, fold: Fold, evidence: Evidence) -> float:
    """Return the sum of the copies' weights in one fold, plus any control variates."""
    if not fold.uses_control_variates or evidence.hidden is None:
        return sum_weights(listing, fold.rule, evidence)
    without_hidden = sum_weights(listing, fold.rule, evidence._replace(hidden=None))
    return without_hidden + sum_of_variates(listing, fold.rule, evidence)
