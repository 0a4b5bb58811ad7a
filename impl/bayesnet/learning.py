"""Puts each learner together."""

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.core.bayesnet.significance import Level, blanket_level
from twinbench.core.bayesnet.table import Table
from twinbench.core.ranks import Ranks
from twinbench.impl.bayesnet.cells import NoRoomError
from twinbench.impl.bayesnet.climbing import hill_climb
from twinbench.impl.bayesnet.constraint import associations, blankets, grow_shrink, max_min_neighbours, pc
from twinbench.impl.bayesnet.counter import Counter, largest_table
from twinbench.impl.bayesnet.exact import exact
from twinbench.impl.bayesnet.gains import Scorer
from twinbench.impl.bayesnet.independence import Tester
from twinbench.impl.bayesnet.orders import order_search
from twinbench.impl.bayesnet.relaxation import relax


def learn(table: Table, constraints: Constraints, search: Search, ranks: Ranks) -> tuple[Bools, Bools]:
    """The learner's graph, and a DAG that extends it."""
    try:
        return _learn(Counter(table, ranks, search.method), constraints, search)
    except NoRoomError:
        widest = int(table.widths.argmax())
        raise ValueError(
            f"column {table.names[widest]!r} has too many states to learn from: with its "
            f"{table.widths[widest]:,}, a table would pass {largest_table(table.rows):,} cells. "
            "If it is an identifier or a measurement, drop it or bin it"
        ) from None


def _learn(counter: Counter, constraints: Constraints, search: Search) -> tuple[Bools, Bools]:
    method, level = search.method, Level(search.alpha)
    if method == "pc":
        return pc(Tester(counter, level), constraints, search.max_given)
    if method == "mmhc":
        constraints = constraints.within(max_min_neighbours(Tester(counter, level), search.max_given))
    elif method in ("grow-shrink", "blanket-lm"):
        strict = Tester(counter, blanket_level(search.alpha, counter.variables, counter.rows.total))
        marginal = associations(strict)
        found = blankets(strict, marginal)
        if method == "grow-shrink":
            return grow_shrink(Tester(counter, level), marginal, found, constraints, search.max_given)
        constraints = constraints.within(found)
    scorer = Scorer(counter, search.scoring, constraints)
    if method == "exact":
        dag = exact(scorer)
    elif method == "auto":
        dag = order_search(scorer, _learn(counter, constraints, search.first_guess())[1], search)
    else:
        relaxed = method == "blanket-lm" and search.lm_steps
        dag = hill_climb(scorer, relax(scorer, marginal, search) if relaxed else constraints.required, search)
    return dag, dag
