"""Chooses the learner."""

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.settings import TIE_PER_ROW, Constraints, Search
from twinbench.core.bayesnet.table import Table
from twinbench.core.ranks import Ranks
from twinbench.reference.bayesnet.climbing import hill_climb
from twinbench.reference.bayesnet.scores import family_score


def learn(table: Table, constraints: Constraints, search: Search, _ranks: Ranks) -> tuple[Bools, Bools]:
    """The learner's graph, and a DAG that extends it."""
    score, tie = family_score(table, search.scoring), TIE_PER_ROW * table.rows
    dag = hill_climb(score, constraints.required, constraints, search, tie)
    return dag, dag
