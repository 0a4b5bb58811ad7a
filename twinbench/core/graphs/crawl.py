"""Samples, hidden vertices and the answers to queries, on one numbering and checked against each other."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.graphs.chances import by_half
from twinbench.core.graphs.labels import (
    Edges,
    Graph,
    Labels,
    Numbering,
    join,
    number,
    number_edges,
    packed,
    vertex_labels,
)
from twinbench.core.graphs.weights import Evidence

FEWEST_WITNESSED = 30
"""Below this many vertices with a neighbour that shows, all named vertices are a safer basis for p."""


@dataclass(frozen=True)
class Crawl:
    """All that is known of a graph."""

    labels: Labels
    graph: Graph
    """Every edge of a sample or an answer."""
    seen: Bools
    """``[sample, edge]``."""
    named: Bools
    """``[sample, vertex]``: whether the sample has the vertex, if only in a loop."""
    hidden: Bools | None
    """``[sample, vertex]``."""

    @property
    def halves(self) -> tuple[slice, slice]:
        return slice(len(self.seen) // 2), slice(len(self.seen) // 2, None)

    def marks(self, some: Labels) -> Bools:
        """Which vertices are among `some`."""
        if not len(some):
            return np.zeros(len(self.labels), bool)
        if some.dtype == self.labels.dtype != object:
            return self.graph.marks(self.labels.searchsorted(some))
        return self.graph.marks(number(self.labels, some)[1][1])

    def evidence(self, p: Floats, settled: Labels) -> Evidence:
        seen = np.stack([self.seen[half].any(axis=0) for half in self.halves])
        hidden = (
            None if self.hidden is None else np.stack([self.hidden[half].all(axis=0) for half in self.halves])
        )
        return Evidence(seen, self.marks(settled), by_half(p, len(self.seen)), hidden)

    def check_answers_against(self, p: Floats) -> None:
        """An edge that only a query revealed must be one that can hide."""
        may_hide = self.graph.within(np.broadcast_to(p > 0, self.graph.vertices))
        for edge in np.flatnonzero(~(may_hide | self.seen.any(axis=0)))[:1]:
            raise ValueError(
                f"a query's answer contradicts the samples: they lack the edge {self.describe(edge)}, "
                "which never hides, since p is 0"
            )

    def describe(self, edge: int) -> str:
        return repr(tuple(self.labels[self.graph.edges[edge]].tolist()))


def hidden_labels(hidden: Any, samples: int) -> list[Labels]:
    """The `hidden` argument as a row of labels for each sample."""
    rows = isinstance(hidden, list | tuple) or (isinstance(hidden, np.ndarray) and hidden.ndim == 2)
    if samples == 1 and not (rows and len(hidden) == 1 and isinstance(hidden[0], list | set | np.ndarray)):
        return [vertex_labels("hidden", hidden)]
    if not rows or len(hidden) != samples or any(np.isscalar(row) for row in hidden):
        raise ValueError(f"hidden must hold one array of vertices for each of the {samples} samples")
    return [vertex_labels("hidden", row) for row in hidden]


def assemble(
    samples: list[Edges], hidden: list[Labels] | None, answers: Mapping[Hashable, Labels], twin: Numbering
) -> Crawl:
    """Put everything on one numbering, and refuse what no one graph could have given."""
    neighbours = join([np.empty(0, np.int64), *answers.values()])
    rows = vertex_labels("query", list(answers)), neighbours, *(hidden or [])
    labels, parts = number_edges(samples, *rows, twin=twin)
    sampled, (asked, named, *hiding) = parts[: len(samples)], parts[len(samples) :]
    told = np.column_stack([np.repeat(asked, [len(answer) for answer in answers.values()]), named])
    graph = Graph(twin.simple(np.concatenate([*sampled, told])), len(labels))
    seen = np.ones((1, len(graph.edges)), bool)  # Of a lone sample with no answers.
    if len(sampled) > 1 or answers:
        keys = packed(graph.edges)
        seen = np.stack([_among(keys, sample) for sample in sampled])
    crawl = Crawl(
        labels,
        graph,
        seen,
        np.stack([graph.marks(sample) for sample in sampled]),
        None if hidden is None else np.stack([graph.marks(row) for row in hiding]),
    )
    if answers:
        _check_answers(crawl, keys, asked, told)
    _check_hidden(crawl)
    return crawl


def _among(keys: Ints, some: Ints) -> Bools:
    """Which of the `packed` edges occur in `some`, which holds no others but loops."""
    found = np.zeros(len(keys), bool)
    found[np.searchsorted(keys, np.sort(packed(some)))] = True
    return found


def _check_answers(crawl: Crawl, keys: Ints, asked: Ints, told: Ints) -> None:
    edges = crawl.graph.edges
    is_asked = crawl.graph.marks(asked).take(edges)
    for end, from_this_end in enumerate([told[:, 0] < told[:, 1], told[:, 0] > told[:, 1]]):
        for edge in np.flatnonzero(is_asked[:, end] & ~_among(keys, told[from_this_end]))[:1]:
            source = "a sample" if crawl.seen[:, edge].any() else "another answer"
            raise ValueError(
                f"query({crawl.labels.item(edges[edge, end])!r}) contradicts {source}: "
                f"it leaves out the edge {crawl.describe(edge)}"
            )


def _check_hidden(crawl: Crawl) -> None:
    if crawl.hidden is None:
        return
    for sample, (seen, hidden) in enumerate(zip(crawl.seen, crawl.hidden, strict=True), 1):
        both_hide = crawl.graph.within(hidden)
        for edge in np.flatnonzero(seen & both_hide)[:1]:
            raise ValueError(
                f"sample {sample} has the edge {crawl.describe(edge)} between two hidden vertices"
            )
        for edge in np.flatnonzero(~seen & ~both_hide)[:1]:
            source = "another sample" if crawl.seen[:, edge].any() else "a query's answer"
            raise ValueError(
                f"{source} contradicts sample {sample}: that lacks the edge {crawl.describe(edge)}, "
                "whose ends are not both hidden"
            )


def estimate_p(crawl: Crawl) -> tuple[float, float]:
    """A consistent estimate of p, and its standard error."""
    if crawl.hidden is None and len(crawl.seen) < 2:
        raise ValueError("p=None needs hidden, or two samples to compare")
    p, stderr = _p_from_overlap(crawl) if crawl.hidden is None else _p_from_hidden(crawl.graph, crawl.hidden)
    if not p < 1:
        raise ValueError("p cannot be estimated: no vertex shows, or the samples have no edge in common")
    return p, stderr


def _p_from_hidden(graph: Graph, hidden: Bools) -> tuple[float, float]:
    """The share that hides, of the vertices with a neighbour that shows: they are named, hidden or not."""
    witnessed = np.zeros_like(hidden)
    for row, hides in zip(witnessed, hidden, strict=True):
        row[graph.edges[~hides[graph.edges[:, ::-1]]]] = True
    states = hidden[witnessed] if witnessed.sum() >= FEWEST_WITNESSED else hidden.ravel()
    if not len(states):
        return 1.0, 0.0
    return float(states.mean()), float(np.sqrt(states.var() / len(states)))


def _p_from_overlap(crawl: Crawl) -> tuple[float, float]:
    """An edge of one sample is missing from another with chance p²."""
    samples, times = len(crawl.seen), crawl.seen.sum(axis=0)
    if not times.any():
        return 1.0, 0.0
    p = float(np.sqrt((times * (samples - times)).sum() / (times.sum() * (samples - 1))))
    # The missing share varies as the visible count does in a graph that is one sample.
    one = crawl.graph.only(crawl.seen[crawl.seen.sum(axis=1).argmax()])
    spread = (1 - p) * ((1 - p) * len(one.edges) + p * float((one.degrees**2).sum())) / (samples - 1)
    return p, float(np.sqrt(spread)) / (2 * len(one.edges))
