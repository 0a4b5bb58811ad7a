"""Refuses samples, and lists of hidden vertices, that the model could hardly have given.

Each test rests on a bound that holds for every true graph, so honest input is refused with a chance under
`FALSE_REFUSAL`. Neither refuses a graph of up to 24 vertices, whose every outcome a caller may sum over.
"""

import math

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.graphs.crawl import Crawl
from twinbench.core.stream import draw

FALSE_REFUSAL = 1e-9
"""For a whole call. Each of the two tests has half of it."""

GREATEST_P = 0.75
"""Likeness is judged as if no p were above this, which can only excuse it. Luck at one vertex then counts for
a factor of 4 at most, so a few hubs that all show are never refused, nor a graph of under 30 vertices."""

ORDINARY_LOSS = 0.9
"""A sample that lacks this share of the edges that it should, or more, is spared the costly bounds."""

LEAST_EXCESS = 24
"""The number that hide must be off by more than so many vertices."""

_TILTS = np.outer([-1, 1], 2.0 ** np.arange(-11, 5)).ravel()
"""The alternatives to p, as changes in its log odds: from those that take 1e9 vertices to see, up to any."""


def check_independent(crawl: Crawl, p: Floats) -> None:
    """Refuse a sample that lacks too few edges of another. It should lack each whose ends both hide."""
    samples = len(crawl.seen)
    if samples < 2:
        return
    limit = math.log(FALSE_REFUSAL / 2 / (samples * (samples - 1)))
    p = np.minimum(p, GREATEST_P)
    if crawl.graph.vertices * math.log1p(-p.max()) > limit:  # Even for no vertex to hide is likelier.
        return
    both_hide = p[0] ** 2 if len(p) == 1 else p[crawl.graph.edges[:, 0]] * p[crawl.graph.edges[:, 1]]
    bits = np.packbits(crawl.seen, axis=1)
    for one, seen in enumerate(crawl.seen):
        losses = np.bitwise_count(bits[one] & ~bits).sum(axis=1, dtype=np.float64)
        losses[one] = np.inf
        other = int(losses.argmin())
        expected = both_hide * np.count_nonzero(seen) if len(p) == 1 else both_hide.compress(seen).sum()
        if losses[other] >= ORDINARY_LOSS * expected:
            continue
        edges, lost = crawl.graph.only(seen).edges, ~crawl.seen[other].compress(seen)
        if log_chance_of_losing(edges, lost, np.broadcast_to(p, crawl.graph.vertices)) < limit:
            raise ValueError(
                f"samples {min(one, other) + 1} and {max(one, other) + 1} are too alike to be independent at "
                f"this p: sample {other + 1} lacks {losses[other]:,.0f} of the {len(edges):,} edges of "
                f"sample {one + 1}, where {expected:,.0f} or more are expected. Pass a sample only once, and "
                "draw each with a seed of its own. If they are independent, p is too high."
            )


def log_chance_of_losing(edges: Ints, lost: Bools, p: Floats) -> float:
    """A bound on the log chance that a sample lacks as few of `edges` as those `lost`.

    An edge weighs one over the number of edges that are expected to go with it, itself included. The lower
    tail of the weight lost is then at most Poisson's (Janson 1990). That none is lost has a sharper bound, by
    Sah, Sawhney, Stoner and Zhao (2019) on independent sets.
    """
    u, v = edges.T
    at_u, at_v = p[u], p[v]
    hiding_near = np.bincount(u, at_v, len(p)) + np.bincount(v, at_u, len(p))
    weights = 1 / (1 + (hiding_near[u] - at_v) + (hiding_near[v] - at_u))
    mean, found = float((weights * at_u * at_v).sum()), float(weights[lost].sum())
    if found:
        return found - mean + found * math.log(mean / found) if found < mean else 0.0
    degrees = np.bincount(edges.ravel())
    one_side, other_side = degrees[v] * np.log1p(-at_u), degrees[u] * np.log1p(-at_v)
    either_side = np.logaddexp(one_side, other_side)
    either_side += np.log1p(-np.exp(one_side + other_side - either_side))
    return min(-mean, float((either_side / (degrees[u] * degrees[v])).sum()))


def check_hidden(crawl: Crawl, p: Floats) -> None:
    """Refuse a `hidden` that holds far too few or too many of the vertices with a neighbour that shows.

    Take the vertices in a random order. One with an earlier neighbour that shows is in the sample whether it
    hides or not, so these hide independently, and their likelihood ratio is a martingale (Ville 1939). The
    order of the labels would not do: a crawler may number the vertices that show first.
    """
    if crawl.hidden is None or crawl.graph.vertices <= LEAST_EXCESS:
        return
    limit = math.log(2 * len(crawl.hidden) * len(_TILTS) / (FALSE_REFUSAL / 2))
    turns = draw(np.zeros(1, np.uint64), np.arange(crawl.graph.vertices, dtype=np.uint64))
    u, v = crawl.graph.edges.T
    in_order = turns[u] < turns[v]
    earlier, later = np.where(in_order, u, v), np.where(in_order, v, u)
    for sample, hides in enumerate(crawl.hidden, 1):
        for first, second in (earlier, later), (later, earlier):
            tried = crawl.graph.marks(second.compress(~hides[first]))
            trials, hiding = np.count_nonzero(tried), np.count_nonzero(hides & tried)
            expected = float(np.broadcast_to(p, len(tried))[tried].sum())
            if abs(hiding - expected) <= LEAST_EXCESS:
                continue
            # To take the mean p for each vertex's own can only lower the ratio.
            if (_TILTS * hiding - trials * np.log1p(expected / trials * np.expm1(_TILTS))).max() > limit:
                raise ValueError(
                    f"hidden contradicts sample {sample} and p: it lists {hiding:,} of {trials:,} vertices "
                    f"with a neighbour that shows, where {expected:,.0f} are expected. "
                    f"{_cause(crawl, sample)}"
                )


def _cause(crawl: Crawl, sample: int) -> str:
    assert crawl.hidden is not None
    hides, named = crawl.hidden[sample - 1], crawl.named[sample - 1]
    if hides.any() and not (hides & named).any():
        listed, theirs = (crawl.labels.item(marks.argmax()) for marks in (hides, named))
        return f"Its vertices, such as {listed!r}, are none of the sample's, such as {theirs!r}."
    return "List all that hide and check p, or leave hidden out."
