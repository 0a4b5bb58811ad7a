from functools import partial

import numpy as np
import pytest

from twinbench import graphs
from twinbench.verification.expect import Mismatch
from twinbench.verification.graphs import inputs, properties
from twinbench.verification.graphs.means import expect_mean
from twinbench.verification.graphs.problems import TRIANGLE_COUNT, TRIANGLE_ESTIMATOR
from twinbench.verification.problem import Contender, Role
from twinbench.verification.solver import Solver


@pytest.mark.parametrize(
    "known",
    [
        inputs.star(5),
        inputs.windmill(3),
        inputs.book(5),
        inputs.clique(6),
        inputs.ring(17, 3),
        inputs.kronecker(2, 4),
    ],
    ids=lambda known: known.name,
)
def test_the_closed_forms_are_what_brute_force_counts(known):
    for pattern in known.counts:
        edges, vertices, count = known.input(pattern).make()
        assert properties.by_brute_force(edges, vertices, pattern) == count


def thinned(power, visible, vertices, p, seed=0):
    kept = np.random.default_rng(seed).random(len(visible)) < 0.6
    return graphs.estimate(visible[kept], p=p, level=None).value / 0.6**power


def solver(solve):
    return Solver(
        Contender("candidate", Role.CANDIDATE, solve),
        TRIANGLE_ESTIMATOR.parameters,
        TRIANGLE_ESTIMATOR.accept,
    )


def test_a_random_estimator_passes_if_and_only_if_it_is_unbiased():
    case = inputs.ring(2_000, 3).hiding("triangle", 0.3).make()
    properties.is_unbiased_on_large_graphs(solver(partial(thinned, 3)), *case)
    properties.is_unbiased(solver(partial(thinned, 3)), np.array(inputs.BOWTIE), 5, 0.3, "triangle")
    with pytest.raises(Mismatch, match="mean estimate"):
        properties.is_unbiased_on_large_graphs(solver(partial(thinned, 2.8)), *case)


@pytest.mark.parametrize("wanted", [1, 5_000])
@pytest.mark.parametrize("chance", [0.5, 0.05, 1e-4])
def test_rare_large_values_raise_no_false_alarm(wanted, chance):
    rng = np.random.default_rng(0)
    for _ in range(50):
        expect_mean("mean", lambda: wanted * (rng.random() < chance) / chance, wanted, 1e-9, random=True)


@pytest.mark.parametrize("answer", [None, "3", 2.5, np.nan, True, [3]])
def test_a_count_must_be_a_whole_number(answer):
    with pytest.raises(Mismatch, match="expected a"):
        TRIANGLE_COUNT.accept(answer)


def test_rounding_up_too_rarely_to_be_seen_raises_no_false_alarm():
    expect_mean("mean", lambda: 12 - 1e-5, 12, 1e-9, random=True)
    with pytest.raises(Mismatch, match="got 11 "):
        expect_mean("mean", lambda: 11.0, 12, 1e-9, random=True)
