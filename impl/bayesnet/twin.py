"""The functions that the public API calls, as `twinbench.core.bayesnet.twin.Twin` specifies them."""

from twinbench.impl.bayesnet.divergence import kl
from twinbench.impl.bayesnet.dynamic import dynamic_score, split_sequences, transition_cpdag, unroll
from twinbench.impl.bayesnet.equivalence import covered_reversals, cpdag, extend, hamming_distance
from twinbench.impl.bayesnet.gaussian_networks import (
    fit_gaussian,
    gaussian_kl,
    gaussian_log_likelihood,
    sample_gaussian,
)
from twinbench.impl.bayesnet.inference import marginals
from twinbench.impl.bayesnet.learning import learn
from twinbench.impl.bayesnet.moments import moments
from twinbench.impl.bayesnet.networks import fit, sample
from twinbench.impl.bayesnet.rank_check import confirmed_arcs
from twinbench.impl.bayesnet.scores.gaussian_families import fisher_z, gaussian_scores
from twinbench.impl.bayesnet.scores.information import entropy, expected_entropy, information, pearson
from twinbench.impl.bayesnet.scores.permutation_test import permutation_test
from twinbench.impl.bayesnet.scores.single_family import (
    dirichlet_scores,
    held_out_log_likelihood,
    local_scores,
)
from twinbench.impl.bayesnet.separation import d_separated, markov_blanket
from twinbench.impl.jit.threads import each

__all__ = [
    "confirmed_arcs",
    "covered_reversals",
    "cpdag",
    "d_separated",
    "dirichlet_scores",
    "dynamic_score",
    "each",
    "entropy",
    "expected_entropy",
    "extend",
    "fisher_z",
    "fit",
    "fit_gaussian",
    "gaussian_kl",
    "gaussian_log_likelihood",
    "gaussian_scores",
    "hamming_distance",
    "held_out_log_likelihood",
    "information",
    "kl",
    "learn",
    "local_scores",
    "marginals",
    "markov_blanket",
    "moments",
    "pearson",
    "permutation_test",
    "sample",
    "sample_gaussian",
    "split_sequences",
    "transition_cpdag",
    "unroll",
]
