"""Puts samples, hidden vertices and the answers to queries on one numbering, and refuses contradictions."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.graphs.labels import (
    Edges,
    Graph,
    Labels,
    Numbering,
    edge_keys,
    join,
    number,
    vertex_labels,
)
from twinbench.core.graphs.probabilities import p_by_half
from twinbench.core.graphs.shares import at_owners, number_on_ranks, require_same
from twinbench.core.ranks import Ranks


class Halves(NamedTuple):
    """The samples merged into two: the union of the first half of them, and that of the rest.

    With one sample the first half is empty, as if every vertex had hidden in it.
    """

    graph: Graph
    """Every edge of a sample or an answer."""
    seen: Bools
    """``[half, edge]``: whether the half has the edge."""
    named: Bools
    """``[half, vertex]``: whether the half has the vertex, if only in a loop."""
    p: Floats
    """``[half, vertex]``: the probability of hiding throughout the half. One column may stand for all."""
    hidden: Bools | None
    """``[half, vertex]``: whether the vertex hides throughout the half, if the crawler can tell."""


@dataclass(frozen=True)
class Crawl:
    """All that a crawler has observed of a graph."""

    labels: Labels
    graph: Graph
    """Every edge of a sample or an answer."""
    seen: Bools
    """``[sample, edge]``: whether the sample has the edge."""
    named: Bools
    """``[sample, vertex]``: whether the sample has the vertex, if only in a loop."""
    hidden: Bools | None
    """``[sample, vertex]``: whether the vertex hides in the sample, if the crawler can tell."""

    def vertex_mask(self, some: Labels) -> Bools:
        """Return which vertices have one of the labels `some`."""
        if not len(some):
            return np.zeros(len(self.labels), bool)
        if some.dtype == self.labels.dtype != object:
            return self.graph.vertex_mask(self.labels.searchsorted(some))
        return self.graph.vertex_mask(number(self.labels, some)[1][1])

    def halves(self, p: Floats) -> Halves:
        parts = slice(len(self.seen) // 2), slice(len(self.seen) // 2, None)
        seen, named = (
            np.array([rows[part].any(axis=0) for part in parts]) for rows in (self.seen, self.named)
        )
        hidden = None if self.hidden is None else np.array([self.hidden[part].all(axis=0) for part in parts])
        return Halves(self.graph, seen, named, p_by_half(p, len(self.seen)), hidden)

    def check_answers_against(self, p: Floats) -> None:
        """Refuse an edge that only a query revealed, if it is one that cannot hide."""
        may_hide = self.graph.edges_within(np.broadcast_to(p > 0, self.graph.vertices))
        self.refuse_any(
            ~(may_hide | self.seen.any(axis=0)),
            lambda edge: (
                f"a query's answer contradicts the samples: they lack the edge {self.describe(edge)}, "
                "which never hides, since p is 0"
            ),
        )

    def refuse_any(self, wrong: Bools, complaint: Callable[[int], str]) -> None:
        """Raise the `complaint` about the lowest edge that is `wrong`, on whichever rank it is."""
        ranks = self.graph.ranks
        if ranks.any(wrong.any()):
            ours = [(self.graph.edges[edge].tolist(), complaint(edge)) for edge in np.flatnonzero(wrong)[:1]]
            ranks.refuse(ValueError(min(found for theirs in ranks.allgather(ours) for found in theirs)[1]))

    def describe(self, edge: int) -> str:
        return repr(tuple(self.labels[self.graph.edges[edge]].tolist()))


def hidden_labels(hidden: Any, samples: int) -> list[Labels]:
    """Return the `hidden` argument as a row of labels for each sample."""
    rows = isinstance(hidden, list | tuple) or (isinstance(hidden, np.ndarray) and hidden.ndim == 2)
    if samples == 1 and not (rows and len(hidden) == 1 and isinstance(hidden[0], list | set | np.ndarray)):
        return [vertex_labels("hidden", hidden)]
    if not rows or len(hidden) != samples or any(np.isscalar(row) for row in hidden):
        raise ValueError(f"hidden must hold one array of vertices for each of the {samples} samples")
    return [vertex_labels("hidden", row) for row in hidden]


def assemble(
    samples: list[Edges],
    hidden: list[Labels] | None,
    answers: Mapping[Hashable, Labels],
    twin: Numbering,
    ranks: Ranks,
) -> Crawl:
    """Put everything on one numbering, and refuse what no one graph could have given.

    Each rank has a share of each sample and of each answer.
    """
    neighbours = join([np.empty(0, np.int64), *answers.values()])
    rows = vertex_labels("query", list(answers)), neighbours, *(hidden or [])
    labels, parts = number_on_ranks(samples, *rows, twin=twin, ranks=ranks)
    sampled, (asked, named, *hiding) = parts[: len(samples)], parts[len(samples) :]
    del parts
    answered = np.column_stack([np.repeat(asked, [len(answer) for answer in answers.values()]), named])
    graph = Graph(answered[:0], len(labels), ranks)
    in_samples = graph.on_any_rank(np.stack([graph.vertex_mask(sample) for sample in sampled]))
    if ranks.size > 1:  # All copies of an edge meet on one rank.
        sampled = [at_owners(twin.simple(sampled.pop(0)), ranks) for _ in samples]
        answered = at_owners(answered, ranks)
    graph = graph._replace(edges=twin.simple(np.concatenate([*sampled, answered])))
    seen = np.ones((1, len(graph.edges)), bool)  # A lone sample with no answers has every edge.
    if len(sampled) > 1 or answers:
        keys = edge_keys(graph.edges)
        seen = np.stack([_among(keys, sample) for sample in sampled])
    crawl = Crawl(
        labels,
        graph,
        seen,
        in_samples,
        None if hidden is None else np.stack([graph.vertex_mask(row) for row in hiding]),
    )
    if answers:
        _check_answers(crawl, keys, asked, answered)
    _check_hidden(crawl)
    return crawl


def _among(keys: Ints, some: Ints) -> Bools:
    """Return which of the sorted `edge_keys` occur in `some`, whose only other edges are loops."""
    found = np.zeros(len(keys), bool)
    found[np.searchsorted(keys, np.sort(edge_keys(some)))] = True
    return found


def _check_answers(crawl: Crawl, keys: Ints, asked: Ints, answered: Ints) -> None:
    edges = crawl.graph.edges
    is_asked = crawl.graph.vertex_mask(asked).take(edges)

    def left_out(end: int, edge: int) -> str:
        source = "a sample" if crawl.seen[:, edge].any() else "another answer"
        return (
            f"query({crawl.labels.item(edges[edge, end])!r}) contradicts {source}: "
            f"it leaves out the edge {crawl.describe(edge)}"
        )

    for end, from_this_end in enumerate([answered[:, 0] < answered[:, 1], answered[:, 0] > answered[:, 1]]):
        crawl.refuse_any(is_asked[:, end] & ~_among(keys, answered[from_this_end]), partial(left_out, end))


def _check_hidden(crawl: Crawl) -> None:
    if crawl.hidden is None:
        return
    require_same("hidden", crawl.hidden, crawl.graph.ranks)

    def seen_though_hidden(sample: int, edge: int) -> str:
        return f"sample {sample} has the edge {crawl.describe(edge)} between two hidden vertices"

    def lacking(sample: int, edge: int) -> str:
        source = "another sample" if crawl.seen[:, edge].any() else "a query's answer"
        return (
            f"{source} contradicts sample {sample}: that lacks the edge {crawl.describe(edge)}, "
            "whose ends are not both hidden"
        )

    for sample, (seen, hidden) in enumerate(zip(crawl.seen, crawl.hidden, strict=True), 1):
        both_hide = crawl.graph.edges_within(hidden)
        crawl.refuse_any(seen & both_hide, partial(seen_though_hidden, sample))
        crawl.refuse_any(~seen & ~both_hide, partial(lacking, sample))
