from contextlib import suppress
from functools import partial

import numpy as np
import pytest

from twinbench.core.graphs import generators
from twinbench.reference import graphs
from twinbench.verification.expect import Inconclusive, Mismatch
from twinbench.verification.graphs import closed_forms, properties, simulation
from twinbench.verification.graphs.loads import loads_of
from twinbench.verification.graphs.mean_test import RareValues, expect_mean
from twinbench.verification.graphs.problems import TRIANGLE_COUNT, TRIANGLE_ESTIMATOR, TRIANGLE_SIMULATION
from twinbench.verification.problem import Contender, Role
from twinbench.verification.solver import Solver


def solver(solve, problem=TRIANGLE_ESTIMATOR):
    return Solver(Contender("candidate", Role.CANDIDATE, solve), problem.parameters, problem.accept)


@pytest.mark.parametrize(
    "known",
    [
        closed_forms.biclique(3, 4),
        closed_forms.windmill(3),
        closed_forms.book(5),
        closed_forms.clique(6),
        closed_forms.ring(13, 3),
    ],
)
@pytest.mark.parametrize("pattern", ["triangle", "square", "4-clique"])
def test_the_closed_forms_are_what_brute_force_counts(known, pattern):
    edges, vertices, count = known.case(pattern)
    assert properties.by_brute_force(edges, vertices, pattern) == count


@pytest.mark.parametrize("answer", [None, "3", 2.5, np.nan, True, [3]])
def test_a_count_must_be_a_whole_number(answer):
    with pytest.raises(Mismatch, match="expected a"):
        TRIANGLE_COUNT.accept(answer)


@pytest.mark.parametrize("pages", [3, 60])
def test_the_loads_of_a_book_lie_on_its_spine(pages):
    loads = loads_of(generators.book(pages), "triangle")
    assert loads.at_vertices.tolist() == [pages] * 2 + [1] * pages
    assert loads.at_edges.tolist() == [pages] + [1] * 2 * pages


def thinned(power, visible, vertices, p, seed=0):
    kept = np.random.default_rng(seed).random(len(visible)) < 0.6
    return graphs.estimate(visible[kept], p=p, level=None).value / 0.6**power


def test_a_random_estimator_passes_if_and_only_if_it_is_unbiased():
    case = generators.ring(2_000, 3), 2_000, 0.3, "triangle"
    assert properties.is_unbiased_on_large_graphs(solver(partial(thinned, 3)), *case) < 0.1
    with pytest.raises(Mismatch, match="mean estimate"):
        properties.is_unbiased_on_large_graphs(solver(partial(thinned, 2.8)), *case)


@pytest.mark.parametrize("draws", [(8, 64), (100, 4_000)])
def test_the_stated_bias_is_detected_and_no_bias_is_not(draws):
    rng, detected = np.random.default_rng(0), []
    for _ in range(100):
        bias = expect_mean(lambda: rng.normal(100, 3), 100, 1e-9, draws, RareValues())
        try:
            expect_mean(lambda bias=bias: rng.normal(100 * (1 - bias), 3), 100, 1e-9, draws, RareValues())
            detected.append(False)
        except Mismatch:
            detected.append(True)
    assert np.mean(detected) >= 0.85


def one_vertex(visible, vertices, p, seed=0):
    rng, at = np.random.default_rng(seed), np.zeros(vertices)
    at[: len(BOOK.at_vertices)] = BOOK.at_vertices
    return at[rng.integers(vertices)] * vertices / 3


def one_edge(visible, vertices, p, seed=0):
    return np.random.default_rng(seed).choice(BOOK.at_edges) * len(visible) / 3


def rare_hit(visible, vertices, p, seed=0):
    return np.random.default_rng(seed).binomial(BOOK.copies, 1e-6) / 1e-6


BOOK = loads_of(generators.book(3_000), "triangle")


@pytest.mark.parametrize("sampler", [one_vertex, one_edge, rare_hit])
@pytest.mark.parametrize("vertices", [3_002, 50_000])
def test_a_sampler_whose_mean_rests_on_rare_values_passes_with_little_power_claimed(sampler, vertices):
    case = generators.book(3_000), vertices, 0.0, "triangle"
    with suppress(Inconclusive):
        assert properties.is_unbiased_on_large_graphs(solver(sampler), *case) > 1 / 3


def test_rounding_up_too_rarely_to_be_seen_raises_no_false_alarm():
    rare = loads_of(generators.clique(4), "edge").rare_values(4, 1.0, hiding=False, random=True)
    expect_mean(lambda: 6 - 1e-5, 6, 1e-9, (8, 4_000), rare)
    with pytest.raises(Mismatch, match="got 5 "):
        expect_mean(lambda: 5.0, 6, 1e-9, (8, 4_000), rare)


def simulator(hide):
    def solve(edges, vertices, p, trials, seed=0):
        hidden = hide(np.random.default_rng(seed), p, trials, vertices).reshape(trials, -1, 3)
        return (hidden.sum(axis=2) < 2).sum(axis=1) / ((1 - p) ** 2 * (1 + 2 * p))

    return solver(solve, TRIANGLE_SIMULATION)


def plain(rng, p, *shape):
    return rng.random(shape) < p


def so_many_exactly(rng, p, trials, vertices):
    return rng.permuted(np.tile(np.arange(vertices) < round(p * vertices), (trials, 1)), axis=1)


def antithetic(rng, p, trials, vertices):
    half = rng.random((trials // 2, vertices))
    return np.concatenate([half, 1 - half]) < p


@pytest.mark.parametrize(
    ("hide", "claim", "words"),
    [
        (so_many_exactly, simulation.draws_the_estimates_with_their_chances, "plain ones"),
        (
            lambda rng, p, *shape: plain(rng, p + 0.01, *shape),
            simulation.hides_each_vertex_with_chance_p,
            "mean",
        ),
        (antithetic, simulation.trials_are_independent, "1,000 apart have a correlation of -"),
        (
            lambda _, *rest: plain(np.random.default_rng(1), *rest),
            simulation.trials_are_independent,
            "the same",
        ),
    ],
)
def test_a_simulation_needs_the_right_mean_spread_and_independence(hide, claim, words):
    case = generators.disjoint_triangles(100), 300, 0.4, 2_000
    claim(simulator(plain), *case)
    with pytest.raises(Mismatch, match=words):
        claim(simulator(hide), *case)
