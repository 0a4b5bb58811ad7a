"""Checks and measures answers, with the reference alone."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from twinbench.benchmarks.benchmark import Judge, Measure, Task
from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.settings import Scoring
from twinbench.core.bayesnet.table import read_table
from twinbench.reference import bayesnet as reference
from twinbench.reference.bayesnet.hill_climbing import total
from twinbench.reference.bayesnet.scores import family_score
from twinbench.reference.bayesnet.structure import force_dag
from twinbench.verification.bayesnet.structures import acyclic
from twinbench.verification.expect import expect, expect_close
from twinbench.verification.problem import Problem

LEAST_SHARE = 0.8
"""Of the true DAG's gain in score over the empty graph. Hill climbing gets over 0.95 of it, or passes it."""

_TIES = 0.1
"""Breaking a tie otherwise can change a few arcs, and so move a count of them by about this share."""
ACCURACY = (
    Measure("SHD", better="lower", bounds=(0, None), margin=_TIES),
    *(
        Measure(f"{part} {share}", better="higher", bounds=(0, 1), margin=_TIES, tracked=False)
        for part in ("skeleton", "arrowhead")
        for share in ("precision", "recall", "F1")
    ),
)


def accuracy(graph: Bools, truth: Bools) -> dict[str, float]:
    """The measures of a DAG or CPDAG against the true DAG, and the SHD that learning nothing would have."""
    measures = reference.accuracy(graph, truth)
    return {"SHD": measures["SHD"], "SHD of the empty graph": float(truth.sum())} | measures


def learner(task: Task, least_share: float | None = None) -> Judge:
    """Measures accuracy and BDeu."""
    data, states = task.case
    return by_score(task, "BDeu", family_score(read_table(data, states), Scoring()), least_share)


def by_score(
    task: Task, name: str, score: Callable[[int, frozenset[int]], float], least_share: float | None
) -> Judge:
    """Measures accuracy and a score, which must come `least_share` of the way from the empty graph's."""
    empty = np.zeros((task.case[0].shape[1],) * 2, bool)

    @functools.cache
    def judge(answer: bytes) -> dict[str, float]:
        graph = acyclic(np.frombuffer(answer, bool).reshape(empty.shape))
        found = total(score, force_dag(graph))
        if least_share is not None:
            floor = total(score, empty)
            if task.truth is not None:
                floor += least_share * max(0.0, total(score, task.truth) - floor)
            expect(
                not found < floor, f"its {name} is {found:.1f}, where a climb reaches at least {floor:.1f}"
            )
        return ({} if task.truth is None else accuracy(graph, task.truth)) | {name: found}

    return lambda graph: judge(graph.tobytes())


def climber(task: Task) -> Judge:
    """As `learner`, for those that maximise BDeu."""
    return learner(task, LEAST_SHARE)


def same_as_reference(problem: Problem, task: Task) -> Judge:
    """For the problems that have one right answer."""
    wanted = np.asarray(problem.contenders[0].solve(*task.case), float)

    def judge(answer: Any) -> dict[str, float]:
        expect_close("the answer", np.asarray(answer, float), wanted, task.tolerance, scale=1.0)
        return {}

    return judge
