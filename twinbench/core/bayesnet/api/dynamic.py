"""Public functions on dynamic networks: an initial network, and a transition between two slices of time.

The twin splits the sequences into their first rows and their pairs of neighbouring rows. Learning and fitting
are then the static functions, called once on each.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from twinbench.core import arguments
from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.api.learning import Learning
from twinbench.core.bayesnet.api.networks import Networks
from twinbench.core.bayesnet.api.structure import Structures
from twinbench.core.bayesnet.dags import Graph, adjacency_of, parents_of, read_arcs, read_dag, shared_names
from twinbench.core.bayesnet.results import Divergence, Learned
from twinbench.core.bayesnet.sequences import (
    DynamicNetwork,
    Sequences,
    TransitionNetwork,
    read_sequences,
    two_slices,
)
from twinbench.core.bayesnet.settings import COUNTED_KINDS, Arcs, Scoring, positive, read_constraints
from twinbench.core.bayesnet.table import Names, Table
from twinbench.core.bayesnet.twin import Twin
from twinbench.core.facade import Facade, one_process
from twinbench.core.ranks import Ranks

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


class Dynamics(Facade[Twin]):
    """Functions on sequences.

    `sequences` is a list of tables, one row a time step; codes ``[sequences, steps, variables]``; or one
    DataFrame whose index is (sequence, step). Steps that are text keep the order of their rows. Others are
    sorted, and a gap in them starts a new sequence. With `comm`, each rank passes whole sequences of its own.

    A dynamic graph is a pair (initial, transition). The transition has each variable twice: first as
    ``"name@t-1"``, and then under its own name.
    """

    def learn(
        self,
        sequences: Sequences,
        *,
        states: ArrayLike | None = None,
        required: Arcs = (),
        forbidden: Arcs = (),
        comm: "Intracomm | None" = None,
        **options: Any,
    ) -> tuple[Learned, Learned]:
        """Learn (initial, transition). No arc runs back in time, and no transition spans two sequences.

        `options` are those of `bayesnet.learn`. An arc in `required` or `forbidden` between plain names holds
        in both graphs, and one from ``"name@t-1"`` in the transition.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> initial, transition = bayesnet.dynamic.learn([[[0], [1]] * 20, [[1], [0]] * 20])
        >>> transition.arcs
        [('0@t-1', 0)]
        """
        ranks = Ranks(comm)
        with ranks.working():
            first, pairs = read_sequences(self.twin, sequences, states, ranks, needs_pairs=True)
            with ranks.checking():
                given = read_constraints(pairs.names, required, forbidden, None)
                _refuse_arcs_into_the_past(given.required, "required")
            ranks.agree(options=sorted(options))
        size, learn = len(first.names), Learning(self.twin).learn
        given.allowed[:, :size] = False

        def graph(table: Table, part: slice) -> Learned:
            needed, barred = (
                [
                    (table.names[parent], table.names[child])
                    for parent, child in np.argwhere(arcs[part, part]).tolist()
                ]
                for arcs in (given.required, ~given.allowed)
            )
            return learn(table, required=needed, forbidden=barred, comm=comm, **options)

        return graph(first, slice(size, None)), graph(pairs, slice(None))

    def score(
        self,
        sequences: Sequences,
        graphs: Iterable[Graph],
        *,
        kind: str = "bdeu",
        ess: float = 1.0,
        states: ArrayLike | None = None,
        comm: "Intracomm | None" = None,
    ) -> float:
        """The initial DAG's score on the first rows, plus the later slice's on the transitions.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> graphs = [[0]], [[0, 1], [0, 0]]
        >>> round(bayesnet.dynamic.score([[[0], [1], [0]]], graphs, kind="k2"), 6)  # 3 ln(1/2)
        -2.079442
        """
        ranks = Ranks(comm)
        with ranks.working():
            first, pairs = read_sequences(self.twin, sequences, states, ranks)
            with ranks.checking():
                initial, transition = map(parents_of, _read_graphs(graphs, first.names))
                scoring = Scoring(arguments.choice("kind", kind, COUNTED_KINDS), positive("ess", ess))
            ranks.agree(graphs=(initial, transition), scoring=scoring)
            return self.twin.dynamic_score(first, pairs, initial, transition, scoring)

    def fit(
        self,
        sequences: Sequences,
        graphs: Iterable[Graph],
        *,
        ess: float = 1.0,
        states: ArrayLike | None = None,
        comm: "Intracomm | None" = None,
    ) -> DynamicNetwork:
        """The dynamic network with the posterior mean probabilities, as `bayesnet.fit` gives them.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> network = bayesnet.dynamic.fit([[[0], [1], [0]]], ([[0]], [[0, 1], [0, 0]]), ess=0)
        >>> network.sample(1, 5)[0].tolist()
        [0, 1, 0, 1, 0]
        """
        ranks, fit = Ranks(comm), Networks(self.twin).fit
        with ranks.working():
            first, pairs = read_sequences(self.twin, sequences, states, ranks, needs_pairs=True)
            with ranks.checking():
                initial, transition = _read_graphs(graphs, first.names)
        return self.load(fit(first, initial, ess=ess, comm=comm), fit(pairs, transition, ess=ess, comm=comm))

    def load(self, initial: Any, transition: Any) -> DynamicNetwork:
        """The dynamic network of two networks, each as `bayesnet.load` takes it.

        The transition's probabilities for the earlier slice are not used.
        """
        load = Networks(self.twin).load_discrete
        first, second = load(initial, "initial"), load(transition, "transition")
        names, labels = two_slices(first.names), first.labels * 2
        model = second.arranged(names, labels, "transition and the two slices of initial")
        arranged = TransitionNetwork(
            names, labels, model, sampler=self.twin.sample, unroller=self.twin.unroll
        )
        _refuse_arcs_into_the_past(arranged.adjacency, "transition")
        return DynamicNetwork(first, arranged)

    def shd(self, a: Iterable[Graph], b: Iterable[Graph]) -> int:
        """The SHD of the initial graphs plus that of the transitions. Time directs arcs between slices.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> bayesnet.dynamic.shd(([[0]], [[0, 1], [0, 0]]), ([[0]], [[0, 0], [0, 0]]))
        1
        """
        a, b = _pair(a), _pair(b)
        names = read_dag(a[0], shared_names(a[0], b[0]))[1]
        (first, second), (third, fourth) = _read_graphs(a, names), _read_graphs(b, names)
        classes = (self.twin.transition_cpdag(read_arcs(each)[0]) for each in (second, fourth))
        return Structures(self.twin).shd(first, third) + self.twin.hamming_distance(*classes)

    def kl(
        self, p: DynamicNetwork, q: DynamicNetwork, steps: int, *, samples: int = 100_000, seed: int = 0
    ) -> Divergence:
        """KL(p ‖ q) over sequences of `steps` rows, as `bayesnet.kl` gives it for the unrolled networks."""
        return Networks(self.twin).kl(
            self.load(*_pair(p)).unroll(steps), self.load(*_pair(q)).unroll(steps), samples=samples, seed=seed
        )


class OneProcessDynamics(Dynamics):
    """The same functions less ``comm``, for the reference."""

    learn = one_process(Dynamics.learn, __name__)
    score = one_process(Dynamics.score, __name__)
    fit = one_process(Dynamics.fit, __name__)


def _pair(graphs: Iterable[Graph]) -> tuple[Graph, Graph]:
    if not isinstance(graphs, tuple | list) or len(graphs) != 2:
        raise TypeError(f"a dynamic graph must be a pair (initial, transition), not {graphs!r}")
    return graphs[0], graphs[1]


def _read_graphs(graphs: Iterable[Graph], names: Names) -> tuple[Bools, Bools]:
    initial, transition = _pair(graphs)
    second = adjacency_of(read_dag(transition, two_slices(names), "transition")[0])
    _refuse_arcs_into_the_past(second, "transition")
    return adjacency_of(read_dag(initial, names, "initial")[0]), second


def _refuse_arcs_into_the_past(arcs: Bools, what: str) -> None:
    if arcs[:, : len(arcs) // 2].any():
        raise ValueError(f"{what} has an arc into the earlier slice, but arcs never run back in time")
