"""The reference algorithms, as `twinbench.core.bayesnet.twin.Twin` lists them."""

from twinbench.reference.bayesnet.information import entropy, expected_entropy, information, pearson
from twinbench.reference.bayesnet.learning import learn
from twinbench.reference.bayesnet.networks import fit, log_probabilities, marginals, sample
from twinbench.reference.bayesnet.scores import dirichlet_score, local_score
from twinbench.reference.bayesnet.structure import (
    covered_reversals,
    cpdag,
    d_separated,
    extend,
    markov_blanket,
)

__all__ = [
    "covered_reversals",
    "cpdag",
    "d_separated",
    "dirichlet_score",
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
