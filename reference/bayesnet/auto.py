"""The default learner: a first DAG from MMHC, and then a search over orders that starts from it."""

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.reference.bayesnet.constraint_based import Test, max_min_neighbours
from twinbench.reference.bayesnet.hill_climbing import hill_climb
from twinbench.reference.bayesnet.order_search import order_search
from twinbench.reference.bayesnet.scores import FamilyScore


def auto(score: FamilyScore, test: Test, constraints: Constraints, search: Search, tie: float) -> Bools:
    """The best DAG found."""
    guess = search.first_guess()
    near = constraints.within(max_min_neighbours(test, len(constraints.allowed), guess.max_given))
    return order_search(score, hill_climb(score, near.required, near, guess, tie), constraints, search, tie)
