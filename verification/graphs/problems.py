"""The problems of the graph family: counts, estimates from one sample or with queries, and simulation."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from twinbench import graphs as tuned
from twinbench.core.arrays import Floats
from twinbench.reference import graphs as reference
from twinbench.verification.expect import accept_number, expect
from twinbench.verification.graphs import contenders, inputs, strategies, wrong
from twinbench.verification.graphs import properties as claims
from twinbench.verification.graphs.inputs import BOWTIE, FAN, HARD, WIDE, Known
from twinbench.verification.problem import Case, Contender, Problem, Property, Role

_EDGES = "int64 [M, 2], a simple graph with each edge once and either end first; it may be empty"
_IDS = "Every id is in [0, vertices)."
_MODEL = (
    "Each vertex hides with chance p, 0 ≤ p < 1, and an edge is missing from a sample if both its ends hide."
)
_RANDOM = (
    "A candidate that takes a `seed` gets a statistical test, on tiny graphs and on those whose vertices "
    "are all alike. Its false alarms are under 1e-6 unless, there, its mean rests on values that come up in "
    "fewer than 1 draw in 20."
)


def _whole_number(answer: Any, *_case: Any) -> int:
    expect(accept_number(answer).is_integer(), f"expected a whole number, got {answer!r}")
    return int(answer)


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


def _of(pattern: str, cases: SearchStrategy[Case]) -> SearchStrategy[Case]:
    return cases.map(lambda case: (*case, pattern))


def _counting(pattern: str, large: tuple[Known, ...]) -> Problem:
    exhaustive = inputs.every_graph(4, pattern)
    return Problem(
        f"{pattern}-count",
        "graphs",
        ("edges", "vertices"),
        f"Return the number of {pattern}s, induced or not. `edges` is {_EDGES}. {_IDS}",
        _whole_number,
        (
            Property(
                claims.counts_what_brute_force_counts, _of(pattern, strategies.graphs(9)), exhaustive, 40
            ),
            Property(claims.ignores_labels_order_and_orientation, strategies.relabellings(10), examples=20),
            Property(
                claims.matches_closed_forms, fixed=tuple(known.input(pattern) for known in (*HARD, *large))
            ),
        ),
        (*_twins(contenders.count, pattern), *wrong.counters(pattern)),
    )


def _estimating(pattern: str) -> Problem:
    whole = [known.hiding(pattern, 0.0) for known in (*HARD, inputs.clique(300, True), *WIDE)]
    sampled = [
        inputs.ring(2_000, 3).hiding(pattern, 0.3),
        inputs.windmill(2_000).hiding(pattern, 0.7),
        inputs.book(2_000).hiding(pattern, 0.4),
        inputs.clique(300, True).hiding(pattern, 0.2),
        inputs.ring(70_000, 2, True).hiding(pattern, 0.6),
    ]
    exact = tuple(inputs.small(edges, 5, p, pattern) for edges in (BOWTIE, FAN) for p in (0.2468, 0.9137))
    return Problem(
        f"{pattern}-estimator",
        "graphs",
        ("visible", "vertices", "p"),
        f"Return any unbiased estimate of the true graph's {pattern}s from one sample. {_MODEL} "
        f"`visible` is {_EDGES}. {_IDS} {_RANDOM}",
        accept_number,
        (
            Property(claims.is_unbiased, _of(pattern, strategies.hidings(6)), exact, 40),
            Property(
                claims.is_unbiased_on_large_graphs,
                fixed=tuple(sorted(whole + sampled, key=lambda each: each.large)),
            ),
            Property(
                claims.has_the_variance_of_the_formula,
                _of(pattern, strategies.hidings(5)),
                exact,
                10,
                ("plain",),
            ),
        ),
        (*_twins(contenders.plain, pattern, method="plain"), *wrong.estimators(pattern)),
    )


def _querying(pattern: str, *more_methods: str) -> Problem:
    exact = (inputs.small(BOWTIE[:4], 4, 0.3, 1, pattern), inputs.small(FAN, 5, 0.6137, 2, pattern))
    # Budgets that outlast the vertices with an edge, or the answers that tell anything new.
    budgets = tuple(
        inputs.small(edges, 12, p, budget)
        for edges in ([], [(7, 3), (9, 10)], [(0, leaf) for leaf in range(1, 12)], BOWTIE)
        for p, budget in ((0.0, 0), (0.0, 2), (0.4, 1), (0.4, 5), (0.9, 7))
    )
    large = (
        *(known.hiding(pattern, 0.0, 5) for known in HARD[:5]),
        inputs.ring(1_000, 2).hiding(pattern, 0.4, 10),
        inputs.windmill(1_000).hiding(pattern, 0.7, 4),
        inputs.windmill(33_000, True).hiding(pattern, 0.0, 3),
    )
    return Problem(
        f"{pattern}-query-estimator",
        "graphs",
        ("first", "second", "query", "vertices", "p", "budget"),
        f"Return any unbiased estimate of the true graph's {pattern}s from two independent samples. {_MODEL} "
        f"`first` and `second` are each {_EDGES}. `query(v)` returns the true neighbours of v as an "
        f"int64 array, and may be asked about at most `budget` distinct vertices. {_IDS} {_RANDOM}",
        accept_number,
        (
            Property(claims.is_unbiased_over_both_samples, _of(pattern, strategies.crawls(4)), exact, 12),
            Property(claims.keeps_to_its_budget, strategies.crawls(8), budgets, 20),
            Property(claims.is_unbiased_with_queries_on_large_graphs, fixed=large),
            Property(
                claims.agrees_with_the_reference,
                _of(pattern, strategies.crawls(8)),
                (),
                10,
                ("auto", "thesis", "reuse"),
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
    )


TRIANGLE_COUNT = _counting("triangle", inputs.MANY_TRIANGLES)
SQUARE_COUNT = _counting("square", (inputs.clique(130, True), WIDE[2], inputs.ring(66_000, 2, True)))
CLIQUE_COUNT = _counting("4-clique", (inputs.ring(600, 12, True), WIDE[3]))
EDGE_ESTIMATOR, TRIANGLE_ESTIMATOR = _estimating("edge"), _estimating("triangle")
EDGE_QUERY_ESTIMATOR, TRIANGLE_QUERY_ESTIMATOR = _querying("edge"), _querying("triangle", "thesis", "reuse")

TRIANGLE_SIMULATION = Problem(
    "triangle-simulation",
    "graphs",
    ("edges", "vertices", "p", "trials"),
    f"Take a `seed`, draw `trials` independent samples, and return for each its visible triangles over the "
    f"chance that one is visible. {_MODEL} `edges` is {_EDGES}. {_IDS}",
    _estimates,
    (
        Property(
            claims.draws_the_estimates_with_their_chances,
            strategies.hidings(5),
            (inputs.small(FAN, 5, 0.6),),
            4,
        ),
    ),
    (*_twins(contenders.simulate), *wrong.simulators()),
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
