"""What `learn` chooses on discrete data when it is not told."""

import math

from twinbench.core.bayesnet.settings import Scoring
from twinbench.core.bayesnet.table import Table

AUTO_LEAST_GAIN = 2.0
"""With ln V, what a connected component must gain under the default score. A lone arc then needs a Bayes
factor of e³ V². By Markov's inequality, one of the V² arcs among independent columns has that with a chance
under e⁻³, or 1 in 20. To charge every arc as much would lose the weak arcs of real networks."""

AUTO_RESTARTS_PER_VARIABLE, AUTO_EFFORT = 10, 200_000_000
"""More restarts found nothing more on small networks. On large ones each meets more families, with more and
larger tables, so restarts × variables × the sum of their squared numbers of states is held to the effort."""


def scoring(table: Table, method: str) -> Scoring:
    """The score, if no kind is given."""
    if method != "auto":
        return Scoring("bdeu")
    # The prior odds of an arc fall as its rivals grow in number.
    return Scoring("bdm", penalty=1 + math.log(len(table.names)))


def least_gain(table: Table) -> float:
    """`Search.least_gain`, if nothing is said of the score."""
    return AUTO_LEAST_GAIN + math.log(len(table.names))


def restarts(table: Table, method: str) -> int:
    """Only ``auto`` makes any."""
    if method != "auto":
        return 0
    variables, squares = len(table.names), int(table.widths @ table.widths)
    return min(AUTO_RESTARTS_PER_VARIABLE * variables, AUTO_EFFORT // (variables * squares))
