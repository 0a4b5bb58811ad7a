"""The default learner: a first DAG from MMHC, and then a search over orders that starts from it."""

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.dags import causal_order, parents_of
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.impl.bayesnet.search.constraint_based import max_min_neighbours
from twinbench.impl.bayesnet.search.hill_climbing import hill_climb
from twinbench.impl.bayesnet.search.interfaces import IndependenceTest, LocalScore, tie_tolerance
from twinbench.impl.bayesnet.search.order_search import order_search
from twinbench.impl.bayesnet.search.parent_set_cache import ParentSetCache


def auto(score: LocalScore, test: IndependenceTest, constraints: Constraints, search: Search) -> Bools:
    """Return the best DAG found."""
    guess = search.first_guess()
    near = constraints.within(max_min_neighbours(test, guess.max_given))
    start = causal_order(parents_of(hill_climb(score, near.required, near, guess)))
    return order_search(
        [ParentSetCache(score, constraints)], start, constraints, search, tie_tolerance(score)
    )
