"""The public function that learns a structure."""

from dataclasses import replace
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from twinbench.core import arguments
from twinbench.core.arrays import Bools
from twinbench.core.bayesnet import continuous_defaults, discrete_defaults
from twinbench.core.bayesnet.dags import parents_of
from twinbench.core.bayesnet.measurements import Measurements, read_data
from twinbench.core.bayesnet.moments import Moments, learnable, refuse_degenerate
from twinbench.core.bayesnet.results import Learned
from twinbench.core.bayesnet.settings import (
    COUNTED_KINDS,
    EQUIVALENT_KINDS,
    GAUSSIAN_KINDS,
    METHODS,
    MOST_PARENT_SETS,
    Arcs,
    Constraints,
    Scoring,
    Search,
    TooManyParentSetsError,
    positive,
    read_constraints,
)
from twinbench.core.bayesnet.table import Data, Table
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

USUAL_TABU = 15
"""The patience that MMHC's authors give its climb."""

_TOO_DENSE_FOR_GES = (
    f"the graph is too dense for ges: a variable has over {MOST_PARENT_SETS:,} possible parent sets. Copied "
    "or constant columns, a hidden cause or very few rows can join many variables to each other. "
    "Use the method auto, or pass max_parents"
)


class Learning(Facade[Twin]):
    """Structure from data."""

    def learn(
        self,
        data: Data,
        *,
        method: str = "auto",
        states: ArrayLike | None = None,
        continuous: bool | None = None,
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
        xges: bool = False,
        comm: "Intracomm | None" = None,
    ) -> Learned:
        """Learn the graph of a Bayesian network. The order of the rows does not matter.

        Parameters
        ----------
        data, states, continuous : as for `local_score`
        method : {"auto", "hill-climb", "pc", "grow-shrink", "mmhc", "blanket-lm", "exact", "ges"}
            ``auto``, a search over orders of the variables, is the most accurate, and ``hill-climb`` the
            fastest. ``exact`` gives the best DAG of up to 22 variables. ``ges`` is greedy equivalence search.
        seed : for restarts, and for the first weights of ``blanket-lm``
        required, forbidden : arcs, as pairs (parent, child). Forbid both directions to rule out an edge.
        max_parents : the most parents that a variable may have
        kind, ess, penalty : the score to maximise, any but ``bd`` and ``bde``, less `penalty` nats for each
            arc. By default ``bdeu``, 1 and 0. With no `kind`, ``auto`` takes ``bdm`` less ln(variables)
            nats, and refuses an `ess`. With none of the three, it also drops each connected
            component that gains less than 3 + ln(variables) nats, so independent columns get no arc.
            On continuous data the kinds are ``bic``, which is the default, ``aic``, ``loglik`` and ``bge``,
            and ``auto`` takes ``bic`` less ln(variables) nats, or more if the rows are few. Its least gain
            is 2 + ln(variables) nats, and it also drops the components that outliers alone could explain.
        alpha : the level of the tests in ``pc``, ``grow-shrink``, ``mmhc`` and ``blanket-lm``
        max_given : the largest set that is tried as a separator of two variables; None for no limit
        tabu : a climb makes up to this many moves in a row without a new best, and leaves alone the pairs of
            the last `tabu` such moves. By default 0 for ``hill-climb``, and else 15.
        restarts : how often to disturb the best graph and search on. By default never, but for ``auto``.
        lm_steps : the Levenberg–Marquardt steps of ``blanket-lm``; 0 leaves that stage out
        xges : give ``ges`` the improvements of XGES (Nazaret and Blei 2024)
        comm : an MPI communicator whose ranks each pass their share of the rows

        Returns
        -------
        A graph with ``adjacency``, ``names``, ``arcs``, ``to_networkx()`` and ``to_pgmpy()``. It is a DAG,
        but from ``ges``, ``pc`` and ``grow-shrink`` a CPDAG, in which `required` and `forbidden` may direct
        more edges. Its ``dag`` is always a DAG.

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
            read = read_data(data, states, continuous, ranks, self.twin.each, kind)
            variables = len(read.names)
            with ranks.checking():
                method = arguments.choice("method", method, METHODS)
                _refuse_too_many_variables(variables, method)
                constraints = read_constraints(read.names, required, forbidden, max_parents)
            known = unshrunk = read if isinstance(read, Table) else self.twin.moments(read)
            with ranks.checking():
                largest_given = variables if max_given is None else arguments.integer("max_given", max_given)
                if isinstance(known, Table):
                    _refuse_too_many_states(known)
                else:
                    known = learnable(known)
                    constraints = _within_the_rows(known, constraints, max_parents is not None)
                    largest_given = min(largest_given, known.rows - 4)  # Fisher's z needs 4 rows more.
                usual_scoring, usual_restarts, least_gain = _defaults(known, method)
                if tabu is None:
                    tabu = 0 if method == "hill-climb" else USUAL_TABU
                if arguments.flag("xges", xges) and method != "ges":
                    raise ValueError(f"xges is an option of the method ges, not of {method}")
                search = Search(
                    method,
                    _scoring(known, method, usual_scoring, kind, ess, penalty),
                    _level(alpha),
                    min(variables, largest_given),
                    arguments.integer("tabu", tabu),
                    usual_restarts if restarts is None else arguments.integer("restarts", restarts),
                    arguments.integer("lm_steps", lm_steps),
                    arguments.seed(seed),
                    least_gain if (kind, ess, penalty) == (None,) * 3 else 0.0,
                    bool(xges),
                )
                if not isinstance(known, Table):
                    search = replace(
                        search,
                        reordering=continuous_defaults.reordering(known, restarts is None),
                        lm_steps=continuous_defaults.lm_steps(known, constraints, search.lm_steps),
                    )
            if ranks.size > 1:
                ranks.agree(**vars(search), **constraints.summary())
            try:
                graph, dag = self.twin.learn(known, constraints, search)
            except TooManyParentSetsError:
                ranks.refuse(ValueError(_TOO_DENSE_FOR_GES))
            is_default = method == "auto" and search.least_gain > 0
            if is_default and isinstance(read, Measurements) and isinstance(known, Moments):
                graph = dag = self._confirmed(read, known, dag, constraints.required)
            if isinstance(unshrunk, Moments) and unshrunk.is_wide:  # Only its pairs have been checked.
                families = [sorted((*own, child)) for child, own in enumerate(parents_of(dag))]
                with ranks.checking():
                    refuse_degenerate(unshrunk, families)
            return Learned(read.names, graph, dag, isinstance(known, Moments))

    def _confirmed(self, data: Measurements, moments: Moments, dag: Bools, required: Bools) -> Bools:
        """`dag`, less the components that the outliers or clusters of `data` could explain."""
        if least := continuous_defaults.least_evidence(data, moments):
            return self.twin.confirmed_arcs(data, moments, dag & ~required, least) | required
        return dag


def _defaults(data: Table | Moments, method: str) -> tuple[Scoring, int, float]:
    """The score, the restarts and the least gain."""
    if isinstance(data, Table):
        return (
            discrete_defaults.scoring(data, method),
            discrete_defaults.restarts(data, method),
            discrete_defaults.least_gain(data),
        )
    return (
        continuous_defaults.scoring(data, method),
        continuous_defaults.restarts(data, method),
        continuous_defaults.least_gain(data),
    )


def _scoring(
    data: Table | Moments,
    method: str,
    usual: Scoring,
    kind: str | None,
    ess: float | None,
    penalty: float | None,
) -> Scoring:
    if isinstance(data, Table):
        kinds: tuple[str, ...] = EQUIVALENT_KINDS if method in ("exact", "ges") else COUNTED_KINDS
        what, with_ess = f"the kind of score for {method}", "bdeu or bds"
    else:
        kinds, what, with_ess = GAUSSIAN_KINDS, "the kind of score for continuous data", "bge"
    if kind is not None:
        usual = Scoring(arguments.choice(what, kind, kinds))
    elif ess is not None and usual.kind not in ("bdeu", "bds", "bge"):
        raise ValueError(
            f"the default score of {method} has no ess. Leave ess out, or give the kind {with_ess}"
        )
    return replace(
        usual,
        ess=usual.ess if ess is None else positive("ess", ess),
        penalty=usual.penalty if penalty is None else positive("penalty", penalty, or_zero=True),
    )


def _within_the_rows(moments: Moments, constraints: Constraints, is_limited: bool) -> Constraints:
    """A regression on more than rows − 2 parents leaves no residual."""
    most, needed = moments.rows - 2, constraints.required.sum(axis=0)
    if needed.max() > most:
        name = moments.names[int(needed.argmax())]
        raise ValueError(f"{name!r} has more required parents than {moments.rows} rows can fit: {most}")
    if not is_limited:
        most = min(most, max(continuous_defaults.max_parents(moments), int(needed.max())))
    return replace(constraints, max_parents=min(constraints.max_parents, most))


def _level(alpha: float) -> float:
    if positive("alpha", alpha) > 0.5:
        raise ValueError(f"alpha must be at most 0.5, not {alpha}")
    return float(alpha)


def _refuse_too_many_variables(variables: int, method: str) -> None:
    if method == "exact" and variables > MOST_EXACT_VARIABLES:
        raise ValueError(
            f"too many variables for exact: {variables}, and it takes {MOST_EXACT_VARIABLES}; try auto"
        )


def _refuse_too_many_states(table: Table) -> None:
    widest = int(table.widths.argmax())
    if table.widths[widest] > min(MOST_STATES, MOST_TABLE_CELLS // table.rows):
        raise ValueError(
            f"column {table.names[widest]!r} has too many states to learn from: {table.widths[widest]:,} in "
            f"{table.rows:,} rows. If it is an identifier or a measurement, drop it or bin it"
        )
