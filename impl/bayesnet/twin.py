"""The tuned algorithms, as `twinbench.core.bayesnet.twin.Twin` lists them."""

from twinbench.impl.bayesnet.learning import learn
from twinbench.impl.bayesnet.networks import log_probabilities, marginals, sample
from twinbench.impl.bayesnet.scores import (
    association,
    dirichlet_score,
    entropy,
    expected_entropy,
    fit,
    information,
    local_score,
    pearson,
)
from twinbench.impl.bayesnet.structure import covered_reversals, cpdag, d_separated, extend, markov_blanket
from twinbench.impl.jit.threads import each

__all__ = [
    "association",
    "covered_reversals",
    "cpdag",
    "d_separated",
    "dirichlet_score",
    "each",
    "entropy",
    "expected_entropy",
    "extend",
    "fit",
    "information",
    "learn",
    "local_score",
    "log_probabilities",
    "marginals",
    "markov_blanket",
    "pearson",
    "sample",
]
