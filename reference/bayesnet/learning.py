"""Puts each learner together."""

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.settings import TIE_PER_ROW, Constraints, Search
from twinbench.core.bayesnet.table import Table
from twinbench.reference.bayesnet.auto import auto
from twinbench.reference.bayesnet.constraint_based import (
    associations,
    blankets,
    g2_test,
    grow_shrink,
    max_min_neighbours,
    pc,
)
from twinbench.reference.bayesnet.exact import exact
from twinbench.reference.bayesnet.greedy_equivalence import greedy_equivalence_search
from twinbench.reference.bayesnet.hill_climbing import hill_climb
from twinbench.reference.bayesnet.levenberg_marquardt import relax
from twinbench.reference.bayesnet.scores import family_score


def learn(table: Table, constraints: Constraints, search: Search) -> tuple[Bools, Bools]:
    """The learner's graph, and a DAG that extends it."""
    score, tie = family_score(table, search.scoring), TIE_PER_ROW * table.rows
    test, size, start = g2_test(table, search.alpha), len(table.names), constraints.required
    match search.method:
        case "pc":
            return pc(test, constraints, search.max_given)
        case "exact":
            return (exact(score, constraints, tie),) * 2
        case "ges":
            return greedy_equivalence_search(score, constraints, search.xges, tie)
        case "auto":
            return (auto(score, test, constraints, search, tie),) * 2
        case "mmhc":
            constraints = constraints.within(max_min_neighbours(test, size, search.max_given))
        case "grow-shrink" | "blanket-lm":
            strict = g2_test(table, search.alpha / size, most_cells=table.rows)
            marginal = associations(strict, size)
            found = blankets(strict, marginal)
            if search.method == "grow-shrink":
                return grow_shrink(test, marginal, found, constraints, search.max_given)
            constraints = constraints.within(found)
            if search.lm_steps:
                start = relax(score, marginal, constraints, search, table.rows)
    return (hill_climb(score, start, constraints, search, tie),) * 2
