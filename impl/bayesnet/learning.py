"""Chooses the learner."""

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.core.bayesnet.table import Table
from twinbench.core.ranks import Ranks
from twinbench.impl.bayesnet import constraint
from twinbench.impl.bayesnet.climbing import hill_climb
from twinbench.impl.bayesnet.counter import Counter
from twinbench.impl.bayesnet.gains import Scorer
from twinbench.impl.bayesnet.independence import Tester
from twinbench.impl.bayesnet.orders import order_search


def learn(table: Table, constraints: Constraints, search: Search, ranks: Ranks) -> tuple[Bools, Bools]:
    """The learner's graph, and a DAG that extends it."""
    counter = Counter(table, ranks)
    if search.method in ("pc", "grow-shrink", "mmhc"):
        tester = Tester(counter, search.alpha)
        marginal = constraint.associations(tester)
        if search.method != "mmhc":
            learner = constraint.pc if search.method == "pc" else constraint.grow_shrink
            return learner(tester, marginal, constraints, search.max_given)
        constraints = constraints.within(constraint.max_min_neighbours(tester, marginal, search.max_given))
    learner = order_search if search.method == "auto" else hill_climb
    dag = learner(Scorer(counter, search.scoring, constraints), constraints.required, search)
    return dag, dag
