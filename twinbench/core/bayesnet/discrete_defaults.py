"""What `learn` chooses on discrete data when it is not told."""

import math
from dataclasses import replace

from twinbench.core.bayesnet.settings import Reordering, Scoring, Search
from twinbench.core.bayesnet.table import Table

AUTO_LEAST_GAIN = 3.0
"""With ln V, what a connected component must gain under the default score. A lone arc then needs a Bayes
factor of e³ V². By Markov's inequality, one of the V² arcs among independent columns has that with a chance
under e⁻³, or 1 in 20. To charge every arc as much would lose the weak arcs of real networks."""

AUTO_RESTARTS, AUTO_RESTARTS_PER_VARIABLE = 300, 5
"""With these, small networks nearly always reach the best score that any longer search found. Under 18
variables there are few orders, and the square of their number takes the place of the first."""

AUTO_EFFORT = 50_000_000
"""A restart that meets a new family scores every variable as a further parent. So restarts × the sum of the
variables' squared numbers of states is held to this."""

MOST_CHARGED_STATES = 128
"""That sum counts no more states for a variable. Otherwise one identifier or postal code, which adds little
to the time, would take away the restarts that all the other variables need."""

ROUND_TUCKS = (4, 0, 4, 0, 4)
"""The `Reordering.tucks` of each search over orders. Tucks are cheap, and mend most errors. Random places
cost three times as much, and get out of deeper local optima."""

LOOK_AHEAD_SETS = 4
"""Between rounds, this many supersets of each child's parents are explored."""

LOOK_AHEAD_REFUND = 0.6
"""Those supersets are ranked without this share of their penalty, so that some have several new parents."""

MOST_LOOK_AHEAD_LOSS = 10.0
"""A parent that loses this many nats more than its penalty is not tried. Its table is too large to pay."""

MOST_PAIRED_VARIABLES = 64
"""All pairs among this many variables without arcs are tried as child and parent, which finds an XOR."""


def rounds(search: Search) -> list[Search]:
    """The searches over orders that share the restarts of ``auto``. Only the last drops weak components."""
    count = len(ROUND_TUCKS)
    return [
        replace(
            search,
            restarts=(search.restarts + number) // count,
            seed=search.seed ^ number,
            least_gain=search.least_gain if number == count - 1 else 0.0,
            reordering=Reordering(tucks),
        )
        for number, tucks in enumerate(ROUND_TUCKS)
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
    variables, squares = len(table.names), int((table.widths.clip(max=MOST_CHARGED_STATES) ** 2).sum())
    wanted = min(AUTO_RESTARTS, variables**2) + AUTO_RESTARTS_PER_VARIABLE * variables
    return min(wanted, AUTO_EFFORT // squares)
