"""Public functions that measure a learned graph: against the true one, and on rows that it has not seen."""

import math

import numpy as np
from numpy.typing import ArrayLike

from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.api.structure import Structures
from twinbench.core.bayesnet.dags import Graph, causal_order, parents_of, read_pdag, shared_names
from twinbench.core.bayesnet.settings import positive
from twinbench.core.bayesnet.table import Data, Table, locate, read_table
from twinbench.core.bayesnet.twin import Twin
from twinbench.core.facade import Facade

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
        self, data: Data, graph: Graph, held_out: Data, *, ess: float = 1.0, states: ArrayLike | None = None
    ) -> float:
        """The mean log-probability of a row of `held_out`, in nats, under ``fit(data, graph, ess=ess)``.

        The two tables are matched by the names of their columns and states, and a state of either counts. A
        CPDAG stands for any DAG of its class. Unlike `fit`, it builds no table, so families have no limit.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> round(bayesnet.held_out_log_likelihood([[0], [1], [1]], [[0]], [[1]]), 6)  # ln 0.625
        -0.470004
        """
        table, ess = read_table(data, states), positive("ess", ess)
        codes, sizes = _joined(table, read_table(held_out, states))
        dag = self._member_of(read_pdag(graph, table.names)[0].matrix())
        total = 0.0
        for child, parents in enumerate(parents_of(dag)):
            configurations = np.zeros(codes.shape[1], np.int64)
            for parent in parents:
                configurations = _refined(configurations, codes[parent], sizes[parent])
            cells = _refined(configurations, codes[child], sizes[child])
            log_prior = math.log(ess) - sum(math.log(sizes[parent]) for parent in parents)
            total += _log_counts(cells, table.rows, log_prior - math.log(sizes[child]))
            total -= _log_counts(configurations, table.rows, log_prior)
        return total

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


def _joined(table: Table, held_out: Table) -> tuple[Ints, list[int]]:
    """The rows of both tables in one coding, ``[variables, rows]``, and each variable's number of states."""
    if set(table.names) != set(held_out.names):
        alone = next(iter(set(table.names) ^ set(held_out.names)))
        raise ValueError(f"data and held_out must have the same variables, but only one has {alone!r}")
    columns, sizes = [], []
    for own, place in zip(table.labels, locate(held_out.names, table.names), strict=True):
        code_of = {label: code for code, label in enumerate(own)}
        recoded = np.array([code_of.setdefault(label, len(code_of)) for label in held_out.labels[place]])
        columns.append(recoded[held_out.codes[place]])
        sizes.append(len(code_of))
    return np.hstack([table.codes, np.array(columns, np.int64)]), sizes


def _refined(cells: Ints, codes: Ints, states: int) -> Ints:
    """Each row's cell once a variable is added. Cells are renumbered when they would outnumber the rows."""
    cells = cells * states + codes
    return np.unique(cells, return_inverse=True)[1] if cells.max() >= len(cells) else cells


def _log_counts(cells: Ints, rows: int, log_prior: float) -> float:
    """The mean, over the rows after the first `rows`, of ln(prior + how many of the first share its cell)."""
    counts = np.bincount(cells[:rows], minlength=cells.max() + 1)
    with np.errstate(divide="ignore"):
        return float(np.logaddexp(np.log(counts), log_prior)[cells[rows:]].mean())
