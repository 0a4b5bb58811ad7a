"""What is true of counts and of estimates. A claim that takes a pattern serves a problem for each."""

from collections.abc import Callable
from functools import cached_property
from itertools import chain, permutations, product
from itertools import count as counter
from types import ModuleType

import numpy as np

from twinbench import graphs as tuned
from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs.generators import shuffled
from twinbench.core.graphs.patterns import COUNTED
from twinbench.reference import graphs as reference
from twinbench.verification.expect import expect, expect_close, expect_equal
from twinbench.verification.graphs.loads import loads_of
from twinbench.verification.graphs.mean_test import expect_mean
from twinbench.verification.graphs.means import every_sample, seed_of, visible
from twinbench.verification.oracle import judge_by_twins
from twinbench.verification.solver import DOUBLE_TOLERANCE, Solver

_FIRST_LOOKS = {False: (0, 0, 0, 0, 0, 5e3, 1e4, 6e4), True: (5e3, 1e4, 2e4, 4e4, 1.5e5)}
"""The work that a statistical test may spend on an input, by whether vertices hide at random. Many inputs get
a short look, which finds a gross bias under a rare condition. Some get a long one, for a slight bias."""
_LAST_LOOK = 1e7
"""The work for an input whose mean looks wrong."""
_FEWEST_DRAWS = 8

SYMMETRIES = {"edge": 2, "wedge": 2, "triangle": 6, "square": 8, "4-clique": 24}


def joined(edges: Ints, vertices: int) -> Ints:
    matrix = np.zeros((vertices, vertices), np.int64)
    matrix[edges, edges[:, ::-1]] = 1
    return matrix


def by_brute_force(edges: Ints, vertices: int, pattern: str) -> int:
    """The ways to place the pattern on distinct vertices, over its symmetries."""
    shape = COUNTED[pattern]
    places = np.array(list(permutations(range(vertices), shape.size)), np.int64).reshape(-1, shape.size)
    fits = joined(edges, vertices)[places[:, shape.ends[0]], places[:, shape.ends[1]]].all(axis=1)
    return int(fits.sum()) // SYMMETRIES[pattern]


def counts_what_brute_force_counts(solve: Solver, edges: Ints, vertices: int, pattern: str) -> None:
    """The count equals a brute-force count over every tuple of vertices."""
    expect_equal(f"{pattern} count", solve(edges, vertices), by_brute_force(edges, vertices, pattern))


def ignores_labels_order_and_orientation(solve: Solver, edges: Ints, vertices: int, seed: int) -> None:
    """The count does not depend on the labels, on the order of the edges, or on which end comes first."""
    spread_out = 3 * shuffled(edges, seed) + 1
    expect_equal("count after shuffling", solve(spread_out, 3 * vertices + 2), solve(edges, vertices))


def matches_closed_forms(solve: Solver, edges: Ints, vertices: int, count: int) -> None:
    """The count matches the known formulas for cliques, bicliques, windmills, books and rings."""
    expect_equal("count", solve(edges, vertices), count)


def counts_what_the_reference_counts(solve: Solver, edges: Ints, vertices: int, pattern: str) -> None:
    """On graphs of any size and shape, the count equals that of the reference implementation."""
    got = solve(edges, vertices)
    _expect_of_the_count(solve, edges, pattern, lambda count: expect_equal(f"{pattern} count", got, count))


def _expect_of_the_count(solve: Solver, edges: Ints, pattern: str, check: Callable[[int], None]) -> None:
    def by(twin: ModuleType) -> None:
        check(len(edges) if pattern == "edge" else twin.count(edges, pattern))

    judge_by_twins(solve, edges.size, by, tuned, reference)


def tolerance_at(solve: Solver, chance: float) -> float:
    """Near p = 1, a plain formula for a copy's `chance` of being visible cancels, and that is allowed."""
    rounding = np.finfo(np.float64 if solve.tolerance <= DOUBLE_TOLERANCE else np.float32).eps
    return solve.tolerance + 16 * float(rounding) / chance


def is_unbiased(solve: Solver, edges: Ints, vertices: int, p: float, pattern: str) -> float:
    """The expected estimate, computed exactly over all sets of hidden vertices, is the true count."""
    if solve.random:
        return is_unbiased_on_large_graphs(solve, edges, vertices, p, pattern)
    samples, chances = every_sample(edges, vertices, p)
    estimates = [solve(sample, vertices, p) for sample in samples]
    return _expect_exact_mean(solve, estimates, chances, edges, p, pattern)


def is_unbiased_on_large_graphs(solve: Solver, edges: Ints, vertices: int, p: float, pattern: str) -> float:
    """The estimate, or its mean over seeds, is the visible count divided by the chance of being visible.

    No other function is unbiased for all graphs. A graph's samples are the graph itself and smaller ones,
    so the value on the smaller ones settles the value on it.
    """
    chance = COUNTED[pattern].whole_chance(p)
    tolerance = tolerance_at(solve, chance)
    if solve.random:
        seeds = counter(seed_of(edges, p))
        return _test_mean(
            solve, lambda: solve(edges, vertices, p, seed=next(seeds)), edges, vertices, pattern, p
        )
    got, what = solve(edges, vertices, p), "the estimate (only one value is unbiased here)"
    _expect_of_the_count(
        solve, edges, pattern, lambda seen: expect_close(what, got, seen / chance, tolerance, 1)
    )
    return tolerance


def has_the_variance_of_the_formula(
    solve: Solver, edges: Ints, vertices: int, p: float, pattern: str
) -> None:
    """The plain estimate has the variance that degrees, or the triangles at vertices and edges, give."""
    samples, chances = every_sample(edges, vertices, p)
    count = by_brute_force(edges, vertices, pattern)
    errors = np.array([solve(sample, vertices, p) for sample in samples]) - count
    wanted = plain_variance(edges, vertices, p, pattern)
    tolerance = tolerance_at(solve, COUNTED[pattern].whole_chance(p))
    expect_close("variance", chances @ errors**2, wanted, 2 * tolerance, scale=count**2)


def plain_variance(edges: Ints, vertices: int, p: float, pattern: str) -> float:
    matrix, q = joined(edges, vertices), 1 - p
    if pattern == "edge":
        return float(p**2 * q**2 * len(edges) + p**3 * q * (matrix.sum(axis=0) ** 2).sum()) / (1 - p**2) ** 2
    at_edges = matrix @ matrix * matrix
    at_vertices = at_edges.sum(axis=0) / 2
    from_vertices = 4 * p**3 * q**3 * (at_vertices.sum() / 3 + (at_vertices**2).sum())
    from_edges = p**2 * q**2 * (1 - 2 * p) ** 2 * (at_edges**2).sum() / 2
    return float(from_vertices + from_edges) / (q**2 * (1 + 2 * p)) ** 2


class Oracle:
    """Answers queries about a graph, and remembers them. Neighbours come in the order of their edges."""

    def __init__(self, edges: Ints, vertices: int) -> None:
        self.asked: set[int] = set()
        self._edges, self._vertices = edges, vertices

    @cached_property
    def _arcs(self) -> tuple[Ints, Ints]:
        order = np.argsort(self._edges.ravel(), kind="stable")
        return self._edges.ravel()[order], self._edges[:, ::-1].ravel()[order]

    def __call__(self, vertex: int) -> Ints:
        is_vertex = isinstance(np.asarray(vertex)[()], np.number) and 0 <= vertex < self._vertices
        expect(is_vertex and vertex == int(vertex), f"it queried {vertex!r}, which is not a vertex")
        self.asked.add(int(vertex))
        sources, targets = self._arcs
        return targets[slice(*sources.searchsorted((int(vertex), int(vertex) + 1)))].copy()


def is_unbiased_over_both_samples(
    solve: Solver, edges: Ints, vertices: int, p: float, budget: int, pattern: str
) -> float:
    """The expected estimate, computed exactly over all pairs of samples, is the true count."""
    if solve.random:
        return is_unbiased_with_queries_on_large_graphs(solve, edges, vertices, p, budget, pattern)
    samples, chances = every_sample(edges, vertices, p)
    oracle = Oracle(edges, vertices)
    estimates = [solve(*pair, oracle, vertices, p, budget) for pair in product(samples, samples)]
    return _expect_exact_mean(solve, estimates, np.outer(chances, chances).ravel(), edges, p, pattern)


def is_exact_when_nothing_hides(
    solve: Solver, edges: Ints, vertices: int, budget: int, pattern: str
) -> float:
    """At p = 0, on any graph and budget, the estimate or its mean over seeds is the true count."""
    if solve.random:
        return is_unbiased_with_queries_on_large_graphs(solve, edges, vertices, 0.0, budget, pattern)
    got = solve(edges, edges, Oracle(edges, vertices), vertices, 0.0, budget)
    _expect_of_the_count(
        solve, edges, pattern, lambda count: expect_close("estimate at p = 0", got, count, solve.tolerance, 1)
    )
    return solve.tolerance


def is_unbiased_with_queries_on_large_graphs(
    solve: Solver, edges: Ints, vertices: int, p: float, budget: int, pattern: str
) -> float:
    """Over random pairs of samples, the mean estimate is the true count."""
    seed, oracle, sampler = seed_of(edges, p, budget), Oracle(edges, vertices), _Sampler(edges, p)
    seeds = counter(seed)

    def draw() -> float:
        return float(solve(sampler(), sampler(), oracle, vertices, p, budget, seed=next(seeds)))

    return _test_mean(solve, draw, edges, vertices, pattern, p, sampled=True)


def keeps_to_its_budget(solve: Solver, edges: Ints, vertices: int, p: float, budget: int) -> None:
    """No more distinct vertices are queried than the budget allows."""
    oracle, sampler = Oracle(edges, vertices), _Sampler(edges, p)
    solve(sampler(), sampler(), oracle, vertices, p, budget, seed=seed_of(edges, p, budget))
    expect(len(oracle.asked) <= budget, f"it queried {len(oracle.asked)} vertices on a budget of {budget}")


def agrees_with_the_reference(
    solve: Solver, edges: Ints, vertices: int, p: float, budget: int, pattern: str
) -> None:
    """Each of our methods gives the estimate that the reference gives by the same method."""
    oracle, sampler = Oracle(edges, vertices), _Sampler(edges, p)
    pair = sampler(), sampler()
    got = solve(*pair, oracle, vertices, p, budget)
    wanted = reference.estimate(
        *pair, p=p, pattern=pattern, query=oracle, budget=budget, method=solve.method, level=None
    )
    expect_close(
        "estimate", got, wanted.value, tolerance_at(solve, COUNTED[pattern].whole_chance(p)), scale=1
    )


class _Sampler:
    """Draws independent samples of a graph."""

    def __init__(self, edges: Ints, p: float) -> None:
        self._edges, self._p = edges, p
        self._hidden, self._ids = np.zeros(edges.max(initial=0) + 1, bool), np.unique_counts(edges).values
        self._rng = np.random.default_rng([seed_of(edges, p), 1])

    def __call__(self) -> Ints:
        self._hidden[self._ids] = self._rng.random(len(self._ids)) < self._p
        return visible(self._edges, self._hidden)


def _expect_exact_mean(
    solve: Solver, estimates: list[float], chances: Floats, edges: Ints, p: float, pattern: str
) -> float:
    tolerance, count = tolerance_at(solve, COUNTED[pattern].whole_chance(p)), reference.count(edges, pattern)
    expect_close(
        "mean estimate", chances @ estimates, count, tolerance, np.maximum(1, chances @ np.abs(estimates))
    )
    return tolerance


def _test_mean(
    solve: Solver,
    draw: Callable[[], float],
    edges: Ints,
    vertices: int,
    pattern: str,
    p: float,
    sampled: bool = False,
) -> float:
    """Test the draws from samples of `edges` if they are `sampled`, or else from `edges` as a sample."""
    first = draw()  # A contender that is too slow for this input shows it before the loads are counted.
    loads, chance = loads_of(edges, pattern), COUNTED[pattern].whole_chance(p)
    # An estimator from two samples may count only the copies that show in both.
    wanted, weight = (loads.copies, chance**-2) if sampled else (loads.copies / chance, 1 / chance)
    rare = loads.rare_values(vertices, weight, sampled and p > 0, solve.random)
    work = (200 + len(edges) + 0.03 * vertices) * (2 if sampled else 1)
    looks = _FIRST_LOOKS[sampled and p > 0]
    first_look = looks[seed_of(edges, p) % len(looks)] if loads.copies else 0
    draws = max(_FEWEST_DRAWS, int(first_look / work)), int(_LAST_LOOK / work)
    values = chain([first], iter(draw, None))
    return expect_mean(values.__next__, wanted, tolerance_at(solve, chance), draws, rare)
