"""The Kullback–Leibler divergence KL(p ‖ q) of two networks over the same variables and states.

It is a sum over the families of both networks, weighted by their marginals under p. All those marginals are
asked of `inference` at once, so that they can share one elimination. If they are intractable, it is a Monte
Carlo mean.
"""

import math
from collections.abc import Sequence

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.network import Model
from twinbench.core.bayesnet.results import Divergence
from twinbench.impl.bayesnet.inference import marginals
from twinbench.impl.bayesnet.networks import log_probabilities, sample


def kl(p: Model, q: Model, samples: int, seed: int) -> Divergence:
    """Return the divergence, with its standard error if it is sampled."""
    families = [(*parents, child) for model in (p, q) for child, parents in enumerate(model.parents)]
    joints = marginals(p, families)
    if joints is not None:
        own, cross = joints[: len(p.tables)], joints[len(p.tables) :]
        return Divergence(max(0.0, _expected_log(own, p) - _expected_log(cross, q)))
    codes = sample(p, samples, seed)
    ratios = log_probabilities(p, codes) - log_probabilities(q, codes)
    if np.isinf(ratios).any() or _rules_out(p, q, samples, seed):
        return Divergence(math.inf)
    return Divergence(ratios.mean(), float(ratios.std(ddof=1)) / math.sqrt(samples))


def _expected_log(joints: Sequence[Floats], model: Model) -> float:
    from scipy.special import xlogy

    return math.fsum(xlogy(joint, model.factor(child)).sum() for child, joint in enumerate(joints))


def _rules_out(p: Model, q: Model, samples: int, seed: int) -> bool:
    """Whether `q` has a 0 where `p` has none. That is often too rare for a sample of `p` to meet.

    So the states that `p` allows are made equally likely. Each family of `q` that could be at fault is
    checked exactly if that is tractable, and otherwise on a second sample.
    """
    allowed = [table > 0 for table in p.tables]
    even = Model(p.parents, tuple(cells / cells.sum(axis=1, keepdims=True) for cells in allowed))
    undecided = False
    for child, table in enumerate(q.tables):
        if table.all() or (p.parents[child] == q.parents[child] and table[allowed[child]].all()):
            continue
        joint = marginals(even, [(*q.parents[child], child)])
        if joint is not None and joint[0][q.factor(child) == 0].any():
            return True
        undecided |= joint is None
    return undecided and bool(np.isinf(log_probabilities(q, sample(even, samples, seed))).any())
