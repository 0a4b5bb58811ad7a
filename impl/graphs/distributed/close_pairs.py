"""Finds the pairs with most common neighbours in a partitioned graph, with the search of one process.

The eligible vertices are cut into groups by falling degree, so that the edges at each group make about one
share. The edges at two groups decide every pair among their vertices, and are one task. The hubs' tasks come
first, and the count to beat then usually rules out all the groups of lower degree.
"""

from collections.abc import Callable
from itertools import islice

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.graphs.labels import Graph, simple
from twinbench.impl.graphs.adjacency import by_falling_degree
from twinbench.impl.graphs.distributed.tasks import Groups


def closest_on_ranks(
    graph: Graph, eligible: Bools, most: int, least: int, search: Callable[[Graph, Bools, int, int], Ints]
) -> Ints:
    """Return what ``search(graph, eligible, most, least)`` would in one process: rows (common, u, w)."""
    ranks, degrees = graph.ranks, graph.degrees
    candidates = by_falling_degree(degrees * eligible)[: np.count_nonzero(degrees[eligible] >= least)]
    volumes = degrees[candidates].cumsum() - degrees[candidates]
    _, firsts, numbers = np.unique(volumes // (degrees.sum() // (2 * ranks.size) + 1), True, True)
    count, highest_degrees = len(firsts), degrees[candidates[firsts]]
    group_of = np.full(graph.vertices, count)
    group_of[candidates] = numbers
    groups = Groups(group_of.take(graph.edges).ravel(), count + 1, ranks)  # These are groups of ends.

    # The first group has a task of its own. The pairs within any other are found in each of its tasks.
    tasks = ((i, j) for j in range(count) for i in range(max(j, 1)) if highest_degrees[j] >= least)
    best = np.empty((0, 3), np.int64)
    while wanted := [sorted(set(task)) for task in islice(tasks, ranks.size)]:
        ends, route = groups.deliver(wanted)
        edges, found = simple(route.send(graph.edges.take(ends // 2, axis=0))), best[:0]
        if ranks.rank < len(wanted):
            found = search(Graph(edges, graph.vertices), np.isin(group_of, wanted[ranks.rank]), most, least)
        merged = np.concatenate([best, ranks.concatenate(found)]) * [-1, 1, 1]
        best = np.unique(merged, axis=0)[:most] * [-1, 1, 1]
        least = int(best[-1, 0]) if len(best) == most else least
    return best
