"""Puts each learner together."""

import functools
import math

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.moments import Moments
from twinbench.core.bayesnet.settings import TIE_PER_ROW, Constraints, Scoring, Search
from twinbench.core.bayesnet.table import Table
from twinbench.reference.bayesnet.auto import auto
from twinbench.reference.bayesnet.constraint_based import (
    Test,
    associations,
    blankets,
    fisher_z_test,
    g2_test,
    grow_shrink,
    max_min_neighbours,
    pc,
)
from twinbench.reference.bayesnet.continuous_auto import continuous_auto
from twinbench.reference.bayesnet.exact import exact
from twinbench.reference.bayesnet.gaussian_scores import gaussian_score
from twinbench.reference.bayesnet.greedy_equivalence import greedy_equivalence_search
from twinbench.reference.bayesnet.hill_climbing import hill_climb
from twinbench.reference.bayesnet.levenberg_marquardt import relax
from twinbench.reference.bayesnet.scores import FamilyScore, family_score


def learn(data: Table | Moments, constraints: Constraints, search: Search) -> tuple[Bools, Bools]:
    """The learner's graph, and a DAG that extends it."""
    score, tie = _score(data, search.scoring), TIE_PER_ROW * data.rows
    test, size, start = _test(data, search.alpha), len(data.names), constraints.required
    match search.method:
        case "pc":
            return pc(test, constraints, search.max_given)
        case "exact":
            return (exact(score, constraints, tie),) * 2
        case "ges":
            return greedy_equivalence_search(score, constraints, search.xges, tie)
        case "auto" if isinstance(data, Moments):
            return (continuous_auto(data, score, constraints, search, tie),) * 2
        case "auto":
            return (auto(score, constraints, search, tie),) * 2
        case "mmhc":
            constraints = constraints.within(max_min_neighbours(test, size, search.max_given))
        case "grow-shrink" | "blanket-lm":
            strict = _test(data, search.alpha / size, most_cells=data.rows)
            marginal = associations(strict, size)
            found = blankets(strict, marginal)
            if search.method == "grow-shrink":
                return grow_shrink(test, marginal, found, constraints, search.max_given)
            constraints = constraints.within(found)
            if search.lm_steps:
                start = relax(score, marginal, constraints, search, data.rows)
    return (hill_climb(score, start, constraints, search, tie),) * 2


def _test(data: Table | Moments, alpha: float, most_cells: float = math.inf) -> Test:
    return g2_test(data, alpha, most_cells) if isinstance(data, Table) else fisher_z_test(data, alpha)


def _score(data: Table | Moments, scoring: Scoring) -> FamilyScore:
    if isinstance(data, Table):
        return family_score(data, scoring)
    penalties = scoring.arc_penalties(data.rows, min(len(data.names), data.rows - 2))

    @functools.cache
    def score(child: int, parents: frozenset[int]) -> float:
        if len(parents) >= len(penalties):
            return -math.inf  # No residual is left.
        return gaussian_score(data, child, tuple(sorted(parents)), scoring) - float(penalties[len(parents)])

    return score
