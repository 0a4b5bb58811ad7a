"""The default learner: a first DAG from MMHC, and then a search over orders that starts from it."""

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.reference.bayesnet.constraint_based import Test, max_min_neighbours
from twinbench.reference.bayesnet.hill_climbing import hill_climb
from twinbench.reference.bayesnet.order_search import first_order, order_search, stepwise
from twinbench.reference.bayesnet.scores import FamilyScore


def auto(score: FamilyScore, test: Test, constraints: Constraints, search: Search, tie: float) -> Bools:
    """The best DAG found."""
    guess = search.first_guess()
    near = constraints.within(max_min_neighbours(test, len(constraints.allowed), guess.max_given))
    start, select = (
        first_order(hill_climb(score, near.required, near, guess, tie)),
        stepwise(score, constraints, tie),
    )

    def afresh(child: int, _parents: frozenset[int], earlier: frozenset[int]) -> frozenset[int]:
        return select(child, frozenset(), earlier)

    return order_search(score, afresh, start, constraints, search, tie)
