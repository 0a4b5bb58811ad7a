"""Builds each method of ``bayesnet.learn`` from a data set, a score or a test, and one or more searches."""

import math
from contextlib import suppress

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.moments import Moments
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.core.bayesnet.table import Table
from twinbench.impl.bayesnet.counting.dataset import Dataset, largest_table
from twinbench.impl.bayesnet.counting.row_partition import TableTooLargeError
from twinbench.impl.bayesnet.scores.correlations import Correlations
from twinbench.impl.bayesnet.scores.discrete_score import DiscreteScore
from twinbench.impl.bayesnet.scores.fisher_z_test import FisherZTest
from twinbench.impl.bayesnet.scores.g2_test import G2Test
from twinbench.impl.bayesnet.scores.gaussian_score import GaussianScore
from twinbench.impl.bayesnet.search.auto import auto
from twinbench.impl.bayesnet.search.constraint_based import (
    associations,
    blankets,
    grow_shrink,
    max_min_neighbours,
    pc,
)
from twinbench.impl.bayesnet.search.continuous_auto import continuous_auto
from twinbench.impl.bayesnet.search.exact import exact
from twinbench.impl.bayesnet.search.greedy_equivalence import greedy_equivalence_search
from twinbench.impl.bayesnet.search.hill_climbing import hill_climb
from twinbench.impl.bayesnet.search.interfaces import IndependenceTest
from twinbench.impl.bayesnet.search.levenberg_marquardt import relax


def learn(data: Table | Moments, constraints: Constraints, search: Search) -> tuple[Bools, Bools]:
    """Return the learned graph, and a DAG that extends it."""
    if isinstance(data, Table):
        return _learn_discrete(data, constraints, search)
    return _learn(Correlations(data), constraints, search)


def _learn_discrete(table: Table, constraints: Constraints, search: Search) -> tuple[Bools, Bools]:
    data = Dataset(table, search.method)
    with suppress(TableTooLargeError), data.counting():
        return _learn(data, constraints, search)
    widest = int(table.widths.argmax())
    with table.ranks.checking():
        raise ValueError(
            f"column {table.names[widest]!r} has too many states to learn from: with its "
            f"{table.widths[widest]:,}, a table would pass {largest_table(table.rows):,} cells. "
            "If it is an identifier or a measurement, drop it or bin it"
        )


def _learn(data: Dataset | Correlations, constraints: Constraints, search: Search) -> tuple[Bools, Bools]:
    """Run the method's tests, if it has any, and then maximise the score among the arcs that they leave."""
    method = search.method
    if method == "pc":
        return pc(_test(data, search.alpha), constraints, search.max_given)
    if method == "mmhc":
        constraints = constraints.within(max_min_neighbours(_test(data, search.alpha), search.max_given))
    elif method in ("grow-shrink", "blanket-lm"):
        # A blanket is grown against all variables, and each false member thins the table of every later test.
        # So the level has Bonferroni's correction, and a table may have no more cells than there are rows.
        strict = _test(data, search.alpha / data.variables, max_cells=data.rows)
        marginal = associations(strict)
        found = blankets(strict, marginal)
        if method == "grow-shrink":
            return grow_shrink(_test(data, search.alpha), marginal, found, constraints, search.max_given)
        constraints = constraints.within(found)
    scoring = search.scoring
    score = DiscreteScore(data, scoring) if isinstance(data, Dataset) else GaussianScore(data, scoring)
    if method == "ges":
        return greedy_equivalence_search(score, constraints, search.xges)
    if method == "exact":
        dag = exact(score, constraints, search)
    elif method == "auto" and isinstance(score, GaussianScore):
        dag = continuous_auto(score, constraints, search)
    elif method == "auto":
        dag = auto(score, constraints, search)
    else:
        relaxed = method == "blanket-lm" and search.lm_steps
        start = relax(score, marginal, constraints, search) if relaxed else constraints.required
        dag = hill_climb(score, start, constraints, search)
    return dag, dag


def _test(data: Dataset | Correlations, alpha: float, max_cells: float = math.inf) -> IndependenceTest:
    return G2Test(data, alpha, max_cells) if isinstance(data, Dataset) else FisherZTest(data, alpha)
