"""What `learn` chooses on discrete data when it is not told."""

import math
from dataclasses import replace

from twinbench.core.bayesnet.settings import Reordering, Scoring, Search
from twinbench.core.bayesnet.table import Table

AUTO_LEAST_GAIN = 3.0
"""With ln V, what a connected component must gain under the default score. A lone arc then needs a Bayes
factor of e³ V². By Markov's inequality, one of the V² arcs among independent columns has that with a chance
under e⁻³, or 1 in 20. To charge every arc as much would lose the weak arcs of real networks."""

AUTO_RESTARTS_PER_VARIABLE, AUTO_EFFORT = 10, 200_000_000
"""More restarts found nothing more on small networks. On large ones each meets more families, with more and
larger tables, so restarts × variables × the sum of their squared numbers of states is held to the effort."""

ROUNDS = ((4, 0.4), (0, 0.2), (4, 0.4))
"""For each search over orders, its `Reordering.tucks` and its share of the restarts. Tucks are cheap, and
mend most errors. Random places cost three times as much, and get out of deeper local optima."""

LOOK_AHEAD_SETS = 4
"""Between rounds, this many supersets of each child's parents are explored."""

LOOK_AHEAD_REFUND = 0.6
"""Those supersets are ranked without this share of their penalty, so that some have several new parents."""

MOST_LOOK_AHEAD_LOSS = 10.0
"""A parent that loses this many nats more than its penalty is not tried. Its table is too large to pay."""

MOST_PAIRED_VARIABLES = 64
"""All pairs among this many variables without arcs are tried as child and parent, which finds an XOR."""


def rounds(search: Search) -> list[Search]:
    """The searches over orders that ``auto`` makes in turn. Only the last drops weak components."""
    return [
        replace(
            search,
            restarts=int(share * search.restarts),
            seed=search.seed ^ number,
            least_gain=search.least_gain if number == len(ROUNDS) - 1 else 0.0,
            reordering=Reordering(tucks),
        )
        for number, (tucks, share) in enumerate(ROUNDS)
    ]


def scoring(table: Table, method: str) -> Scoring:
    """The score, if no kind is given."""
    if method != "auto":
        return Scoring("bdeu")
    # The prior odds of an arc fall as its rivals grow in number.
    return Scoring("bdm", penalty=math.log(len(table.names)))


def least_gain(table: Table) -> float:
    """`Search.least_gain`, if nothing is said of the score."""
    return AUTO_LEAST_GAIN + math.log(len(table.names))


def restarts(table: Table, method: str) -> int:
    """Only ``auto`` makes any."""
    if method != "auto":
        return 0
    variables, squares = len(table.names), int(table.widths @ table.widths)
    return min(AUTO_RESTARTS_PER_VARIABLE * variables, AUTO_EFFORT // (variables * squares))
