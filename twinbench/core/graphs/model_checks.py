"""Hypothesis tests that refuse samples, and lists of hidden vertices, that do not fit the model.

Each test rests on a tail bound that holds for every true graph, so honest input is refused with a probability
under `FALSE_REFUSAL_PROBABILITY`. None refuses a graph of up to 24 vertices, so that a caller may sum over
every outcome of a small graph.
"""

import math
from collections.abc import Iterator
from typing import NoReturn

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.graphs.crawl import Crawl
from twinbench.core.graphs.labels import Graph, edge_keys
from twinbench.core.stream import draw

FALSE_REFUSAL_PROBABILITY = 1e-9
"""This is for a whole call. Each of the three tests has a third of it."""

MAX_P_TESTED = 0.75
"""Independence is tested as if no p were above this, which can only make a refusal less likely. One vertex
that shows then counts for a factor of 4 at most, so neither a few hubs that all show nor a graph of under 30
vertices is ever refused."""

MIN_UNTESTED_LOSS, MAX_UNTESTED_LOSS = 0.9, 1.2
"""The tail bounds are costly. They are skipped for a sample that lacks between these multiples of the edges
that it is expected to lack."""

MIN_DEVIATION = 24
"""The number of vertices that hide must differ from its mean by more than this to be refused."""

_MATCHING_ROUNDS = 3
"""Further rounds add few edges to a matching."""

_LOG_ODDS_SHIFTS = np.outer([-1, 1], 2.0 ** np.arange(-11, 5)).ravel()
"""The alternatives to p, as changes in its log odds. The smallest takes 1e9 vertices to detect."""


def check_independent(crawl: Crawl, p: Floats) -> None:
    """Refuse a sample that lacks too few edges of another. It should lack each whose ends both hide."""
    samples = len(crawl.seen)
    if samples < 2:
        return
    limit = math.log(FALSE_REFUSAL_PROBABILITY / 3 / (samples * (samples - 1)))
    p = np.minimum(p, MAX_P_TESTED)
    if crawl.graph.vertices * math.log1p(-p.max()) > limit:  # No outcome is unlikely enough to refuse.
        return
    for one, seen, losses, expected in _losses(crawl, p):
        other = int(np.nanargmin(losses))
        if losses[other] >= MIN_UNTESTED_LOSS * expected:
            continue
        sample, lost = crawl.graph.edge_subgraph(seen), ~crawl.seen[other].compress(seen)
        if log_chance_of_losing(sample, lost, np.broadcast_to(p, sample.vertices)) < limit:
            _refuse(
                crawl,
                f"samples {min(one, other) + 1} and {max(one, other) + 1} are too alike to be independent at "
                f"this p: sample {other + 1} lacks {losses[other]:,.0f} of the {_size(sample):,} edges of "
                f"sample {one + 1}, where {expected:,.0f} or more are expected. Pass a sample only once, and "
                "draw each with a seed of its own. If they are independent, p is too high.",
            )


def _refuse(crawl: Crawl, message: str) -> NoReturn:
    """The tests rest on sums over all ranks, so all ranks refuse together."""
    crawl.graph.ranks.refuse(ValueError(message))


def _size(graph: Graph) -> int:
    return graph.ranks.total(len(graph.edges))


def _losses(crawl: Crawl, p: Floats) -> Iterator[tuple[int, Bools, Floats, float]]:
    """Yield each sample's index, its edges, how many of them each other lacks, and how many it should."""
    both_hide = p[0] ** 2 if len(p) == 1 else p[crawl.graph.edges[:, 0]] * p[crawl.graph.edges[:, 1]]
    bits = np.packbits(crawl.seen, axis=1)
    for one, seen in enumerate(crawl.seen):
        losses = crawl.graph.ranks.sum(np.bitwise_count(bits[one] & ~bits).sum(axis=1, dtype=np.float64))
        losses[one] = np.nan
        expected = both_hide * np.count_nonzero(seen) if len(p) == 1 else both_hide.compress(seen).sum()
        yield one, seen, losses, crawl.graph.total(expected)


def log_chance_of_losing(graph: Graph, lost: Bools, p: Floats) -> float:
    """Bound the log chance that a sample lacks as few of the edges of `graph` as those `lost`.

    An edge weighs one over the number of edges that are expected to go with it, itself included. The lower
    tail of the weight lost is then at most Poisson's (Janson 1990). That none is lost has a sharper bound, by
    Sah, Sawhney, Stoner and Zhao (2019) on independent sets.
    """
    u, v = graph.edges.T
    at_u, at_v = p[u], p[v]
    hiding_near = graph.ranks.sum(
        np.add(np.bincount(u, at_v, len(p)), np.bincount(v, at_u, len(p)), dtype=float)
    )
    weights = 1 / (1 + (hiding_near[u] - at_v) + (hiding_near[v] - at_u))
    mean, found = graph.total((weights * at_u * at_v).sum()), graph.total(weights[lost].sum())
    if found:
        return _log_poisson_tail(found, mean) if found < mean else 0.0
    degrees = graph.degrees
    one_side, other_side = degrees[v] * np.log1p(-at_u), degrees[u] * np.log1p(-at_v)
    either_side = np.logaddexp(one_side, other_side)
    either_side += np.log1p(-np.exp(one_side + other_side - either_side))
    return min(-mean, graph.total((either_side / (degrees[u] * degrees[v])).sum()))


def check_overlap(crawl: Crawl, p: Floats) -> None:
    """Refuse a sample that lacks too many edges of another.

    Edges with no end in common hide independently. So the number that one sample lacks, of a matching in
    another, has an upper tail that is at most Poisson's (Chernoff 1952).
    """
    samples, vertices = len(crawl.seen), crawl.graph.vertices
    if samples < 2 or vertices <= MIN_DEVIATION:
        return
    limit = math.log(FALSE_REFUSAL_PROBABILITY / 3 / (samples * (samples - 1)))
    for one, seen, losses, expected in _losses(crawl, p):
        other = int(np.nanargmax(losses))
        if losses[other] <= MAX_UNTESTED_LOSS * expected:
            continue
        sample = crawl.graph.edge_subgraph(seen)
        apart = _matching(sample)
        mean = sample.total(np.broadcast_to(p, vertices)[sample.edges[apart]].prod(axis=1).sum())
        found = sample.total(np.count_nonzero(~crawl.seen[other].compress(seen)[apart]))
        if 2 * (found - mean) > MIN_DEVIATION and (not mean or _log_poisson_tail(found, mean) < limit):
            _refuse(
                crawl,
                f"samples {min(one, other) + 1} and {max(one, other) + 1} have too little in common for this "
                f"p: sample {other + 1} lacks {losses[other]:,.0f} of the {_size(sample):,} edges of sample "
                f"{one + 1}, where {expected:,.0f} are expected. Check that both are of one graph and name "
                "its vertices alike. If so, p is too low: pass p=None, or --p unknown, to estimate it.",
            )


def _matching(graph: Graph) -> Ints:
    """Index a matching, found by Luby's method: an edge joins if it draws less than all it meets."""
    left, taken = np.arange(len(graph.edges)), []
    for turn in range(_MATCHING_ROUNDS):
        ends, least = graph.edges[left], np.full(graph.vertices, np.iinfo(np.int64).max)
        lots = draw(np.full(1, turn, np.uint64), edge_keys(ends).view(np.uint64)).view(
            np.int64
        )  # All differ.
        np.minimum.at(least, ends.ravel(), lots.repeat(2))
        wins = (graph.ranks.min(least)[ends] == lots[:, None]).all(axis=1)
        taken.append(left[wins])
        left = left[~graph.on_any_rank(graph.vertex_mask(ends[wins]))[ends].any(axis=1)]
    return np.concatenate(taken)


def _log_poisson_tail(found: float, mean: float) -> float:
    """Return Chernoff's bound on the log chance of a count at `found` or further from its `mean`."""
    return found - mean + found * math.log(mean / found)


def check_hidden(crawl: Crawl, p: Floats) -> None:
    """Refuse a `hidden` that holds far too few or too many of the vertices with a neighbour that shows.

    Take the vertices in a random order. One with an earlier neighbour that shows is in the sample whether it
    hides or not, so these hide independently, and their likelihood ratio is a martingale (Ville 1939). The
    order of the labels would not do: a crawler may number the vertices that show first.
    """
    if crawl.hidden is None or crawl.graph.vertices <= MIN_DEVIATION:
        return
    limit = math.log(2 * len(crawl.hidden) * len(_LOG_ODDS_SHIFTS) / (FALSE_REFUSAL_PROBABILITY / 3))
    turns = draw(np.zeros(1, np.uint64), np.arange(crawl.graph.vertices, dtype=np.uint64))
    u, v = crawl.graph.edges.T
    in_order = turns[u] < turns[v]
    earlier, later = np.where(in_order, u, v), np.where(in_order, v, u)
    for sample, hides in enumerate(crawl.hidden, 1):
        for first, second in (earlier, later), (later, earlier):
            tried = crawl.graph.on_any_rank(crawl.graph.vertex_mask(second.compress(~hides[first])))
            trials, hiding = np.count_nonzero(tried), np.count_nonzero(hides & tried)
            expected = float(np.broadcast_to(p, len(tried))[tried].sum())
            if abs(hiding - expected) <= MIN_DEVIATION:
                continue
            # To take the mean p for each vertex's own can only lower the ratio.
            if (
                _LOG_ODDS_SHIFTS * hiding - trials * np.log1p(expected / trials * np.expm1(_LOG_ODDS_SHIFTS))
            ).max() > limit:
                _refuse(
                    crawl,
                    f"hidden contradicts sample {sample} and p: it lists {hiding:,} of {trials:,} vertices "
                    f"with a neighbour that shows, where {expected:,.0f} are expected. "
                    f"{_cause(crawl, sample)}",
                )


def _cause(crawl: Crawl, sample: int) -> str:
    assert crawl.hidden is not None
    hides, named = crawl.hidden[sample - 1], crawl.named[sample - 1]
    if hides.any() and not (hides & named).any():
        listed, theirs = (crawl.labels.item(marks.argmax()) for marks in (hides, named))
        return f"Its vertices, such as {listed!r}, are none of the sample's, such as {theirs!r}."
    return "List all that hide and check p, or leave hidden out."
