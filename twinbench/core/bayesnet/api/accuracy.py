"""Public functions that measure a learned graph: against the true one, and on rows that it has not seen."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.api.gaussian import Gaussian
from twinbench.core.bayesnet.api.networks import read_ess
from twinbench.core.bayesnet.api.structure import Structures
from twinbench.core.bayesnet.dags import Graph, causal_order, parents_of, read_pdag, shared_names
from twinbench.core.bayesnet.measurements import Measurements, read_data, read_measurements
from twinbench.core.bayesnet.table import Data, Table, blank_codes, matching_places, read_table
from twinbench.core.bayesnet.twin import Twin
from twinbench.core.facade import Facade
from twinbench.core.ranks import Ranks

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

HELD_OUT_ROWS = 5_000
"""Drawn from a true network to measure a graph on. The mean over them has a standard error of 1.4% of the
standard deviation of one row, and all graphs that are compared get the same rows."""


class Accuracy(Facade[Twin]):
    """The measures of a study of learners, for one graph."""

    def accuracy(self, graph: Graph, truth: Graph) -> dict[str, float]:
        """How the CPDAG of `graph` compares with that of `truth`. Either may be a DAG or a CPDAG.

        Returns
        -------
        ``"SHD"``, and the precision, recall and F1 of the skeleton and of the arrowheads, under names such
        as ``"skeleton F1"`` and ``"arrowhead recall"``. An arrowhead is an edge that the CPDAG directs. A
        share of nothing is NaN, as is the precision of the empty graph. F1 is twice the hits over the sum of
        the two counts, and 1 if neither graph has any.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> found = bayesnet.accuracy([("a", "c")], [("a", "c"), ("b", "c")])
        >>> found["SHD"], found["skeleton precision"], found["skeleton recall"], found["arrowhead precision"]
        (2.0, 1.0, 0.5, nan)
        """
        arcs, names = read_pdag(graph, shared_names(graph, truth))
        found, true = (
            self._class_of(arcs.matrix()),
            self._class_of(read_pdag(truth, names, "truth")[0].matrix()),
        )
        differs = found != true
        measures = {"SHD": float(np.triu(differs | differs.T).sum())}
        parts = {
            "skeleton": (found | found.T, true | true.T),
            "arrowhead": (found & ~found.T, true & ~true.T),
        }
        for part, (got, wanted) in parts.items():
            hits, claimed, due = (int(each.sum()) for each in (got & wanted, got, wanted))
            for name, whole in ("precision", claimed), ("recall", due):
                measures[f"{part} {name}"] = hits / whole if whole else math.nan
            measures[f"{part} F1"] = 2 * hits / (claimed + due) if claimed + due else 1.0
        return measures

    def held_out_log_likelihood(
        self,
        data: Data,
        graph: Graph,
        held_out: Data,
        *,
        ess: float | None = None,
        states: ArrayLike | None = None,
        continuous: bool | None = None,
        comm: "Intracomm | None" = None,
    ) -> float:
        """The mean log-probability of a row of `held_out`, in nats, under ``fit(data, graph, ess=ess)``.

        The two tables are matched by the names of their columns and states, and a state of either counts. A
        CPDAG stands for any DAG of its class. Unlike `fit`, it builds no table, so families have no limit.
        With `comm`, each rank passes its share of both tables. If `data` is continuous, so is `held_out`,
        and the result is a log-density.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> round(bayesnet.held_out_log_likelihood([[0], [1], [1]], [[0]], [[1]]), 6)  # ln 0.625
        -0.470004
        """
        ranks = Ranks(comm)
        with ranks.working():
            table = read_data(data, states, continuous, ranks, self.twin.each)
            with ranks.checking():
                ess = read_ess(table, ess, or_zero=False)
                dag = parents_of(self._member_of(read_pdag(graph, table.names)[0].matrix()))
            ranks.agree(graph=dag, ess=ess)
            if isinstance(table, Measurements):
                measured = read_measurements(held_out, ranks)
                return Gaussian(self.twin).held_out_log_likelihood(table, dag, measured)
            unseen = read_table(held_out, states, ranks, self.twin.each)
            with ranks.checking():
                joined = _joined(table, unseen)
            return self.twin.held_out_log_likelihood(joined, dag, ess) / unseen.rows

    def _class_of(self, pdag: Bools) -> Bools:
        """As `shd` does, take a graph that no DAG extends as it stands."""
        dag = self._extension(pdag)
        return pdag if dag is None else Structures(self.twin).cpdag(dag)

    def _member_of(self, pdag: Bools) -> Bools:
        """If no DAG extends `pdag`, its undirected edges follow a causal order of its arcs."""
        if (dag := self._extension(pdag)) is not None:
            return dag
        place = np.argsort(causal_order(parents_of(pdag & ~pdag.T)))
        directed: Bools = pdag & (place[:, None] < place)
        return directed

    def _extension(self, pdag: Bools) -> Bools | None:
        try:
            return Structures(self.twin).extend(pdag) if (pdag & pdag.T).any() else pdag
        except ValueError:
            return None


def _joined(table: Table, held_out: Table) -> Table:
    """The rows of both tables in one coding, with a last variable that is 1 in the held-out rows."""
    places = matching_places(held_out.names, table.names, "data and held_out")
    columns, sizes = [], []
    for own, place in zip(table.labels, places, strict=True):
        code_of = {label: code for code, label in enumerate(own)}
        recoded = np.array([code_of.setdefault(label, len(code_of)) for label in held_out.labels[place]])
        columns.append(recoded[held_out.codes[place]])
        sizes.append(len(code_of))
    own_rows, states = table.codes.shape[1], np.array([*sizes, 2])
    codes = blank_codes(len(states), own_rows + held_out.codes.shape[1], states.max())
    codes[:-1, :own_rows], codes[:-1, own_rows:] = table.codes, columns
    codes[-1] = np.arange(codes.shape[1]) >= own_rows
    names, labels = tuple(range(len(states))), tuple(map(range, states))
    return Table(codes, states, states, table.rows + held_out.rows, names, labels, table.ranks)
