import functools
import os
import subprocess
import sys
from math import comb

import numpy as np
import pytest

from tests.graph_strategies import gate_graphs
from twinbench import graphs as tuned
from twinbench.core.cores import at_most
from twinbench.core.graphs import generators
from twinbench.impl.graphs.counting import thresholds
from twinbench.impl.jit import threads
from twinbench.impl.jit.processor import FEATURES
from twinbench.impl.jit.thresholds import overridden
from twinbench.reference import graphs as reference

PATTERNS = ("edge", "wedge", "triangle", "square", "4-clique")
ALWAYS = 2**30
LISTS = {"MAX_MATRIX_VERTICES": 0}
NO_HUBS = LISTS | {"MAX_HUB_PAIRS_PER_EDGE": 0}
PATHS = {
    "as shipped": {},
    "bit matrix": {"MAX_MATRIX_CELLS_PER_EDGE": ALWAYS},
    "hashed labels": {"MAX_LABELS_PER_EDGE": 0},
    "by degree": NO_HUBS | {"MIN_EXCESS_DEGREE": -ALWAYS},
    "by label": NO_HUBS | {"MIN_EXCESS_DEGREE": ALWAYS},
    "repeats found by stamps": NO_HUBS | {"MAX_FINGERPRINTED_LIST": 0},
    "short lists": NO_HUBS | {"MAX_SHORT_LIST": 240},
    "long lists": NO_HUBS | {"MAX_SHORT_LIST": 0},
    "all are hubs": LISTS | {"MAX_HUB_PAIRS_PER_EDGE": ALWAYS},
    "long lists and hubs": LISTS | {"MAX_HUB_PAIRS_PER_EDGE": 400, "MAX_SHORT_LIST": 0},
    "hubs scanned": LISTS | {"MAX_HUB_PAIRS_PER_EDGE": 400, "MAX_SCANNED_HUB_LIST": ALWAYS},
    "hubs looked up": LISTS | {"MAX_HUB_PAIRS_PER_EDGE": 400, "MAX_SCANNED_HUB_LIST": 0},
}
IN_STEPS = {"MAX_SINGLE_KERNEL_EDGES": 0}
ON_THREADS = IN_STEPS | {"MIN_EDGES_PER_BUILDING_THREAD": 1, "MIN_EDGES_PER_COUNTING_THREAD": 1}


def with_repeats_and_loops(edges):
    return np.concatenate([edges, edges[::7, ::-1], edges[::50, [0, 0]]])


@functools.cache
def counted_graphs():
    drawn = [*gate_graphs(40, edges=6_000), generators.rmat(11, 4), generators.power_law(3_000, 9_000)]
    return [(edges, reference.count(edges)) for edges in drawn]


@pytest.mark.parametrize("route", [{}, IN_STEPS, ON_THREADS], ids=["one kernel", "in steps", "on threads"])
@pytest.mark.parametrize("path", PATHS)
def test_every_path_counts_the_triangles_that_the_reference_does(path, route, monkeypatch):
    monkeypatch.setattr(threads, "count", lambda: 2)
    with overridden(thresholds, **PATHS[path], **route):
        for edges, triangles in counted_graphs()[:: 3 if route is ON_THREADS else 1]:
            assert tuned.count(edges) == tuned.count(with_repeats_and_loops(edges)) == triangles


def test_the_other_patterns_agree_in_any_order_of_the_vertices():
    for edges in map(with_repeats_and_loops, gate_graphs(25, edges=400)):
        wanted = reference.counts(edges, ("vertex", *PATTERNS))
        for path in "by degree", "by label", "hashed labels":
            with overridden(thresholds, **PATHS[path]):
                assert tuned.counts(edges, wanted) == wanted


@pytest.mark.parametrize("length", [3, 32, 33])
def test_a_repeat_or_a_loop_is_found_at_any_places_of_a_list(length):
    """Each further vertex lists all of a clique, and either one of it twice or itself."""
    size = length - 1
    places = [(first, second) for second in range(length) for first in range(second + 1)]
    spokes = [
        (u, v)
        for u, (first, second) in enumerate(places, size)
        for v in np.insert(np.arange(size), second, u if first == second else first)
    ]
    with overridden(thresholds, **PATHS["by label"]):
        found = tuned.counts(np.concatenate([generators.clique(size), spokes]), ["edge", "triangle"])
    assert found["edge"] == comb(size, 2) + len(places) * size
    assert found["triangle"] == comb(size, 3) + len(places) * comb(size, 2)


@pytest.mark.parametrize(
    "edges",
    [
        generators.rmat(13, 6),
        generators.geometric(6_000, 110),
        np.concatenate([generators.clique(130), generators.matching(40_000)]),
        generators.uniform(1_100, 0.15),
    ],
    ids=["hubs", "long lists", "a clique in a matching", "dense"],
)
def test_every_way_to_count_triangles_agrees_through_repeats_loops_and_sparse_labels(edges):
    edges = generators.shuffled(np.concatenate([edges, edges[::3], edges[::50, [0, 0]]]))
    wanted = reference.counts(edges)
    assert tuned.count(edges) == wanted["triangle"]
    assert tuned.counts(edges * 2**40 - 2**62) == wanted


@pytest.mark.parametrize("stride", [1, 2**33], ids=["dense labels", "hashed labels"])
@pytest.mark.parametrize("reach", [1, 8, 9, 17, 25, 100])
def test_one_repeat_is_found_in_a_list_of_any_length(reach, stride):
    vertices = 40_000 // reach + 2_000
    ring = generators.shuffled(generators.ring(vertices, reach)) * stride - 5
    edges = np.concatenate([ring, ring[:: 3 * reach, ::-1], ring[:: 7 * reach, [1, 1]]])
    triangles = vertices * reach * (reach - 1) // 2
    assert tuned.counts(edges) == {"vertex": vertices, "edge": vertices * reach, "triangle": triangles}


@pytest.mark.parametrize("threads", [1, 2])
def test_graphs_that_fill_many_buckets_are_counted_on_any_threads(threads):
    blades, vertices = 200_000, 140_000
    with at_most(threads):
        assert tuned.count(generators.shuffled(generators.windmill(blades))) == blades
        assert tuned.count(generators.ring(vertices, 4)) == 6 * vertices
        assert tuned.count(generators.clique(1_100)) == 1_100 * 1_099 * 1_098 // 6


@pytest.mark.parametrize("edges", [generators.rmat(9), generators.uniform(90, 0.85)], ids=["skewed", "dense"])
def test_squares_and_cliques_agree_where_lists_pass_a_word(edges):
    assert tuned.counts(edges, PATTERNS) == reference.counts(edges, PATTERNS)


@pytest.mark.skipif("+avx512f" not in FEATURES, reason="the other tests already run without AVX-512")
def test_short_lists_are_counted_in_the_narrower_vectors_of_avx2():
    program = """if True:
        from twinbench import graphs
        from twinbench.core.graphs import generators
        from twinbench.impl.jit.intersections import SET_LANES
        print(SET_LANES, graphs.count(generators.shuffled(generators.ring(9_000, 13))))
    """
    avx2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+bmi,+bmi2,+popcnt"}
    printed = subprocess.check_output([sys.executable, "-c", program], text=True, env=os.environ | avx2)
    assert printed.split() == ["8", str(9_000 * comb(13, 2))]
