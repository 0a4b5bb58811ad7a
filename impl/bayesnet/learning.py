"""Chooses the learner."""

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.core.bayesnet.table import Table
from twinbench.core.ranks import Ranks
from twinbench.impl.bayesnet.climbing import hill_climb
from twinbench.impl.bayesnet.counter import Counter
from twinbench.impl.bayesnet.gains import Scorer


def learn(table: Table, constraints: Constraints, search: Search, ranks: Ranks) -> tuple[Bools, Bools]:
    """The learner's graph, and a DAG that extends it."""
    dag = hill_climb(Scorer(Counter(table, ranks), search.scoring, constraints), constraints.required, search)
    return dag, dag
