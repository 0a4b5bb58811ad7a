"""Bayesian networks: scores, tests, equivalence and learners, on the tuned twin."""

from twinbench.core.bayesnet.api.accuracy import Accuracy
from twinbench.core.bayesnet.api.dynamic import Dynamics
from twinbench.core.bayesnet.api.information import Information
from twinbench.core.bayesnet.api.learning import Learning
from twinbench.core.bayesnet.api.networks import Networks
from twinbench.core.bayesnet.api.scores import Scores
from twinbench.core.bayesnet.api.structure import Structures
from twinbench.core.bayesnet.gaussian_network import GaussianNetwork
from twinbench.core.bayesnet.network import Network
from twinbench.core.bayesnet.results import Learned
from twinbench.impl.bayesnet import twin

__all__ = [
    "GaussianNetwork",
    "Learned",
    "Network",
    "accuracy",
    "ci_test",
    "covered_reversals",
    "cpdag",
    "d_separated",
    "dynamic",
    "entropy",
    "equivalent",
    "expected_entropy",
    "extend",
    "fit",
    "held_out_log_likelihood",
    "kl",
    "learn",
    "load",
    "local_score",
    "marginal_likelihood",
    "markov_blanket",
    "max_entropy_violations",
    "mutual_information",
    "random_gaussian_network",
    "random_network",
    "score",
    "shd",
]

dynamic = Dynamics(twin)

_accuracy = Accuracy(twin)
accuracy = _accuracy.accuracy
held_out_log_likelihood = _accuracy.held_out_log_likelihood

_information = Information(twin)
ci_test = _information.ci_test
entropy = _information.entropy
expected_entropy = _information.expected_entropy
max_entropy_violations = _information.max_entropy_violations
mutual_information = _information.mutual_information

_learning = Learning(twin)
learn = _learning.learn

_networks = Networks(twin)
fit = _networks.fit
kl = _networks.kl
load = _networks.load
random_gaussian_network = _networks.random_gaussian_network
random_network = _networks.random_network

_scores = Scores(twin)
local_score = _scores.local_score
marginal_likelihood = _scores.marginal_likelihood
score = _scores.score

_structure = Structures(twin)
covered_reversals = _structure.covered_reversals
cpdag = _structure.cpdag
d_separated = _structure.d_separated
equivalent = _structure.equivalent
extend = _structure.extend
markov_blanket = _structure.markov_blanket
shd = _structure.shd
