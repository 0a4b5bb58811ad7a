import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from twinbench import graphs
from twinbench.reference import graphs as reference

twins = pytest.mark.parametrize("twin", [graphs, reference], ids=["tuned", "reference"])
TRIANGLE = [(0, 1), (1, 2), (0, 2)]
MASKED = np.ma.masked_equal([(0, 1), (1, -1)], -1)


@twins
@pytest.mark.parametrize(
    "graph",
    [
        *(pd.DataFrame({"u": [0, 1], "v": [1, None]}, dtype=kind) for kind in ("Int64", "UInt8", "Float64")),
        *(pd.DataFrame({"u": ["a", "b"], "v": ["b", None]}, dtype=kind) for kind in ("string", "category")),
        pd.DataFrame({"u": [True, False], "v": [False, None]}, dtype="boolean"),
        pl.DataFrame({"u": [0, 1], "v": [1, None]}),
        pl.DataFrame({"u": ["a", "b"], "v": ["b", None]}),
        MASKED,
        list(MASKED),
        np.ma.masked_equal([("a", "b"), ("b", "")], ""),
        *(
            [("a", "b"), ("b", missing)]
            for missing in (pd.NA, pd.NaT, np.float32("nan"), np.datetime64("NaT", "s"))
        ),
        nx.Graph([(0, 1), (1, np.nan)]),
    ],
)
def test_a_missing_end_gets_the_refusal_that_none_gets(twin, graph):
    for call in twin.count, lambda sample: twin.estimate(sample, p=0.5):
        with pytest.raises(TypeError, match=r"NaN or None, but has .*(missing|masked) value"):
            call(graph)


def test_a_missing_value_is_refused_in_hidden_and_in_p():
    for hidden in MASKED[1], pd.array([1, None]), pl.Series([1, None]):
        with pytest.raises(TypeError, match="hidden must hold integers or names"):
            graphs.estimate(TRIANGLE, p=0.5, hidden=hidden)
    with pytest.raises(ValueError, match="p has no value for vertex 1"):
        graphs.variance(TRIANGLE, np.ma.masked_equal([0.5, 0, 0.5], 0))


@pytest.mark.parametrize("library", [pd, pl])
def test_either_library_gives_its_columns_exactly(library):
    u, v = np.array(TRIANGLE).T + 2**60
    frame = library.DataFrame({"u": u, "v": v.astype(np.uint64)})
    assert graphs.counts(frame) == {"vertex": 3, "edge": 3, "triangle": 1}
    assert graphs.variance(TRIANGLE, library.Series([0.5] * 3)) == pytest.approx(1)
    with pytest.raises(TypeError, match="pass one of its columns"):
        graphs.estimate(TRIANGLE, p=0.5, hidden=library.DataFrame({"vertex": [1]}))


def three_edges(order):
    return sparse.coo_array(([1, 1, 1], ([0, 0, 5], [5, order - 1, order - 1])), shape=(order, order))


@twins
def test_memory_follows_the_entries_of_a_matrix_and_not_its_order(twin):
    def answers(order):
        matrix = three_edges(order)
        plan = twin.plan(matrix, 0.5, epsilon=0.5, delta=0.5)
        found = twin.estimate(matrix, p=0.5).value, twin.variance(matrix, 0.5), len(twin.hide(matrix, 0))
        return twin.count(matrix, "vertex"), twin.counts(matrix), plan.samples_to_recover, found

    answers(10**6)
    tracemalloc.start()
    try:
        found, (_, peak) = answers(10**8), tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert found == (10**8, {"vertex": 10**8, "edge": 3, "triangle": 1}, 28, pytest.approx((2, 1, 3)))
    assert peak < 10**8


def test_vertices_of_a_matrix_hide_though_they_have_no_edge():
    loops = np.repeat(np.arange(10**5), 2).reshape(-1, 2)
    ours, wanted = (graphs.hide(each, 0.5, return_hidden=True)[1] for each in (three_edges(10**5), loops))
    assert np.array_equal(ours, wanted)


def test_ranks_count_the_vertices_of_a_large_matrix_with_those_of_other_shares(mpiexec):
    mpiexec(
        2,
        """
        from mpi4py.MPI import COMM_WORLD as comm
        from scipy import sparse
        from twinbench import graphs

        matrix = sparse.coo_array(([1], ([0], [1])), shape=(10**8, 10**8))
        for other, beyond in ([], 0), ([(-1, 10**7), (10**8, 0)], 2), ([("a", 10**7)], 1):
            assert graphs.count(other if comm.rank else matrix, "vertex", comm=comm) == 10**8 + beyond
        """,
    )


@twins
def test_a_number_beside_its_own_digits_is_refused(twin):
    columns = {"a": [0, 1, 0], "b": ["1", "2", "2"]}
    in_parts = pd.DataFrame([(0, 1), (1, 2), ("0", "2")])  # As pandas reads a long file with one word in it.
    for graph in pd.DataFrame(columns), pl.DataFrame(columns), pd.DataFrame(columns).to_numpy(), in_parts:
        with pytest.raises(ValueError, match=r"both the number . and the text"):
            twin.count(graph)
    assert twin.count(in_parts.astype(str)) == twin.count([(1, "1"), ("1", 2), (2, 1)]) == 1
    assert twin.count(pd.DataFrame({"a": [0, 1], "b": ["x", "x"]}), "vertex") == 3
