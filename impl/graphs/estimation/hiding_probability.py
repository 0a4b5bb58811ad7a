"""Estimates p, by the method of moments, when the caller does not give it. It assumes one p for all vertices.

The estimate is consistent but not unbiased. It is 1 if the samples say nothing about p.
"""

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.graphs.crawl import Crawl
from twinbench.core.graphs.labels import Graph

_MIN_VERTICES = 30
"""With fewer vertices that have a neighbour that shows, all the vertices are a safer basis for p."""


def estimate_p(crawl: Crawl) -> tuple[float, float]:
    return _from_overlap(crawl) if crawl.hidden is None else _from_hidden(crawl.graph, crawl.hidden)


def _from_hidden(graph: Graph, hidden: Bools) -> tuple[float, float]:
    """Take the share that hides among the vertices with a neighbour that shows, which a sample always has."""
    in_sample = np.zeros_like(hidden)
    for row, hides in zip(in_sample, hidden, strict=True):
        row[graph.edges[~hides[graph.edges[:, ::-1]]]] = True
    in_sample = graph.on_any_rank(in_sample)
    states = hidden[in_sample] if in_sample.sum() >= _MIN_VERTICES else hidden.ravel()
    if not len(states):
        return 1.0, 0.0
    return float(states.mean()), float(np.sqrt(states.var() / len(states)))


def _from_overlap(crawl: Crawl) -> tuple[float, float]:
    """An edge of one sample is missing from another with probability p²."""
    samples, times = len(crawl.seen), crawl.seen.sum(axis=0)
    sizes = crawl.graph.ranks.sum(crawl.seen.sum(axis=1))
    if not sizes.any():
        return 1.0, 0.0
    p = float(np.sqrt(crawl.graph.total((times * (samples - times)).sum()) / (sizes.sum() * (samples - 1))))
    # The missing share varies as the visible count would if the largest sample were the true graph.
    edges, degrees = int(sizes.max()), crawl.graph.edge_subgraph(crawl.seen[sizes.argmax()]).degrees
    spread = (1 - p) * ((1 - p) * edges + p * float((degrees**2).sum())) / (samples - 1)
    return p, float(np.sqrt(spread)) / (2 * edges)
