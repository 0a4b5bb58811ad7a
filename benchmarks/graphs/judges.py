"""What a timed answer must be, worked out without the tuned twin."""

import math
from collections.abc import Mapping
from functools import partial

from twinbench.benchmarks.benchmark import Judge, Task
from twinbench.benchmarks.graphs import peers
from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs.patterns import TRIANGLE
from twinbench.reference import graphs as reference
from twinbench.verification.expect import expect, expect_close, expect_equal
from twinbench.verification.problem import version

STRAYING = 8.0
"""Standard deviations. An estimate that lies further from the truth is wrong, whatever its method."""

SPREAD_FACTOR = 1.5
"""The spread of thousands of trials is well within this factor of the exact one."""


def triangles(edges: Ints, vertices: int) -> int:
    """By a library, since the reference takes too long on the large workloads."""
    library = peers.graphblas_triangles if version("python-graphblas") else peers.scipy_triangles
    return library(edges, vertices)


def _exactly(wanted: int, answer: int) -> Mapping[str, float]:
    expect_equal("count", answer, wanted)
    return {}


def triangle_count(task: Task) -> Judge:
    return partial(_exactly, triangles(*task.case))


def count(pattern: str, task: Task) -> Judge:
    return partial(_exactly, reference.count(task.case[0], pattern))


def plain_estimate(task: Task) -> Judge:
    """A candidate may use another estimator, so only its distance from the plain estimate is bounded."""
    sample, vertices, p = task.case
    return partial(_near, triangles(sample, vertices) / TRIANGLE.whole_chance(p))


def _near(plain: float, answer: float) -> Mapping[str, float]:
    expect_close("estimate, against the plain one", answer, plain, 0.5)
    return {"relative distance from the plain estimate": abs(answer - plain) / max(plain, 1)}


def query_estimate(task: Task) -> Judge:
    """Queries and a second sample can only help, so one sample's deviation bounds the error."""
    truth, deviation = _truth(task.truth, task.case[4])

    def judge(answer: float) -> Mapping[str, float]:
        expect_close(
            "estimate", answer, truth, STRAYING * deviation / max(truth, 1) + task.tolerance, scale=1
        )
        return {"relative error": abs(answer - truth) / max(truth, 1)}

    return judge


def simulation(task: Task) -> Judge:
    edges, _, p, trials = task.case
    truth, deviation = _truth(edges, p)

    def judge(estimates: Floats) -> Mapping[str, float]:
        mean, spread = float(estimates.mean()), float(estimates.std())
        expect(
            abs(mean - truth) <= STRAYING * deviation / math.sqrt(trials),
            f"mean: got {mean}, expected {truth}",
        )
        expect(
            deviation / SPREAD_FACTOR <= spread <= deviation * SPREAD_FACTOR,
            f"standard deviation: got {spread}, expected {deviation}",
        )
        return {}

    return judge


def _truth(edges: Ints, p: float) -> tuple[int, float]:
    return reference.count(edges), math.sqrt(reference.variance(edges, p))
