"""Bayesian networks in plain NumPy: the functions of ``twinbench.bayesnet``, less ``comm``."""

from twinbench.core.bayesnet.api.accuracy import Accuracy
from twinbench.core.bayesnet.api.dynamic import OneProcessDynamics
from twinbench.core.bayesnet.api.information import Information
from twinbench.core.bayesnet.api.learning import Learning
from twinbench.core.bayesnet.api.networks import Networks
from twinbench.core.bayesnet.api.scores import Scores
from twinbench.core.bayesnet.api.structure import Structures
from twinbench.core.bayesnet.gaussian_network import GaussianNetwork
from twinbench.core.bayesnet.network import Network
from twinbench.core.bayesnet.results import Learned
from twinbench.core.facade import one_process
from twinbench.reference.bayesnet import twin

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

dynamic = OneProcessDynamics(twin)

_accuracy = Accuracy(twin)
accuracy = _accuracy.accuracy
held_out_log_likelihood = one_process(_accuracy.held_out_log_likelihood, __name__)

_information = Information(twin)
ci_test = one_process(_information.ci_test, __name__)
entropy = one_process(_information.entropy, __name__)
expected_entropy = one_process(_information.expected_entropy, __name__)
max_entropy_violations = one_process(_information.max_entropy_violations, __name__)
mutual_information = one_process(_information.mutual_information, __name__)

_learning = Learning(twin)
learn = one_process(_learning.learn, __name__)

_networks = Networks(twin)
fit = one_process(_networks.fit, __name__)
kl = _networks.kl
load = _networks.load
random_gaussian_network = _networks.random_gaussian_network
random_network = _networks.random_network

_scores = Scores(twin)
local_score = one_process(_scores.local_score, __name__)
marginal_likelihood = one_process(_scores.marginal_likelihood, __name__)
score = one_process(_scores.score, __name__)

_structure = Structures(twin)
covered_reversals = _structure.covered_reversals
cpdag = _structure.cpdag
d_separated = _structure.d_separated
equivalent = _structure.equivalent
extend = _structure.extend
markov_blanket = _structure.markov_blanket
shd = _structure.shd
