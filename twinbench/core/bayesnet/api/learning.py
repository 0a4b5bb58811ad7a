"""The public function that learns a structure."""

import math
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from twinbench.core import arguments
from twinbench.core.bayesnet.results import Learned
from twinbench.core.bayesnet.settings import (
    COUNTED_KINDS,
    EQUIVALENT_KINDS,
    METHODS,
    Arcs,
    Scoring,
    Search,
    positive,
    read_constraints,
)
from twinbench.core.bayesnet.table import Data, Table, read_table
from twinbench.core.bayesnet.twin import Twin
from twinbench.core.facade import Facade
from twinbench.core.ranks import Ranks

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

MOST_EXACT_VARIABLES = 22
"""``exact`` holds V 2^(V−1) scores: 370 MB at this size, and over twice that for each variable more."""

MOST_STATES = 2**16 - 1
MOST_TABLE_CELLS = 2**31 - 1
"""A search holds codes in 16 bits, and may count every row against every state of one variable in 32."""

AUTO_LEAST_GAIN = 2.0
"""With ln V, what a connected component must gain under the default score. A lone arc then needs a Bayes
factor of e³ V². By Markov's inequality, one of the V² arcs among independent columns has that with a chance
under e⁻³, or 1 in 20. To charge every arc as much would lose the weak arcs of real networks."""

AUTO_RESTARTS_PER_VARIABLE, AUTO_EFFORT = 10, 200_000_000
"""More restarts found nothing more on small networks. On large ones each meets more families, with more and
larger tables, so restarts × variables × the sum of their squared numbers of states is held to the effort."""

USUAL_TABU = 15
"""The patience that MMHC's authors give its climb."""


class Learning(Facade[Twin]):
    """Structure from data."""

    def learn(
        self,
        data: Data,
        *,
        method: str = "auto",
        states: ArrayLike | None = None,
        seed: int = 0,
        required: Arcs = (),
        forbidden: Arcs = (),
        max_parents: int | None = None,
        kind: str | None = None,
        ess: float | None = None,
        penalty: float | None = None,
        alpha: float = 0.05,
        max_given: int | None = 4,
        tabu: int | None = None,
        restarts: int | None = None,
        lm_steps: int = 60,
        comm: "Intracomm | None" = None,
    ) -> Learned:
        """Learn the graph of a Bayesian network. The order of the rows does not matter.

        Parameters
        ----------
        data, states : as for `local_score`
        method : {"auto", "hill-climb", "pc", "grow-shrink", "mmhc", "blanket-lm", "exact"}
            ``auto``, a search over orders of the variables, is the most accurate, and ``hill-climb`` the
            fastest. ``exact`` gives the best DAG of up to 22 variables.
        seed : for restarts, and for the first weights of ``blanket-lm``
        required, forbidden : arcs, as pairs (parent, child). Forbid both directions to rule out an edge.
        max_parents : the most parents that a variable may have
        kind, ess, penalty : the score to maximise, any but ``bd`` and ``bde``, less `penalty` nats for each
            arc. By default ``bdeu``, 1 and 0. With no `kind`, ``auto`` takes ``bdm`` less 1 + ln(variables)
            nats, and refuses an `ess`. With none of the three, it also drops each connected
            component that gains less than 2 + ln(variables) nats, so independent columns get no arc.
        alpha : the level of the G² tests in ``pc``, ``grow-shrink``, ``mmhc`` and ``blanket-lm``
        max_given : the largest set that is tried as a separator of two variables; None for no limit
        tabu : a climb makes up to this many moves in a row without a new best, and leaves alone the pairs of
            the last `tabu` such moves. By default 0 for ``hill-climb``, and else 15.
        restarts : how often to disturb the best graph and search on. By default never, but for ``auto``.
        lm_steps : the Levenberg–Marquardt steps of ``blanket-lm``; 0 leaves that stage out
        comm : an MPI communicator whose ranks each pass their share of the rows

        Returns
        -------
        A graph with ``adjacency``, ``names``, ``arcs``, ``to_networkx()`` and ``to_pgmpy()``. It is a DAG,
        but from ``pc`` and ``grow-shrink`` a CPDAG, in which `required` and `forbidden` may direct more
        edges.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> network = bayesnet.load("cancer")
        >>> learned = bayesnet.learn(network.sample(500_000))
        >>> bayesnet.shd(learned, network)
        0
        """
        ranks = Ranks(comm)
        with ranks.working():
            table = read_table(data, states, ranks, self.twin.each)
            variables = len(table.names)
            with ranks.checking():
                method = arguments.choice("method", method, METHODS)
                _refuse_too_large(table, method)
                constraints = read_constraints(table.names, required, forbidden, max_parents)
                if restarts is None:
                    restarts = _auto_restarts(table) if method == "auto" else 0
                if tabu is None:
                    tabu = 0 if method == "hill-climb" else USUAL_TABU
                search = Search(
                    method,
                    _scoring(method, variables, kind, ess, penalty),
                    _level(alpha),
                    variables
                    if max_given is None
                    else min(variables, arguments.integer("max_given", max_given)),
                    arguments.integer("tabu", tabu),
                    arguments.integer("restarts", restarts),
                    arguments.integer("lm_steps", lm_steps),
                    arguments.seed(seed),
                    AUTO_LEAST_GAIN + math.log(variables) if (kind, ess, penalty) == (None,) * 3 else 0.0,
                )
            if ranks.size > 1:
                ranks.agree(**vars(search), **constraints.summary())
            return Learned(table.names, *self.twin.learn(table, constraints, search))


def _scoring(
    method: str, variables: int, kind: str | None, ess: float | None, penalty: float | None
) -> Scoring:
    usual = Scoring()
    if method == "auto" and kind is None:
        if ess is not None:
            raise ValueError(
                "the default score of auto has no ess. Leave ess out, or give the kind bdeu or bds"
            )
        # The prior odds of an arc fall as its rivals grow in number.
        usual = Scoring("bdm", penalty=1 + math.log(variables))
    kinds = EQUIVALENT_KINDS if method == "exact" else COUNTED_KINDS
    return Scoring(
        usual.kind if kind is None else arguments.choice(f"the kind of score for {method}", kind, kinds),
        usual.ess if ess is None else positive("ess", ess),
        usual.penalty if penalty is None else positive("penalty", penalty, or_zero=True),
    )


def _auto_restarts(table: Table) -> int:
    variables, squares = len(table.names), int(table.widths @ table.widths)
    return min(AUTO_RESTARTS_PER_VARIABLE * variables, AUTO_EFFORT // (variables * squares))


def _level(alpha: float) -> float:
    if positive("alpha", alpha) > 0.5:
        raise ValueError(f"alpha must be at most 0.5, not {alpha}")
    return float(alpha)


def _refuse_too_large(table: Table, method: str) -> None:
    if method == "exact" and len(table.names) > MOST_EXACT_VARIABLES:
        raise ValueError(
            f"too many variables for exact: {len(table.names)}, and it takes {MOST_EXACT_VARIABLES}; try auto"
        )
    widest = int(table.widths.argmax())
    if table.widths[widest] > min(MOST_STATES, MOST_TABLE_CELLS // table.rows):
        raise ValueError(
            f"column {table.names[widest]!r} has too many states to learn from: {table.widths[widest]:,} in "
            f"{table.rows:,} rows. If it is an identifier or a measurement, drop it or bin it"
        )
