"""The problems of the graph family: counts, estimates from one sample or with queries, and simulation."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from twinbench import graphs as tuned
from twinbench.core.arrays import Floats
from twinbench.core.graphs.generators import clique
from twinbench.reference import graphs as reference
from twinbench.verification.expect import accept_number, expect
from twinbench.verification.graphs import closed_forms, contenders, inputs, simulation, wrong
from twinbench.verification.graphs import properties as claims
from twinbench.verification.graphs.inputs import any_graphs, of, tiny_graphs, with_a_budget, with_p
from twinbench.verification.graphs.loads import LEAST_KEPT
from twinbench.verification.problem import Contender, Input, Problem, Property, Role
from twinbench.verification.runners.forms import INTEGER, INTEGER_MATRIX, INTEGERS, REAL, REALS, Query, Types

_EDGES = (
    "an int64 array of shape [M, 2] that lists each edge of a simple graph once, with either end first. It "
    "may be empty"
)
_IDS = "Vertices are numbered from 0 to `vertices` - 1, and `vertices` can be as large as 2^25."
_MODEL = (
    "Each vertex is hidden with probability p, where 0 ≤ p < 1. An edge is missing from a sample if both "
    "of its ends are hidden."
)
_RANDOM = (
    "The check allows for the rounding error that the probability of being visible has near p = 1. "
    "A candidate that takes a `seed` is checked by a statistical test. That test allows for the variance "
    f"of sampling vertices or edges uniformly, or of keeping each edge with a probability of {LEAST_KEPT} "
    "or more."
)
_INTERVAL = "For `twinbench study` to measure coverage, return (estimate, low, high), with a 95% interval."


def _whole_number(answer: Any, *_case: Any) -> int:
    expect(accept_number(answer).is_integer(), f"expected a whole number, got {answer!r}")
    return int(answer)


def _estimate(answer: Any, *_case: Any) -> float:
    """Only a study looks at the interval."""
    return accept_number(answer[0] if isinstance(answer, tuple) and len(answer) == 3 else answer)


def _estimates(answer: Any, _edges: Any, _vertices: int, _p: float, trials: int) -> Floats:
    estimates = np.asarray(answer, np.float64)
    expect(estimates.shape == (trials,), f"expected {trials} estimates, got the shape {estimates.shape}")
    expect(np.isfinite(estimates).all(), "expected finite estimates")
    return estimates


def _twins(solve: Callable[..., Any], *settings: str, method: str = "") -> tuple[Contender, Contender]:
    return (
        Contender("reference", Role.REFERENCE, partial(solve, reference, *settings), method),
        Contender("tuned", Role.TUNED, partial(solve, tuned, *settings), method),
    )


def _dense(*arguments: object) -> Input:
    """No right sampler gives only zeros on so many copies, so at any effort an estimate of 0 fails here."""
    return Input("a clique of 200 vertices", lambda: (clique(200), 200, *arguments))


def _on_large_ids(pattern: str) -> Input:
    """The search cannot afford to sum over all samples when there are so many ids. They are odd, so that
    float32 holds none of them."""
    edges = 2**24 + 1 + 2 * clique(4)[1:]
    return Input("two triangles on ids past 2^24", lambda: (edges, 2**24 + 8, 0.3, 2, pattern), large=True)


def _counting(pattern: str, *cliques: int) -> Problem:
    """The `cliques` are too large for the search, and have counts that float32 or 32 bits cannot hold."""
    named = (
        closed_forms.named_book(pattern),
        *(closed_forms.named_clique(pattern, size) for size in cliques),
    )
    return Problem(
        f"{pattern}-count",
        "graphs",
        ("edges", "vertices"),
        f"Return the number of {pattern}s in the graph, whether or not they are induced subgraphs. `edges` "
        f"is {_EDGES}. {_IDS}",
        _whole_number,
        (
            Property(claims.counts_what_brute_force_counts, of(pattern, tiny_graphs(8)), budget=3e5),
            Property(
                claims.ignores_labels_order_and_orientation,
                inputs.with_a_seed(any_graphs(pattern)),
                budget=2e5,
            ),
            Property(claims.matches_closed_forms, closed_forms.generated(pattern), named, budget=7e6),
            Property(claims.counts_what_the_reference_counts, of(pattern, any_graphs(pattern)), budget=26e6),
        ),
        (*_twins(contenders.count, pattern), *wrong.counters(pattern)),
        Types((INTEGER_MATRIX, INTEGER), INTEGER),
    )


def _estimating(pattern: str) -> Problem:
    tiny, dense = of(pattern, with_p(tiny_graphs(6))), _dense(0.3, pattern)
    return Problem(
        f"{pattern}-estimator",
        "graphs",
        ("visible", "vertices", "p"),
        f"Return any unbiased estimate of the true graph's {pattern}s from one sample. {_MODEL} "
        f"`visible` is {_EDGES}. {_IDS} {_RANDOM} {_INTERVAL}",
        _estimate,
        (
            Property(claims.is_unbiased, tiny, budget=2e6),
            Property(
                claims.is_unbiased_on_large_graphs,
                of(pattern, inputs.samples(pattern)),
                (dense,),
                budget=28e6,
            ),
            Property(claims.has_the_variance_of_the_formula, tiny, budget=5e5, methods=("plain",)),
        ),
        (*_twins(contenders.plain, pattern, method="plain"), *wrong.estimators(pattern)),
        Types((INTEGER_MATRIX, INTEGER, REAL), REAL),
    )


def _querying(pattern: str, *more_methods: str) -> Problem:
    tiny = of(pattern, with_a_budget(with_p(tiny_graphs(6), 1e-6), 7))
    any_crawls = with_a_budget(with_p(any_graphs(pattern)))
    return Problem(
        f"{pattern}-query-estimator",
        "graphs",
        ("first", "second", "query", "vertices", "p", "budget"),
        f"Return any unbiased estimate of the true graph's {pattern}s from two independent samples. {_MODEL} "
        f"`first` and `second` are each {_EDGES}. `query(v)` returns the true neighbours of v as an "
        f"int64 array, in any order, and may be asked about at most `budget` distinct vertices. "
        f"{_IDS} {_RANDOM} {_INTERVAL}",
        _estimate,
        (
            Property(claims.is_unbiased_over_both_samples, tiny, (_on_large_ids(pattern),), budget=8e6),
            Property(claims.keeps_to_its_budget, any_crawls, budget=2e6),
            Property(
                claims.is_exact_when_nothing_hides,
                of(pattern, inputs.whole_samples(pattern)),
                (_dense(3, pattern),),
                budget=12e6,
            ),
            Property(
                claims.is_unbiased_with_queries_on_large_graphs,
                of(pattern, inputs.crawls(pattern)),
                budget=14e6,
            ),
            Property(
                claims.agrees_with_the_reference,
                of(pattern, any_crawls),
                budget=1e6,
                methods=("auto", "thesis", "reuse"),
            ),
        ),
        (
            *_twins(contenders.with_queries, pattern, "auto", method="auto"),
            *(
                Contender(
                    method, Role.TUNED, partial(contenders.with_queries, tuned, pattern, method), method
                )
                for method in more_methods
            ),
            *wrong.query_estimators(pattern),
        ),
        Types(
            (INTEGER_MATRIX, INTEGER_MATRIX, Query({"vertex": INTEGER}, INTEGERS), INTEGER, REAL, INTEGER),
            REAL,
        ),
        split=("first", "second"),
    )


TRIANGLE_COUNT = _counting("triangle", 515, 2_960)
SQUARE_COUNT = _counting("square", 445)
CLIQUE_COUNT = _counting("4-clique", 147, 480)
EDGE_ESTIMATOR, TRIANGLE_ESTIMATOR = _estimating("edge"), _estimating("triangle")
EDGE_QUERY_ESTIMATOR, TRIANGLE_QUERY_ESTIMATOR = _querying("edge"), _querying("triangle", "thesis", "reuse")

_RICH_GRAPHS = any_graphs("triangle").narrowed({"degree": (2, 2**12), "vertices": (1, 2**20)})

TRIANGLE_SIMULATION = Problem(
    "triangle-simulation",
    "graphs",
    ("edges", "vertices", "p", "trials"),
    "Take a `seed`, and draw `trials` independent samples. For each, return the number of visible triangles "
    "divided by the probability that a triangle is visible. "
    f"Another seed must give other samples. {_MODEL} `edges` is {_EDGES}. {_IDS}",
    _estimates,
    (
        Property(
            simulation.draws_the_estimates_with_their_chances, inputs.simulations(_RICH_GRAPHS), budget=14e6
        ),
        Property(
            simulation.hides_each_vertex_with_chance_p,
            inputs.simulations(inputs.DISJOINT_TRIANGLES, 200),
            budget=10e6,
        ),
        Property(
            simulation.trials_are_independent,
            inputs.simulations(inputs.DISJOINT_TRIANGLES, 128, 0.1),
            budget=10e6,
        ),
    ),
    (*_twins(contenders.simulate), *wrong.simulators()),
    Types((INTEGER_MATRIX, INTEGER, REAL, INTEGER), REALS, seeded=True),
)

PROBLEMS = (
    TRIANGLE_COUNT,
    SQUARE_COUNT,
    CLIQUE_COUNT,
    EDGE_ESTIMATOR,
    TRIANGLE_ESTIMATOR,
    EDGE_QUERY_ESTIMATOR,
    TRIANGLE_QUERY_ESTIMATOR,
    TRIANGLE_SIMULATION,
)
