"""Checks and measures answers on continuous data, by a QR factorisation that neither twin uses."""

import functools
import math
from typing import Any

from twinbench.benchmarks.bayesnet.judges import LEAST_SHARE, by_score
from twinbench.benchmarks.benchmark import Judge, Task
from twinbench.verification.bayesnet.gaussian.properties import expect_bic, expect_test
from twinbench.verification.bayesnet.gaussian.regression import regress
from twinbench.verification.expect import Inconclusive


def learner(task: Task, least_share: float | None = None) -> Judge:
    """Measures accuracy and BIC. A graph with a family whose columns are collinear has no BIC."""

    @functools.cache
    def bic(child: int, parents: frozenset[int]) -> float:
        try:
            return regress(task.case[0], (child,), tuple(parents)).bic
        except Inconclusive:
            return math.nan

    return by_score(task, "BIC", bic, least_share)


def climber(task: Task) -> Judge:
    """As `learner`, for those that maximise BIC."""
    return learner(task, LEAST_SHARE)


def single_answer(task: Task) -> Judge:
    """For a score or a test, which are held to the gate's tolerance."""
    data, *targets, given = task.case
    fit = regress(data, tuple(targets), given)

    def judge(answer: Any) -> dict[str, float]:
        (expect_bic if len(targets) == 1 else expect_test)(answer, fit, task.tolerance)
        return {}

    return judge
