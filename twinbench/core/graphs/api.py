"""The public functions of the graph family. They check and convert arguments, and call a twin."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from twinbench.core import arguments
from twinbench.core.arrays import Bools, Floats
from twinbench.core.facade import Facade
from twinbench.core.graphs.conversion import edge_integers, matrix_order, read_graph
from twinbench.core.graphs.crawl import hidden_labels
from twinbench.core.graphs.estimation import Estimator, Query
from twinbench.core.graphs.labels import ONE_PROCESS, Graph, Labels, stream_keys
from twinbench.core.graphs.methods import checked_method
from twinbench.core.graphs.patterns import COUNTED, ESTIMATED, WITH_VARIANCE, Pattern
from twinbench.core.graphs.probabilities import Probability, checked_p, p_by_half, p_by_vertex
from twinbench.core.graphs.results import Estimate, Plan
from twinbench.core.graphs.shares import labels_beyond, partitioned, shared_integers
from twinbench.core.graphs.twin import Experiment, PlanRequest, Twin
from twinbench.core.ranks import Ranks

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


class Graphs(Facade[Twin]):
    """Counts in graphs whose vertices hide.

    A graph is an array ``[edges, 2]`` of integers or names, a networkx graph or a SciPy sparse matrix. It is
    read as simple and undirected.
    """

    def count(self, graph: Any, pattern: str = "triangle", *, comm: "Intracomm | None" = None) -> int:
        """The number of copies of a pattern in a graph. Copies need not be induced.

        Parameters
        ----------
        graph
            An array ``[edges, 2]``, a networkx graph or a SciPy sparse matrix. Loops and repeats drop out.
        pattern : {"vertex", "edge", "wedge", "triangle", "square", "4-clique"}
            A vertex counts even if it is named only in a loop.
        comm
            With a communicator, each rank passes its share of the edges and gets the whole count.

        Examples
        --------
        >>> from twinbench import graphs
        >>> kite = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (3, 2), (4, 4)]
        >>> [graphs.count(kite, pattern) for pattern in ("vertex", "edge", "triangle", "square")]
        [5, 5, 2, 1]
        """
        if comm is not None or pattern == "vertex":
            return self.counts(graph, [pattern], comm=comm)[pattern]
        # On a small graph, the checks between ranks would take as long as the count.
        return self.twin.counts(
            edge_integers("graph", graph, self.twin), [_pattern(pattern, COUNTED)], ONE_PROCESS
        )[0]

    def counts(
        self,
        graph: Any,
        patterns: Iterable[str] = ("vertex", "edge", "triangle"),
        *,
        comm: "Intracomm | None" = None,
    ) -> dict[str, int]:
        """`count` for each of several patterns, with the graph built once.

        Examples
        --------
        >>> from twinbench import graphs
        >>> graphs.counts([("a", "b"), ("b", "c"), ("c", "a")])
        {'vertex': 3, 'edge': 3, 'triangle': 1}
        """
        ranks = Ranks(comm)
        with ranks.working():
            with ranks.checking():
                names = [patterns] if isinstance(patterns, str) else list(patterns)
                shapes = dict(zip(names, [_pattern(name, COUNTED) for name in names], strict=True))
            ranks.agree(patterns=(in_turn := sorted(shapes)))  # Each process has its own order for a set.
            share = read_graph("graph", graph, self.twin, ranks)
            edges = shared_integers(share, ranks, self.twin)
            found = self.twin.counts(edges, [shapes[name] for name in in_turn], ranks)
            counts = {name: found[in_turn.index(name)] for name in names}
            if "vertex" in counts and (order := matrix_order(graph, ranks)):
                counts["vertex"] = order + labels_beyond(order, share, ranks)
        return counts

    @overload
    def hide(
        self,
        graph: Any,
        p: Probability,
        *,
        seed: int = 0,
        return_hidden: Literal[False] = False,
        comm: "Intracomm | None" = None,
    ) -> Labels: ...
    @overload
    def hide(
        self,
        graph: Any,
        p: Probability,
        *,
        seed: int = 0,
        return_hidden: Literal[True],
        comm: "Intracomm | None" = None,
    ) -> tuple[Labels, Labels]: ...
    def hide(
        self,
        graph: Any,
        p: Probability,
        *,
        seed: int = 0,
        return_hidden: bool = False,
        comm: "Intracomm | None" = None,
    ) -> Labels | tuple[Labels, Labels]:
        """A sample of a graph: each vertex hides with chance `p`, and an edge is lost if both its ends hide.

        Parameters
        ----------
        graph
            As for `count`.
        p
            A number in [0, 1), or one for each vertex: a mapping, or an array that the vertices index.
        seed
            With the labels, it decides who hides. Give each sample a seed of its own.
        return_hidden
            Whether to return the hidden vertices too.
        comm
            With a communicator, each rank passes its share of the edges. It gets those of them that are
            visible, less any that an earlier rank has too, and the whole of `hidden`.

        Returns
        -------
        visible : array [edges, 2]
            Each visible edge once, in the graph's own labels.
        hidden : array
            Only with `return_hidden`.

        Examples
        --------
        >>> from twinbench import graphs
        >>> visible, hidden = graphs.hide([(0, 1), (1, 2), (2, 3), (3, 0)], 0.5, seed=1, return_hidden=True)
        >>> visible.tolist(), hidden.tolist()
        ([[0, 1], [0, 3], [1, 2], [2, 3]], [3])
        """
        ranks = Ranks(comm)
        with ranks.working():
            with ranks.checking():
                seed, return_hidden = arguments.seed(seed), arguments.flag("return_hidden", return_hidden)
            ranks.agree(seed=seed, return_hidden=return_hidden)
            labels, truth = self._numbered(graph, ranks)
            hidden = self._hidden(labels, p, seed, ranks)
            visible = labels.take(truth.edge_subgraph(~truth.edges_within(hidden)).edges)
            if return_hidden and (order := matrix_order(graph, ranks)) > len(labels):
                labels = np.arange(order)
                hidden = self._hidden(labels, p, seed, ranks)
        return (visible, labels[hidden]) if return_hidden else visible

    def estimate(
        self,
        *samples: Any,
        p: Probability | None,
        pattern: str = "triangle",
        query: Query | None = None,
        budget: int = 0,
        hidden: Any = None,
        method: str = "auto",
        choose: str = "degree",
        level: float | None = 0.95,
        comm: "Intracomm | None" = None,
    ) -> Estimate:
        """An unbiased estimate of the copies of a pattern in the graph that independent samples came from.

        Parameters
        ----------
        *samples
            One graph or more, each as for `count`. Samples too alike to be independent at `p` are refused.
        p
            As for `hide`. None estimates it from `hidden` or from the overlap of the samples, and the result
            is then consistent but not unbiased.
        pattern : {"edge", "wedge", "triangle", "square", "4-clique"}
        query, budget
            ``query(v)`` returns the true neighbours of v. It is called at most `budget` times. Queries are
            chosen in some samples and used in the others, so none is made with a single sample.
        hidden
            The hidden vertices: an array of them for each sample. It takes the hubs out of the variance.
            On a graph without hubs it costs precision, except with ``auto`` on edges and triangles. A list
            that holds far too few or too many of a sample's vertices for `p` is refused.
        method : {"auto", "plain", "thesis", "reuse"}
            ``plain`` weighs the copies in the union of the samples, and asks nothing. ``thesis`` chooses
            queries in the first half of the samples and counts in the second. ``reuse`` also takes the first
            half's edges as known. ``auto`` is ``plain`` but for the copies at queried vertices, and lets each
            half spend half of the budget.
        choose : {"degree", "pairs"}
            Query the vertices of highest degree, or first the ends of the ``budget // 3`` pairs with most
            common neighbours. Ties go to the lower label.
        level
            The level of the interval. None skips the error bar, which costs more than the value.
        comm
            With a communicator, each rank passes its share of each sample and the whole of `p` and `hidden`,
            and gets the whole estimate. Rank 0 alone calls `query`, so the others may pass None.

        Returns
        -------
        Estimate
            With `value`, `p` and `queries`, and for edges and triangles `stderr` and `interval`.

        Examples
        --------
        >>> from twinbench import graphs
        >>> graphs.estimate([(0, 1), (1, 2), (0, 2), (2, 3)], p=0.5).value  # 1 triangle, seen half the time
        2.0
        """
        ranks = Ranks(comm)
        with ranks.working():
            with ranks.checking():
                if not samples:
                    raise TypeError("estimate() needs at least one sample")
                shape = _pattern(pattern, ESTIMATED)
                chosen = checked_method(method, len(samples), budget, choose)
                if ranks.rank == 0:
                    _check_query(query, budget)
                level = None if level is None else _fraction("level", level)
                hiding = None if hidden is None else hidden_labels(hidden, len(samples))
            ranks.agree(samples=len(samples), pattern=pattern, method=method, budget=budget, choose=choose)
            ranks.agree(level=level, hidden=None if hidden is None else "given")
            edges = [
                read_graph(f"sample {number}", sample, self.twin, ranks)
                for number, sample in enumerate(samples, 1)
            ]
            return Estimator(self.twin, shape, chosen, level, ranks)(edges, hiding, p, query)

    def variance(
        self,
        graph: Any,
        p: Probability,
        *,
        pattern: str = "triangle",
        hidden: bool = False,
        comm: "Intracomm | None" = None,
    ) -> float:
        """The exact variance of the plain estimate from one sample of a graph. For N, pass ``p**N``.

        Parameters
        ----------
        graph, p
            As for `hide`.
        pattern : {"edge", "triangle"}
        hidden
            Whether the estimator is told who hides.
        comm
            With a communicator, each rank passes its share of the edges and gets the whole variance.

        Examples
        --------
        >>> from twinbench import graphs
        >>> round(graphs.variance([(0, 1), (1, 2), (0, 2)], 0.5), 9)  # The estimate is 0 or 2.
        1.0
        """
        ranks = Ranks(comm)
        with ranks.working():
            with ranks.checking():
                shape, knows_hidden = _pattern(pattern, WITH_VARIANCE), arguments.flag("hidden", hidden)
            ranks.agree(pattern=pattern, hidden=knows_hidden)
            labels, truth = self._numbered(graph, ranks)
            return self.twin.variance(truth, shape, p_by_vertex(p, labels, ranks), knows_hidden)

    def simulate(
        self,
        graph: Any,
        p: Probability,
        *,
        pattern: str = "triangle",
        trials: int = 1000,
        samples: int = 1,
        budget: int = 0,
        hidden: bool = False,
        method: str = "auto",
        choose: str = "degree",
        seed: int = 0,
        comm: "Intracomm | None" = None,
    ) -> Floats:
        """What `estimate` gives in each of many trials, where `graph` is the truth and answers queries.

        Parameters
        ----------
        graph, p
            As for `hide`.
        pattern, budget, method, choose
            As for `estimate`.
        trials, samples
            The number of trials, and of samples in each.
        hidden
            Whether the estimator is told who hides.
        seed
            Methods that are given the same seed see the same samples. With one sample, trial 0 sees that of
            ``hide(graph, p, seed=seed)``.
        comm
            With a communicator, each rank passes its share of the edges and gets every trial's estimate.
            The ranks divide the trials, so every one of them holds the whole graph.

        Examples
        --------
        >>> from twinbench import graphs
        >>> graphs.simulate([(0, 1), (1, 2), (0, 2)], 0.5, trials=6).tolist()
        [0.0, 2.0, 2.0, 2.0, 2.0, 0.0]
        """
        ranks = Ranks(comm)
        with ranks.working():
            with ranks.checking():
                shape = _pattern(pattern, ESTIMATED)
                trials = arguments.integer("trials", trials, least=1)
                samples = arguments.integer("samples", samples, least=1)
                chosen = checked_method(method, samples, budget, choose)
                knows_hidden, seed = arguments.flag("hidden", hidden), arguments.seed(seed)
            ranks.agree(pattern=pattern, trials=trials, samples=samples, budget=budget, seed=seed)
            ranks.agree(method=method, choose=choose, hidden=hidden)
            labels, share = self._numbered(graph, ranks)
            each_p = p_by_vertex(p, labels, ranks)
            edges = share.edges if ranks.size == 1 else self.twin.simple(ranks.concatenate(share.edges))
            experiment = Experiment(
                shape, chosen, knows_hidden, p_by_half(each_p, samples), stream_keys(labels), seed
            )
            return self.twin.simulate(Graph(edges, len(labels)), experiment, trials, ranks)

    def plan(
        self,
        graph: Any,
        p: Probability,
        *,
        epsilon: float,
        delta: float = 0.05,
        pattern: str = "triangle",
        crawled: int = 0,
        comm: "Intracomm | None" = None,
    ) -> Plan:
        """The samples or queries that keep the relative error within `epsilon`, but for a chance `delta`.

        Parameters
        ----------
        graph
            The true graph, or one like it, or what has been crawled of it. With None, only the thesis's
            bounds for any graph are given.
        p
            As for `hide`.
        epsilon, delta
            Each above 0 and below 1.
        pattern : {"edge", "triangle"}
        crawled
            How many samples `graph` is the union of, or 0 if it is whole. The variances are then estimates.
        comm
            With a communicator, each rank passes its share of the edges and gets the whole plan.

        Examples
        --------
        >>> from twinbench import graphs
        >>> star = [(0, leaf) for leaf in range(1, 1001)]
        >>> plan = graphs.plan(star, 0.5, epsilon=0.1, pattern="edge")
        >>> plan.samples_bound, plan.samples, plan.queries
        (7, 4, 1)
        """
        ranks = Ranks(comm)
        with ranks.working():
            with ranks.checking():
                shape, crawled = _pattern(pattern, WITH_VARIANCE), arguments.integer("crawled", crawled)
                epsilon, delta = _fraction("epsilon", epsilon), _fraction("delta", delta)
                if epsilon**2 * delta < sys.float_info.min:
                    raise ValueError(f"epsilon = {epsilon} and delta = {delta} are too small to plan for")
                one_p = checked_p(p) if graph is None else None
            ranks.agree(graph=None if graph is None else "given", p=one_p, pattern=pattern)
            ranks.agree(epsilon=epsilon, delta=delta, crawled=crawled)
            if one_p is not None:
                return self.twin.thesis_bounds(shape, one_p, epsilon, delta)
            labels, whole = self._numbered(graph, ranks)
            each_p, vertices = p_by_vertex(p, labels, ranks), max(len(labels), matrix_order(graph, ranks))
            if self.twin.counts(whole.edges, [shape], ranks) == [0]:
                reason = "so an error relative to its count has no meaning"
                ranks.refuse(ValueError(f"the graph has no {shape.name}, {reason}"))
            return self.twin.plan(
                PlanRequest(whole, vertices, stream_keys(labels), shape, each_p, crawled, epsilon, delta)
            )

    def _hidden(self, labels: Labels, p: Probability, seed: int, ranks: Ranks) -> Bools:
        each_p = np.broadcast_to(p_by_vertex(p, labels, ranks), len(labels))
        return self.twin.hides(stream_keys(labels), each_p, seed)

    def _numbered(self, graph: Any, ranks: Ranks) -> tuple[Labels, Graph]:
        return partitioned(read_graph("graph", graph, self.twin, ranks), self.twin, ranks)


def _check_query(query: object, budget: int) -> None:
    if query is None and budget:
        raise ValueError(f"a budget of {budget} needs a query: a function from a vertex to its neighbours")
    if query is not None and not callable(query):
        raise TypeError(
            f"query must be a function from a vertex to its neighbours, not {type(query).__name__}"
        )


def _pattern(name: object, patterns: dict[str, Pattern]) -> Pattern:
    if type(name) is str and name in patterns:  # A count of a small graph takes only microseconds.
        return patterns[name]
    return patterns[arguments.choice("pattern", name, patterns)]


def _fraction(name: str, value: object) -> float:
    fraction = arguments.real(name, value)
    if not 0 < fraction < 1:
        raise ValueError(f"{name} must be above 0 and below 1, not {fraction}")
    return fraction
