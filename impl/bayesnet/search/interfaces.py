"""All that a search may ask of the data: a decomposable score, or a test of conditional independence.

To run the searches on another kind of data, implement these protocols in ``scores/``, and choose the new
classes in ``learning.py``. Each call handles all the candidates of one variable, so that they can share work.
Every object may be used from several threads at once.

Most searches on a score call it from Python. Those on a test run whole in a kernel, which is compiled for
each kind of `Tester`, and `stepwise_regression` calls the kernel of the Gaussian score. The imports below are
the only ones from ``scores/`` in this folder.
"""

import math
from typing import Protocol

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.settings import TIE_PER_ROW
from twinbench.impl.bayesnet.scores.fisher_z_test import ZTester, run_z_tests
from twinbench.impl.bayesnet.scores.g2_test import G2Tester, run_g2_tests
from twinbench.impl.bayesnet.scores.gaussian_score import GaussianScore, Workspace, score_family
from twinbench.impl.jit.dispatch import by_struct
from twinbench.impl.jit.partition import WorkPartition

__all__ = [
    "Data",
    "GaussianScore",
    "IndependenceTest",
    "LocalScore",
    "Tester",
    "Workspace",
    "run_tests",
    "score_family",
    "tie_tolerance",
]

Tester = G2Tester | ZTester


class Data(Protocol):
    """The size of a data set, and the cost of working on it."""

    variables: int
    rows: int

    def workers(self, passes: float, /) -> WorkPartition:
        """Return the threads for a job. A pass is the work of scoring one candidate as an only parent."""


class LocalScore(Protocol):
    """A score that is a sum over the families of a DAG."""

    @property
    def data(self) -> Data: ...

    def gains(
        self,
        child: int,
        parents: Bools,
        free: Bools,
        max_parents: int,
        out: Floats,
        threaded: bool = False,
        floor: float = -math.inf,
    ) -> float:
        """Return the family's score, and set ``out[v]`` to the gain of adding or removing the parent v.

        Both include the penalty on each arc. The gain is −inf unless ``free[v]``, and for an addition to a
        family that has `max_parents`. With `threaded`, the candidates may be shared among threads. A gain
        below `floor` may be overstated, but stays below it.
        """

    def subset_scores(self, max_size: int, /) -> Floats:
        """Return a score for each set of up to `max_size` variables, indexed by its bit mask.

        Before the penalty on its arcs, a family scores that of all its members less that of its parents.
        """


class IndependenceTest(Protocol):
    """A test at a fixed level."""

    @property
    def data(self) -> Data: ...

    @property
    def tester(self) -> Tester:
        """The calling thread's first argument to `run_tests`."""


@by_struct({G2Tester: run_g2_tests, ZTester: run_z_tests})
def run_tests(tester: Tester, x: int, given: Ints, candidates: Ints, weakest: Floats, ranked: bool) -> None:
    """Test `x` against each candidate y, and lower ``weakest[y]`` to the strength of the test.

    The set is all of `given` but its last place, which this function overwrites. Unless `ranked`, only the
    verdict matters, and ``weakest[y]`` is left as it is where there is dependence.
    """
    raise NotImplementedError


def tie_tolerance(score: LocalScore) -> float:
    """Return the difference up to which two scores count as equal."""
    return TIE_PER_ROW * score.data.rows
