"""What is true of counts and of estimates. A claim that takes a pattern serves a problem for each."""

from collections.abc import Callable
from functools import partial
from itertools import count as counter
from itertools import permutations, product

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs.generators import shuffled
from twinbench.core.graphs.patterns import COUNTED
from twinbench.reference import graphs as reference
from twinbench.verification.expect import expect, expect_close, expect_equal
from twinbench.verification.graphs.means import FALSE_ALARM, every_sample, expect_mean, hidden_sets, visible
from twinbench.verification.solver import Solver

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
    """The count is that of trying the pattern on every tuple of vertices."""
    expect_equal(f"{pattern} count", solve(edges, vertices), by_brute_force(edges, vertices, pattern))


def ignores_labels_order_and_orientation(solve: Solver, edges: Ints, vertices: int, seed: int) -> None:
    """The count does not depend on the labels, on the order of the edges, or on which end comes first."""
    spread_out = 3 * shuffled(edges, seed) + 1
    expect_equal("count after shuffling", solve(spread_out, 3 * vertices + 2), solve(edges, vertices))


def matches_closed_forms(solve: Solver, edges: Ints, vertices: int, count: int) -> None:
    """Stars, windmills, books, rings, cliques and skewed graphs have the counts of their formulas."""
    expect_equal("count", solve(edges, vertices), count)


def is_unbiased(solve: Solver, edges: Ints, vertices: int, p: float, pattern: str) -> None:
    """Summed over every set of hidden vertices with its chance, the estimate is the true count."""
    samples, chances = every_sample(edges, vertices, p)
    calls = [partial(solve, sample, vertices, p) for sample in samples]
    _expect_exact_mean(solve, calls, chances, by_brute_force(edges, vertices, pattern))


def is_unbiased_on_large_graphs(
    solve: Solver, edges: Ints, vertices: int, count: int, hubs: Ints, p: float
) -> None:
    """Over random samples the mean estimate is the true count, and at p = 0 the estimate is."""
    rng, seeds = np.random.default_rng(0), counter()

    def draw() -> float:
        # Summing over the hubs leaves a near-normal rest.
        ways = hidden_sets(rng.random(vertices) < p, hubs, p)
        return float(
            sum(chance * solve(visible(edges, way), vertices, p, seed=next(seeds)) for way, chance in ways)
        )

    _expect_sampled_mean(solve, draw, count, hubs, p)


def has_the_variance_of_the_formula(
    solve: Solver, edges: Ints, vertices: int, p: float, pattern: str
) -> None:
    """The plain estimate has the variance that degrees, or the triangles at vertices and edges, give."""
    samples, chances = every_sample(edges, vertices, p)
    count = by_brute_force(edges, vertices, pattern)
    errors = np.array([solve(sample, vertices, p) for sample in samples]) - count
    wanted = plain_variance(edges, vertices, p, pattern)
    expect_close("variance", chances @ errors**2, wanted, solve.tolerance, scale=count**2)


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
    """Answers queries about a graph, and remembers them."""

    def __init__(self, edges: Ints, vertices: int) -> None:
        self.asked: set[int] = set()
        self._edges, self._vertices = edges, vertices

    def __call__(self, vertex: int) -> Ints:
        expect(vertex in range(self._vertices), f"it queried {vertex!r}, which is no vertex")
        self.asked.add(int(vertex))
        neighbours: Ints = self._edges[:, ::-1][self._edges == vertex]
        return neighbours


def is_unbiased_over_both_samples(
    solve: Solver, edges: Ints, vertices: int, p: float, budget: int, pattern: str
) -> None:
    """Summed over every pair of sets of hidden vertices with its chance, the estimate is the true count."""
    samples, chances = every_sample(edges, vertices, p)
    oracle = Oracle(edges, vertices)
    calls = [partial(solve, *pair, oracle, vertices, p, budget) for pair in product(samples, samples)]
    _expect_exact_mean(
        solve, calls, np.outer(chances, chances).ravel(), by_brute_force(edges, vertices, pattern)
    )


def is_unbiased_with_queries_on_large_graphs(
    solve: Solver, edges: Ints, vertices: int, count: int, hubs: Ints, p: float, budget: int
) -> None:
    """Over random pairs of samples the mean estimate is the true count, and at p = 0 the estimate is."""
    rng, seeds, oracle = np.random.default_rng(0), counter(), Oracle(edges, vertices)

    def draw() -> float:
        total = 0.0
        ways = (hidden_sets(row, hubs, p) for row in rng.random((2, vertices)) < p)
        for (a, of_a), (b, of_b) in product(*ways):
            pair = visible(edges, a), visible(edges, b)
            total += of_a * of_b * solve(*pair, oracle, vertices, p, budget, seed=next(seeds))
        return total

    _expect_sampled_mean(solve, draw, count, hubs, p)


def keeps_to_its_budget(solve: Solver, edges: Ints, vertices: int, p: float, budget: int) -> None:
    """No more distinct vertices are queried than the budget allows."""
    for seed, pair in enumerate(_some_pairs(edges, vertices, p)):
        oracle = Oracle(edges, vertices)
        solve(*pair, oracle, vertices, p, budget, seed=seed)
        expect(
            len(oracle.asked) <= budget, f"it queried {len(oracle.asked)} vertices on a budget of {budget}"
        )


def agrees_with_the_reference(
    solve: Solver, edges: Ints, vertices: int, p: float, budget: int, pattern: str
) -> None:
    """Each of our methods gives the estimate that the reference gives by the same method."""
    oracle = Oracle(edges, vertices)
    for pair in _some_pairs(edges, vertices, p):
        wanted = reference.estimate(
            *pair, p=p, pattern=pattern, query=oracle, budget=budget, method=solve.method, level=None
        )
        expect_close(
            "estimate", solve(*pair, oracle, vertices, p, budget), wanted.value, solve.tolerance, scale=1
        )


def draws_the_estimates_with_their_chances(solve: Solver, edges: Ints, vertices: int, p: float) -> None:
    """Each trial gives a value that the plain estimate can take, as often as the estimate takes it."""
    samples, chances = every_sample(edges, vertices, p)
    counts = np.array([by_brute_force(sample, vertices, "triangle") for sample in samples])
    drawn = solve(edges, vertices, p, 200) * (1 - p) ** 2 * (1 + 2 * p)
    expect_close("visible triangles", drawn, np.round(drawn), solve.tolerance)
    expect(
        np.isin(np.round(drawn), counts).all(),
        f"visible triangles: got {drawn}, expected only {np.unique(counts)}",
    )
    gap = max(abs((np.round(drawn) <= count).mean() - chances[counts <= count].sum()) for count in counts)
    # Dvoretzky, Kiefer and Wolfowitz: n draws stray by more than e with chance at most 2 exp(−2 n e²).
    limit = np.sqrt(np.log(2 / FALSE_ALARM) / (2 * len(drawn)))
    expect(
        gap <= limit,
        f"the distribution of the estimates is off by {gap:.2f}, and chance explains {limit:.2f}",
    )


def _some_pairs(edges: Ints, vertices: int, p: float) -> list[tuple[Ints, Ints]]:
    draws = np.random.default_rng(0).random((2, 2, vertices)) < p
    return [(visible(edges, first), visible(edges, second)) for first, second in draws]


def _expect_exact_mean(solve: Solver, calls: list[partial[float]], chances: Floats, count: int) -> None:
    seeds = counter()

    def estimates() -> Floats:
        return np.array([call(seed=next(seeds)) for call in calls])

    if solve.random:
        expect_mean(
            "mean estimate", lambda: float(chances @ estimates()), count, solve.tolerance, random=True
        )
    else:
        values = estimates()
        expect_close(
            "mean estimate", chances @ values, count, solve.tolerance, scale=chances @ np.abs(values)
        )


def _expect_sampled_mean(solve: Solver, draw: Callable[[], float], count: int, hubs: Ints, p: float) -> None:
    if solve.random and len(hubs):
        return  # A sampler's mean can rest on its one chance in thousands of drawing the hub.
    if p == 0 and not solve.random:
        expect_close("estimate at p = 0", draw(), count, solve.tolerance)
    else:
        expect_mean("mean estimate", draw, count, solve.tolerance, solve.random)
