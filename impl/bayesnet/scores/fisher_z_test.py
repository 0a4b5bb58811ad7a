"""The learners' test of independence on continuous data: Fisher's z, of one variable x against many.

The conditioning set is factorised once for all candidates. A verdict is one comparison of the partial
correlation with its critical value. A test's *strength* is 0 if it finds independence, and else its |z|.
"""

import math
import threading
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.settings import STRENGTH_STEPS
from twinbench.impl.bayesnet.scores.correlations import Correlations
from twinbench.impl.bayesnet.scores.regression import coordinates, factorize
from twinbench.impl.jit.decorators import inlined
from twinbench.impl.jit.structs import Struct


@dataclass(frozen=True)
class ZTester(Struct):
    """All that one thread needs for `run_z_tests`."""

    matrix: Floats
    rows: int
    critical: Floats
    """For each size of the set that leaves a degree of freedom, the least r² / (1 − r²) of dependence."""
    factor: Floats


class FisherZTest(threading.local):
    """An `IndependenceTest` of ``search/interfaces.py``. Each thread that uses it gets its own `tester`."""

    def __init__(self, data: Correlations, alpha: float) -> None:
        self.data = data
        degrees = data.rows - 3 - np.arange(min(data.variables, data.rows - 3))
        critical = np.sinh(NormalDist().inv_cdf(alpha / 2) / np.sqrt(degrees)) ** 2
        self.tester = ZTester(
            data.moments.correlations, data.rows, critical, np.empty((len(degrees) + 1, len(degrees) | 1))
        )


@inlined
def run_z_tests(
    tester: ZTester, x: int, given: Ints, candidates: Ints, weakest: Floats, ranked: bool
) -> None:
    """As `run_tests` of ``search/interfaces.py``."""
    matrix, factor, size = tester.matrix, tester.factor, len(given) - 1
    is_testable, given[size] = size < len(tester.critical), x
    if is_testable and len(candidates):
        factorize(matrix, given, factor)
    for y in candidates:
        if not is_testable:
            weakest[y] = 0
            continue
        # The last coordinate of y is on what the set leaves of x.
        left = coordinates(matrix, given, factor, y)
        odds = factor[size + 1, size] ** 2 / left
        if odds <= tester.critical[size]:
            weakest[y] = 0
        elif ranked:
            z = math.asinh(math.sqrt(odds)) * math.sqrt(tester.rows - size - 3)
            weakest[y] = min(weakest[y], max(1.0, z * STRENGTH_STEPS // 1))
