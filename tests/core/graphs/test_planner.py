import numpy as np
import pytest

from twinbench import graphs
from twinbench.core.graphs import generators
from twinbench.reference import graphs as reference

SKEWED = generators.rmat(7, 8)


def misses(estimates, truth, epsilon):
    return np.mean(np.abs(estimates / truth - 1) > epsilon)


@pytest.mark.parametrize("pattern", ["edge", "triangle"])
def test_a_plan_keeps_its_promise_with_the_fewest_samples_that_chebyshev_allows(pattern):
    plan, truth = (
        graphs.plan(SKEWED, 0.6, epsilon=0.1, delta=0.2, pattern=pattern),
        graphs.count(SKEWED, pattern),
    )
    assert plan == reference.plan(SKEWED, 0.6, epsilon=0.1, delta=0.2, pattern=pattern)
    fewer, enough = (
        graphs.variance(SKEWED, 0.6**n, pattern=pattern) for n in (plan.samples - 1, plan.samples)
    )
    assert enough <= 0.2 * (0.1 * truth) ** 2 < fewer
    assert plan.samples <= plan.samples_bound
    asking = graphs.simulate(
        SKEWED, 0.6, pattern=pattern, samples=2, budget=plan.queries, method="thesis", trials=2_000
    )
    assert asking.var() == pytest.approx(0.2 * (0.1 * truth) ** 2, rel=0.3)
    assert misses(asking, truth, 0.1) < 0.2


def test_the_bounds_are_those_of_the_thesis():
    plan = graphs.plan(generators.matching(500), 0.5, epsilon=0.1, delta=0.05, pattern="edge")
    assert plan.samples_bound == np.ceil(np.log2(2 / (0.1**2 * 0.05 * 0.5)) / 2)
    assert plan.samples_to_recover == np.ceil(np.log2(1_000 / 0.05))
    assert plan.queries_bound == 2_000
    assert graphs.plan(None, 0.5, epsilon=0.1, pattern="edge") == graphs.Plan(plan.samples_bound, 2_000)


def test_no_number_of_queries_finds_edges_that_both_samples_miss():
    assert graphs.plan(generators.matching(100), 0.5, epsilon=0.01, pattern="edge").queries is None


def test_a_crawl_plans_as_the_whole_graph_does():
    edges = generators.ring(2_000, 3)
    whole = graphs.plan(edges, 0.7, epsilon=0.01)
    assert graphs.plan(graphs.hide(edges, 0.7), 0.7, epsilon=0.01, crawled=1).samples == whole.samples > 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"epsilon": 0}, "epsilon must be above 0"),
        ({"delta": 1}, "delta"),
        ({}, "has no triangle"),
        ({"epsilon": 1e-200}, "too small"),
    ],
)
def test_an_impossible_plan_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        graphs.plan(generators.star(5), 0.5, **{"epsilon": 0.1} | options)
