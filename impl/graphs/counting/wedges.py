"""Counts wedges, the paths of two edges. A vertex of degree d is the middle of d (d − 1) / 2 of them."""

from twinbench.impl.graphs.counting.orientation import OrientedGraph
from twinbench.impl.graphs.indices import Ids, signed
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.hints import no_unroll


def count_wedges(graph: OrientedGraph) -> int:
    return _count(graph, graph.lengths)


@kernel
def _count(graph: OrientedGraph, degrees: Ids) -> int:
    """`degrees` starts as the lengths of the lists, and gains the edges listed at their other end."""
    for u in range(len(degrees)):
        for place in range(graph.bounds[u].start, graph.bounds[u].stop):
            no_unroll()
            degrees[graph.targets[place]] += 1
    found = 0
    for u in range(len(degrees)):
        found += signed(degrees[u]) * (signed(degrees[u]) - 1) // 2
    return found
