"""The constants of ``blanket-lm``, which both twins keep."""

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.settings import Constraints, Search

MOST_WEIGHTS = 8
"""Of each child. Its multilinear extension takes the score of every subset of these parents."""

LONGEST_CYCLE = 6
"""The penalty is Σ tr(W^k) / k for k up to this. Rounding breaks any longer cycle."""

FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 1.0, 0.25, 16.0
"""At the least, a weight can cross its whole range in one step. At the most, it still follows the price."""

LOOSEN, TIGHTEN = 0.5, 4.0
"""What the damping is multiplied by after a step that is kept, and after one that is not."""

LEAST_FALL = 1e-9
"""A step is kept if it lowers the sum of squares by this share, which rounding errors cannot."""


def weighted_arcs(constraints: Constraints, marginal: Floats) -> Bools:
    """The arcs that get a weight: into each child, those from the variables most associated with it."""
    free = constraints.allowed & ~constraints.required
    ranking = np.argsort(np.where(free, -marginal, np.inf), axis=0, kind="stable")
    np.put_along_axis(free, ranking[MOST_WEIGHTS:], False, axis=0)
    return free


def first_weights(search: Search, count: int) -> Floats:
    """Near 1/4. They differ, since a score cannot tell a lone arc from its reverse."""
    return 0.2 + 0.1 * search.uniform(2**32, count)


def cycle_prices(search: Search, rows: int) -> Floats:
    """The nats that a unit of the penalty costs at each step: from 1 to more than any arc gains."""
    return np.geomspace(1.0, 10.0 * rows, search.lm_steps)
