"""Public functions that score families and DAGs."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.api.gaussian import Gaussian
from twinbench.core.bayesnet.api.networks import Networks
from twinbench.core.bayesnet.dags import Graph, read_dag
from twinbench.core.bayesnet.measurements import Measurements, choose_kind, of_either_kind, read_data
from twinbench.core.bayesnet.network import MOST_CELLS, Network
from twinbench.core.bayesnet.settings import GAUSSIAN_KINDS, KINDS, Scoring, positive
from twinbench.core.bayesnet.table import (
    Data,
    Table,
    Variable,
    describe,
    locate,
    read_columns,
    select_groups,
)
from twinbench.core.bayesnet.twin import Group, Twin
from twinbench.core.facade import Facade
from twinbench.core.ranks import Ranks

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


class Scores(Facade[Twin]):
    """Scores in natural logs; higher is better."""

    def local_score(
        self,
        data: Data,
        child: Variable,
        parents: Iterable[Variable],
        *,
        kind: str | None = None,
        ess: float = 1.0,
        states: ArrayLike | None = None,
        continuous: bool | None = None,
        alpha: ArrayLike | None = None,
        prior: Any = None,
        comm: "Intracomm | None" = None,
    ) -> float:
        """The score of one family. Only its columns are checked.

        Parameters
        ----------
        data : DataFrame of categories or of measurements, or an array ``[rows, variables]`` of either
        child, parents : names or indices of columns
        kind : for discrete data, {"bdeu", "bds", "k2", "bdm", "bd", "bde", "loglik", "aic", "bic", "qnml"};
            for continuous data, {"bic", "aic", "loglik", "bge"}. The first is the default.
        ess : the equivalent sample size of ``bdeu``, ``bds`` and ``bde``, and of the mean in ``bge``
        states : the number of states of each column of codes; by default its largest code plus 1
        continuous : whether the columns are measurements. By default they are if one of them has a
            fraction, or if `learn` would take the whole table for measurements. A mix with discrete columns
            is refused.
        alpha : for ``bd``, the Dirichlet parameters: a number, or what broadcasts to
            ``[configurations, states]``, with the last parent changing fastest
        prior : for ``bde``, the prior network, as `load` takes it
        comm : an MPI communicator whose ranks each pass their share of the rows, and all get the result

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> rows = [[0, 0, 0], [1, 1, 1], [2, 2, 2], [0, 0, 1], [3, 3, 3]]
        >>> round(bayesnet.local_score(rows, 2, [0, 1], kind="k2"), 6)
        -7.154615
        >>> round(bayesnet.local_score([[0.5], [1.5], [2.5]], 0, [], kind="loglik"), 6)  # −1.5 ln 2π − 1
        -3.756816
        """
        ranks = Ranks(comm)
        with ranks.working():
            whole = describe(data, states, ranks)
            part, ((child_at,), parents_at) = select_groups(whole, ranks, child=[child], parents=parents)
            table = of_either_kind(part, continuous, kind, ranks, self.twin.each, whole.data)
            with ranks.checking():
                scoring = _scoring(table, kind, ess, alpha, prior)
            return self._total(table, {child_at: parents_at}, scoring, {table.names[child_at]: alpha}, prior)

    def score(
        self,
        data: Data,
        dag: Graph,
        *,
        kind: str | None = None,
        ess: float = 1.0,
        states: ArrayLike | None = None,
        continuous: bool | None = None,
        alpha: float | Mapping[Variable, ArrayLike] | None = None,
        prior: Any = None,
        comm: "Intracomm | None" = None,
    ) -> float:
        """The score of a DAG: the sum of `local_score` over its families.

        Parameters
        ----------
        dag : boolean matrix in column order, networkx graph, pgmpy model, network or learned graph
        alpha : for ``bd``, a number, or a mapping from each variable to its parameters, with its parents in
            column order

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> rows = [[0, 0], [1, 1], [0, 1], [1, 1]]
        >>> round(bayesnet.score(rows, [[0, 1], [0, 0]], states=[2, 3]), 6)
        -8.399182
        """
        ranks = Ranks(comm)
        with ranks.working():
            table = read_data(data, states, continuous, ranks, self.twin.each, kind)
            with ranks.checking():
                scoring = _scoring(table, kind, ess, alpha, prior)
                families = dict(enumerate(read_dag(dag, table.names)[0]))
            given = alpha if isinstance(alpha, Mapping) else dict.fromkeys(table.names, alpha)
            return self._total(table, families, scoring, given, prior)

    def marginal_likelihood(
        self,
        data: Data,
        variables: Iterable[Variable],
        *,
        ess: float = 1.0,
        states: ArrayLike | None = None,
        comm: "Intracomm | None" = None,
    ) -> float:
        """ln L(A): the marginal likelihood of the joint counts of a set, under the BDeu prior.

        A family's BDeu score is ln L(child and parents) − ln L(parents). The empty set gives 0.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> round(bayesnet.marginal_likelihood([[0, 0], [1, 1], [0, 1], [1, 1]], [0, 1], states=[2, 3]), 6)
        -8.399182
        """
        ranks = Ranks(comm)
        with ranks.working():
            with ranks.checking():
                scoring = Scoring("bdeu", positive("ess", ess))
            ranks.agree(ess=scoring.ess)
            table, (joint,) = read_columns(data, states, ranks, self.twin.each, variables=variables)
            return self.twin.local_scores(table, [(joint, ())], scoring)[0]

    def _total(
        self,
        table: Table | Measurements,
        families: dict[int, Group],
        scoring: Scoring,
        given: Mapping[Any, Any],
        prior: Any,
    ) -> float:
        if isinstance(table, Measurements):
            table.ranks.agree(dag=families, scoring=scoring)
            return Gaussian(self.twin).score(table, families, scoring)
        ranks, listed = table.ranks, [((child,), parents) for child, parents in families.items()]
        with ranks.checking():
            alphas = self._alphas(table, families, scoring, given, prior)
        ranks.agree(dag=families, scoring=scoring, alpha=[each.tobytes() for each in alphas.values()])
        if not alphas:
            return math.fsum(self.twin.local_scores(table, listed, scoring))
        scores = self.twin.dirichlet_scores(table, listed, list(alphas.values()))
        with ranks.checking():
            for child, score in zip(alphas, scores, strict=True):
                if not math.isfinite(score):
                    raise ValueError(
                        f"prior gives probability 0 to a row of the family of {table.names[child]!r}"
                    )
        return math.fsum(scores)

    def _alphas(
        self, table: Table, families: dict[int, Group], scoring: Scoring, given: Mapping[Any, Any], prior: Any
    ) -> dict[int, Floats]:
        """Each family's Dirichlet parameters, for the two scores that spell them out."""
        if scoring.kind == "bd":
            by_index = dict(zip(locate(table.names, given), given.values(), strict=True))
            return {child: _alpha(table, child, families[child], by_index.get(child)) for child in families}
        if scoring.kind == "bde":
            return self._prior_counts(
                table, families, Networks(self.twin).load_discrete(prior, "prior"), scoring.ess
            )
        return {}

    def _prior_counts(
        self, table: Table, families: dict[int, Group], prior: Network, ess: float
    ) -> dict[int, Floats]:
        places = locate(prior.names, table.names)
        labels = list(prior.labels)
        for place, name, own in zip(places, table.names, table.labels, strict=True):
            if len(own) != len(labels[place]):
                raise ValueError(f"{name!r} has {len(own)} states in data and {len(labels[place])} in prior")
            if not isinstance(own, range):
                labels[place] = tuple(own)
        groups = [
            tuple(places[member] for member in (*parents, child)) for child, parents in families.items()
        ]
        joints = self.twin.marginals(prior.arranged(prior.names, labels, "data and prior"), groups)
        if joints is None:
            raise ValueError(f"exact inference in prior needs a table of more than {MOST_CELLS:,} cells")
        return {
            child: ess * joint.reshape(-1, joint.shape[-1])
            for child, joint in zip(families, joints, strict=True)
        }


def _scoring(
    data: Table | Measurements, kind: str | None, ess: float, alpha: object, prior: object
) -> Scoring:
    kind = choose_kind(data, kind, KINDS, GAUSSIAN_KINDS)
    for name, value, user in (("alpha", alpha, "bd"), ("prior", prior, "bde")):
        if (value is None) == (kind == user):
            raise ValueError(f"{name} is needed by the kind {user!r}, and by no other")
    return Scoring(kind, positive("ess", ess))


def _alpha(table: Table, child: int, parents: Group, alpha: ArrayLike | None) -> Floats:
    """`alpha` as ``[configurations, states]``, or as ``[1, states]`` if all configurations share it."""
    name, shape = (
        table.names[child],
        (math.prod(table.states[list(parents)].tolist()), int(table.states[child])),
    )
    if alpha is None:
        raise ValueError(f"alpha has nothing for {name!r}")
    values = np.atleast_2d(np.asarray(alpha, np.float64))
    if values.ndim != 2 or any(
        got not in (1, wanted) for got, wanted in zip(values.shape, shape, strict=True)
    ):
        raise ValueError(f"alpha of {name!r} must broadcast to {shape}, which {values.shape} does not")
    if not np.all(np.isfinite(values) & (values > 0)):
        raise ValueError(f"alpha of {name!r} must be positive and finite")
    return np.array(np.broadcast_to(values, (len(values), shape[1])), order="C")
