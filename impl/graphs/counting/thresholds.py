"""The constants that choose between the paths of a count. None of them can change its result.

``python -m twinbench.benchmarks.crossovers graphs`` shows where each pair of paths crosses. Kernels get the
values as a `Thresholds` argument, so that a test can force any path with `jit.thresholds.overridden`.
"""

from typing import NamedTuple

from twinbench.impl.jit.intersections import HAS_FAST_INTERSECT

MAX_SINGLE_KERNEL_EDGES = 1 << 18
"""Triangles in up to this many edges are counted in one kernel call, on one thread and with no buckets. Such
a graph fits in the cache, and the Python between kernels would take much of the time."""

MAX_RANKS_WITH_WHOLE_GRAPH = 2
"""On two ranks the whole graph is only two shares, and it is counted faster than a partitioned one."""

MIN_EDGES_PER_BUILDING_THREAD = 1 << 18
"""Waking a thread takes up to 0.3 ms, and building the lists wakes it four times."""

MIN_EDGES_PER_COUNTING_THREAD = 1 << 16
"""Counting in the lists wakes a thread once or twice."""

MAX_LABELS_PER_EDGE = 2
"""Labels serve as vertex numbers while their range has at most this many for each edge. Tables with an entry
for each number then take no more memory than the edges. A wider range is renumbered by hashing."""

MAX_MATRIX_VERTICES = 8192
"""A larger graph never goes into a bit matrix. Its rows take longer to AND than sorting by degree saves."""

MAX_MATRIX_CELLS_PER_EDGE = 256
"""Nor does a sparser one. Lists catch up at about 64 cells on a uniform random graph, and later on a real
graph with communities, whose rows begin with zeros that are skipped."""

MIN_EXCESS_DEGREE = 16
"""Vertices are sorted by degree if the end of a random edge has, on average, this many neighbours more than
twice the mean degree. Otherwise any order gives short lists."""

MAX_FINGERPRINTED_LIST = 32
"""A list of up to this length is checked for repeats by its fingerprints, which reach no further."""

MAX_HUB_PAIRS_PER_EDGE = 48
"""The hub matrix takes in vertices while at least one in this many of their pairs is an edge. By itself
it beats lists down to a quarter of that density, but a larger matrix slows the look-ups by missing the
cache."""

MAX_SHORT_LIST = 32
"""Up to this length, to compare a list with another in vectors is faster than a table of marks. The queue of
`short_lists` allows 240 at most."""

MAX_SCANNED_HUB_LIST = 64 if HAS_FAST_INTERSECT else 16
"""If the hubs' lists are longer than this on average, a short list is not compared with them. Its entries are
looked up in the hub's row of bits instead, which takes the same time however many neighbours the hub has."""


class Thresholds(NamedTuple):
    """The constants above that kernels use."""

    max_labels_per_edge: int
    max_matrix_vertices: int
    max_matrix_cells_per_edge: int
    min_excess_degree: int
    max_fingerprinted_list: int
    max_hub_pairs_per_edge: int
    max_short_list: int
    max_scanned_hub_list: int


def current() -> tuple[int, int, int, int, int, int, int, int]:
    """Return the fields of `Thresholds`. A plain tuple passes into a kernel a microsecond sooner."""
    return (
        MAX_LABELS_PER_EDGE,
        MAX_MATRIX_VERTICES,
        MAX_MATRIX_CELLS_PER_EDGE,
        MIN_EXCESS_DEGREE,
        MAX_FINGERPRINTED_LIST,
        MAX_HUB_PAIRS_PER_EDGE,
        MAX_SHORT_LIST,
        MAX_SCANNED_HUB_LIST,
    )
