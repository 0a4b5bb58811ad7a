"""The learners that test for independence: PC-stable, grow-shrink, and max-min parents and children (MMPC).

They are those of Colombo and Maathuis (2014), Margaritis and Thrun (1999), and Tsamardinos, Brown and
Aliferis (2006). This module has their outer steps. Each step is a `Job` that every variable can do by itself,
in a kernel of `separating_sets`, so threads share out the variables and Python runs only between the steps.

The matrix `marginal` holds the strength of each pair's test given nothing. It is 0 for independence.
"""

from dataclasses import replace

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.settings import Constraints
from twinbench.impl.bayesnet.search.interfaces import IndependenceTest
from twinbench.impl.bayesnet.search.orientation import orient
from twinbench.impl.bayesnet.search.separating_sets import (
    BLANKET,
    MARGINAL,
    MMPC,
    SEPARATE,
    Job,
    Scratch,
    run_job,
)

FIRST_BLANKET_BATCH = 4
"""Growing a blanket tests this many candidates first, and four times as many each time that none joins. They
come by strength, so the next member is usually among the first few, and tests after it would be wasted."""

_MAX_ESTIMATED_SIZE = 4
"""The estimate of a variable's work counts sets up to this size. Most edges are gone before larger ones."""


def associations(test: IndependenceTest) -> Floats:
    """Return each pair's marginal association: the strength of its test given no other variable."""
    asked = ~np.tri(test.data.variables, dtype=bool)
    strengths = _run(test, _job(MARGINAL, asked, np.where(asked, np.inf, 0))).weakest
    return np.add(strengths, strengths.T, order="C")


def pc(test: IndependenceTest, constraints: Constraints, max_given: int) -> tuple[Bools, Bools]:
    """Run PC-stable: the sets of each size are drawn from the neighbours that were left before that size."""
    (possible, fixed), marginal = constraints.edges(), associations(test)
    job, skeleton = _job(SEPARATE, possible, marginal.copy()), possible & (marginal > 0) | fixed
    for size in range(1, max_given + 1):
        if skeleton.sum(axis=1).max() <= size:
            break
        separators = np.concatenate([job.separators, np.zeros((1, *skeleton.shape), np.uint16)])
        job = replace(
            job, min_size=size, max_size=size, pools=skeleton, asked=skeleton & ~fixed, separators=separators
        )
        skeleton = _remaining(skeleton, _run(test, job))
    return orient(skeleton, possible & ~skeleton, job, marginal, constraints)


def blankets(test: IndependenceTest, marginal: Floats) -> Bools:
    """Grow and shrink each Markov blanket. Return the pairs of which either is left in the other's."""
    keys, others = -marginal, ~np.eye(len(marginal), dtype=bool)
    keys[~others] = np.inf
    orders = np.array([np.argsort(row, kind="stable")[:-1] for row in keys])  # Ctrl-C is heard between rows.
    found = _run(test, replace(_job(BLANKET, others, keys), orders=orders)).pools
    return found | found.T


def grow_shrink(
    test: IndependenceTest, marginal: Floats, blankets: Bools, constraints: Constraints, max_given: int
) -> tuple[Bools, Bools]:
    """Join the pairs that are in each other's blankets, unless a subset of the smaller one separates them."""
    possible, fixed = constraints.edges()
    sizes, joined = blankets.sum(axis=1), blankets & possible | fixed
    ranks, largest = sizes * len(sizes) + np.arange(len(sizes)), min(max_given, int(sizes.max()))
    job = _job(SEPARATE, joined & ~fixed & (ranks[:, None] < ranks), np.ones(joined.shape))
    job = replace(
        job, max_size=largest, pools=blankets, separators=np.zeros((largest, *joined.shape), np.uint16)
    )
    skeleton = _remaining(joined, _run(test, job))
    return orient(skeleton, joined & ~skeleton, job, marginal, constraints)


def max_min_neighbours(test: IndependenceTest, max_given: int) -> Bools:
    """Run MMPC. Return the pairs of which each is left among the other's candidate parents and children."""
    marginal = associations(test)
    found = _run(test, replace(_job(MMPC, marginal > 0, marginal), max_size=max_given)).pools
    return found & found.T


def _job(step: int, asked: Bools, weakest: Floats) -> Job:
    """Return a job with only the empty set to try, and with empty arrays where `step` may need none."""
    unused = np.zeros((0, *asked.shape), np.uint16), np.empty((0, 0), np.int64), FIRST_BLANKET_BATCH
    return Job(step, 0, 0, weakest, np.zeros(asked.shape, bool), asked, *unused)


def _run(test: IndependenceTest, job: Job) -> Job:
    """Do the job for every variable. They are dealt among the threads by the tests they need, most first."""
    tests = job.asked.sum(axis=1, dtype=float)
    if job.step in (MARGINAL, SEPARATE):
        tests *= job.pools.sum(axis=1) ** float(min(job.max_size, _MAX_ESTIMATED_SIZE))
    else:
        tests *= tests
    order, workers = np.argsort(-tests, kind="stable"), test.data.workers(tests.sum())
    chunks = min(len(order), workers.chunks)

    def run(first: int) -> None:
        lists = Scratch(*np.empty((5, len(order) + 1), np.int64))
        run_job(test.tester, job, order[first::chunks].copy(), lists)

    workers.each(run, range(chunks))
    return job


def _remaining(skeleton: Bools, job: Job) -> Bools:
    """Return the edges whose ends the job has not separated."""
    cut: Bools = job.asked & (job.weakest == 0)
    return skeleton & ~(cut | cut.T)
