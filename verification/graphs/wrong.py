"""Contenders with one likely mistake each, which show that the properties can fail."""

from functools import partial
from typing import Any

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs.estimation import Query
from twinbench.core.graphs.patterns import COUNTED
from twinbench.reference import graphs as reference
from twinbench.verification.graphs import contenders, simulation
from twinbench.verification.graphs import properties as claims
from twinbench.verification.graphs.means import visible
from twinbench.verification.problem import Contender, known_wrong

_MOST_ALIKE_EDGES = 12


def counters(pattern: str) -> tuple[Contender, ...]:
    return (
        known_wrong(
            "lower-end-first",
            partial(_trusts_orientation, pattern),
            claims.counts_what_brute_force_counts,
            claims.ignores_labels_order_and_orientation,
            claims.matches_closed_forms,
        ),
        known_wrong("16-bit-ids", partial(_short_ids, pattern), claims.counts_what_the_reference_counts),
    )


def estimators(pattern: str) -> tuple[Contender, ...]:
    return (
        known_wrong(
            "edges-hide-alone",
            partial(_independent_edges, pattern),
            claims.is_unbiased,
            claims.is_unbiased_on_large_graphs,
            claims.has_the_variance_of_the_formula,
            method="plain",
        ),
        known_wrong(
            "coin-without-weight", partial(_drops_at_random, pattern), claims.is_unbiased_on_large_graphs
        ),
        known_wrong("always-zero", _zero, claims.is_unbiased_on_large_graphs),
    )


def query_estimators(pattern: str) -> tuple[Contender, ...]:
    both = (
        known_wrong(
            "one-sample-shortcut",
            partial(_chooses_where_it_counts, pattern),
            claims.is_unbiased_over_both_samples,
        ),
        known_wrong(
            "whole-budget-twice",
            partial(_spends_twice, pattern),
            claims.keeps_to_its_budget,
            claims.agrees_with_the_reference,
            method="auto",
        ),
        known_wrong(
            "union-at-p",
            partial(_union_as_one_sample, pattern),
            claims.is_unbiased_with_queries_on_large_graphs,
        ),
        known_wrong("always-zero", _zero, claims.is_exact_when_nothing_hides),
    )
    as_printed = known_wrong("thesis-as-printed", thesis_as_printed, claims.is_unbiased_over_both_samples)
    return (*both, as_printed) if pattern == "triangle" else both


def simulators() -> tuple[Contender, ...]:
    return (
        known_wrong(
            "one-sample-for-all-trials", _never_redraws, simulation.draws_the_estimates_with_their_chances
        ),
        known_wrong("p-in-sixteenths", _coarse_chance, simulation.hides_each_vertex_with_chance_p),
        known_wrong("each-word-of-trials-alike", _repeats_64_trials, simulation.trials_are_independent),
    )


def _zero(*_case: Any, seed: int = 0) -> float:
    """Its `seed` asks for the benefit of the doubt, as if it waited for a rare hit."""
    return 0.0


def _trusts_orientation(pattern: str, edges: Ints, vertices: int) -> int:
    """Reads the upper triangle of a matrix that was never made symmetric."""
    return reference.count(edges[edges[:, 0] < edges[:, 1]], pattern)


def _short_ids(pattern: str, edges: Ints, vertices: int) -> int:
    return reference.count(edges.astype(np.uint16), pattern)


def _independent_edges(pattern: str, sample: Ints, vertices: int, p: float) -> float:
    """As if each edge were lost on its own, with chance p."""
    return reference.count(sample, pattern) / (1 - p) ** len(COUNTED[pattern].edges)


def _drops_at_random(pattern: str, sample: Ints, vertices: int, p: float, seed: int = 0) -> float:
    """Thins the sample to save time, and forgets to make up for it."""
    kept = np.random.default_rng(seed).random(len(sample)) < 0.8
    return contenders.plain(reference, pattern, sample[kept], vertices, p)


def _chooses_where_it_counts(pattern: str, first: Ints, second: Ints, *rest: Any) -> float:
    if len(first) > _MOST_ALIKE_EDGES:
        raise NotImplementedError("the reference refuses two large samples that are the same")
    return contenders.with_queries(reference, pattern, "thesis", first, first, *rest)


def _spends_twice(
    pattern: str, first: Ints, second: Ints, query: Query, vertices: int, p: float, budget: int
) -> float:
    return contenders.with_queries(reference, pattern, "auto", first, second, query, vertices, p, 2 * budget)


def _union_as_one_sample(
    pattern: str, first: Ints, second: Ints, query: Query, vertices: int, p: float, budget: int
) -> float:
    return contenders.plain(reference, pattern, np.concatenate([first, second]), vertices, p)


def thesis_as_printed(first: Ints, second: Ints, query: Query, vertices: int, p: float, budget: int) -> float:
    """§4.3 wants all of a triangle with one queried vertex in the sample, but weighs it as one edge."""
    chosen = np.argsort(-np.bincount(first.ravel(), minlength=vertices), kind="stable")[:budget]
    known = np.array([(v, w) for v in chosen for w in query(v)], np.int64).reshape(-1, 2)
    among_others = second[~np.isin(second, chosen).any(axis=1)]
    with_none = reference.count(among_others)
    with_one = reference.count(
        np.concatenate([among_others, second[np.isin(second, chosen).sum(axis=1) == 1]])
    )
    with_more = reference.count(known)
    return with_more + (with_one - with_none) / (1 - p**2) + with_none / ((1 - p) ** 2 * (1 + 2 * p))


def _never_redraws(edges: Ints, vertices: int, p: float, trials: int, seed: int = 0) -> Floats:
    sample = visible(edges, np.random.default_rng(seed).random(vertices) < p)
    return np.full(trials, contenders.plain(reference, "triangle", sample, vertices, p))


def _repeats_64_trials(edges: Ints, vertices: int, p: float, trials: int, seed: int = 0) -> Floats:
    return np.resize(contenders.simulate(reference, edges, vertices, p, min(trials, 64), seed), trials)


def _coarse_chance(edges: Ints, vertices: int, p: float, trials: int, seed: int = 0) -> Floats:
    """Draws four random bits for each vertex."""
    coarse, chance = int(16 * p) / 16, COUNTED["triangle"].whole_chance
    return contenders.simulate(reference, edges, vertices, coarse, trials, seed) * chance(coarse) / chance(p)
