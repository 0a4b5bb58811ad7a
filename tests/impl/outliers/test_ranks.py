import pytest

ANSWERS = """
    import numpy as np
    from mpi4py.MPI import COMM_WORLD as comm
    from twinbench import outliers
    from twinbench.benchmarks.outliers.workloads import sphere
    from twinbench.verification.outliers.answers import accept_solving_set
    from twinbench.verification.gate.plan import examples
    from twinbench.verification.outliers.inputs import FOR_THE_REFERENCE
    from twinbench.verification.outliers.properties import expect_solving_set

    generators = outliers.generators
    cases = list(examples(FOR_THE_REFERENCE, 12, 8_000, seed=comm.size))
    cases += [(generators.g3d(12_000), 10, 50), (np.random.default_rng(0).random((8_000, 2)), 10, 5)]
    cases += [(generators.normal(1_500, 40), 10, 20), (generators.normal(50, 2) * 1e-250, 3, 3)]
    for index, (points, n, k) in enumerate(cases):
        weights = outliers.weights(points, k)
        rows = np.argsort(-weights, kind="stable")[:n]
        cuts = np.sort(np.random.default_rng(index).integers(len(points), size=comm.size - 1))
        cuts[:1] *= index % 3 > 0  # In every third case rank 0 has no rows.
        share = np.split(points, cuts)[comm.rank]
        for method in outliers.METHODS:
            found = outliers.top(share, n, k, method=method, nodes=1 + index % 7, m=60, comm=comm)
            assert np.array_equal(found.rows, rows), (index, method)
            assert np.array_equal(found.weights, weights[rows]), (index, method)
            if found.solving_set is not None:
                expect_solving_set(accept_solving_set(found, points, n), points, k, 1e-12)

    # Where a rank's own rows bound weights loosely, the ranks repartition them, unless the columns are many.
    random = np.random.default_rng(0)
    grid = np.indices((80, 80)).reshape(2, -1).T[random.permutation(6_400)]
    blurred = sphere(4_000, 20, 0) + 1e6 * (np.arange(4_000) % 2)[:, None]
    for points in sphere(9_000, 3, 0), grid, sphere(4_000, 64, 0), blurred:
        alone = outliers.top(points, k=20)
        for shares in np.array_split(points, comm.size), np.split(points, [0, 1_800][3 - comm.size :]):
            found = outliers.top(shares[comm.rank], k=20, comm=comm)
            assert np.array_equal(found.rows, alone.rows) and np.array_equal(found.weights, alone.weights)
            assert found.stats.numbers_sent < comm.size * (points.size + 10 * len(points))

    # Ranks only host the nodes: with the same partition, every count is that of one process.
    points = generators.g3d(6_000)
    for method in ("distributed", "lazy", "peer-to-peer"):
        spread = outliers.top(np.split(points, comm.size)[comm.rank], method=method, nodes=12, comm=comm)
        alone = outliers.top(points, method=method, nodes=12)
        assert np.array_equal(spread.solving_set, alone.solving_set)
        assert np.array_equal(spread.stats.requests, alone.stats.requests)
        for field in ("distances", "sent", "received", "messages", "held"):
            assert np.array_equal(getattr(spread.stats.rounds, field), getattr(alone.stats.rounds, field))
        assert (spread.stats.message_seconds > 0) == (comm.size > 1)
"""

REFUSALS = """
    import numpy as np
    import pandas as pd
    import pytest
    from mpi4py.MPI import COMM_WORLD as comm
    from twinbench import outliers

    good = pd.DataFrame(np.eye(4, 2) + comm.rank, columns=["a", "b"])
    for on_last, words in [
        ({"points": good.replace(comm.rank + 1, np.nan)}, "rank 2: points has NaN at row 0, column 'a'"),
        ({"points": good.astype(str)}, "rank 2: points must hold real numbers"),
        ({"points": np.eye(4)}, "disagree on columns: 2 on rank 0, 4 on rank 2"),
        ({"points": good[["b", "a"]]}, "disagree on columns"),
        ({"k": 3}, "disagree on k"),
        ({"method": "lazy"}, "disagree on method"),
        ({"n": "many"}, "rank 2: n must be an integer"),
    ]:
        with pytest.raises(ValueError, match=words):
            outliers.top(**{"points": good, "n": 1, "k": 2} | (on_last if comm.rank == 2 else {}), comm=comm)
    with pytest.raises(ValueError, match="k must be less than the number of rows, 12"):
        outliers.top(good, 1, 12, comm=comm)
    with pytest.raises(ValueError, match="no rows"):
        outliers.top(good[:0], comm=comm)
    line = [[0, 0], [1, 0], [3, 0], [10, 0]]
    for empty in [], np.array([]), pd.DataFrame():
        share = line if comm.rank == 1 else empty
        assert outliers.top(share, 2, 2, comm=comm).weights.tolist() == [16, 5]
        assert outliers.weights(share, 2, comm=comm).tolist() == [4, 3, 5, 16][: len(share)]
        queries = [[5, 0]] if comm.rank == 2 else empty
        assert outliers.weights(queries, 2, among=share, comm=comm).tolist() == [6][: len(queries)]
        with pytest.raises(ValueError, match="no rows"):
            outliers.top(empty, comm=comm)
    assert len(outliers.top(good, 12, 11, comm=comm).rows) == 12
"""


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_uneven_and_empty_shares_give_the_answer_of_one_process(mpiexec, ranks):
    mpiexec(ranks, ANSWERS)


def test_bad_input_on_one_rank_is_refused_on_all(mpiexec):
    mpiexec(3, REFUSALS)
