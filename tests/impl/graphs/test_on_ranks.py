import pytest

SCRIPT = """
    import networkx as nx
    import numpy as np
    import pytest
    from mpi4py.MPI import COMM_WORLD as comm

    from twinbench import graphs
    from twinbench.core.graphs import generators

    rank, size = comm.rank, comm.size
    patterns = ("vertex", "edge", "wedge", "triangle", "square", "4-clique")
    for edges in (generators.rmat(12), generators.ring(12_000, 3), 9 * generators.clique(40)):
        overlapping = np.concatenate([edges[rank::size], edges[: 50 * rank, ::-1]])
        assert graphs.counts(overlapping, patterns, comm=comm) == graphs.counts(edges, patterns)
        assert graphs.count(edges if rank == size - 1 else [], comm=comm) == graphs.count(edges)

    for labels in (np.arange(90_001) * 30, np.arange(90_001) << 40, np.arange(90_001, dtype=np.uint64) << 47):
        windmill = np.array_split(labels[generators.windmill(45_000)], size)[rank]
        assert graphs.counts(windmill, comm=comm) == {"vertex": 90_001, "edge": 135_000, "triangle": 45_000}
    assert graphs.count([] if rank else np.empty((0, 0)), comm=comm) == 0

    edges = generators.rmat(7)
    own_p = np.linspace(0, 0.9, 128)
    for p, options in [(0.3, {}), (0.6, {"samples": 2, "budget": 6}), (own_p, {"hidden": True})]:
        shared = graphs.simulate(edges[rank::size], p, trials=1_100, seed=4, comm=comm, **options)
        assert shared.tolist() == graphs.simulate(edges, p, trials=1_100, seed=4, **options).tolist()

    named = nx.les_miserables_graph()
    share = list(named.edges)[rank::size]
    assert graphs.count(share, comm=comm) == 467
    shared = graphs.simulate(share, 0.5, trials=9, comm=comm)
    assert shared.tolist() == graphs.simulate(named, 0.5, trials=9).tolist()

    samples = [graphs.hide(share, 0.5, seed=seed, comm=comm) for seed in (1, 2)]
    wholes = [graphs.hide(named, 0.5, seed=seed) for seed in (1, 2)]
    found = graphs.estimate(*samples, p=0.5, query=named.neighbors, budget=6, comm=comm)
    alone = graphs.estimate(*wholes, p=0.5, query=named.neighbors, budget=6)
    assert (found.value, *found.interval) == pytest.approx((alone.value, *alone.interval), rel=1e-12)

    with pytest.raises(KeyError, match="Valjean"):
        graphs.estimate(*samples, p=0.5, query={}.__getitem__, budget=6, comm=comm)
    with pytest.raises(ValueError, match="shape"):
        graphs.count(np.ones((2, 3), int) if rank == size - 1 else share, comm=comm)
    with pytest.raises(ValueError, match="below 1"):
        graphs.simulate(share, 1.0 if rank == 0 else 0.5, comm=comm)
    if size > 1:
        with pytest.raises(ValueError, match="ranks disagree on p"):
            graphs.simulate(share, rank / 10, comm=comm)
        numbers = np.array([[0, 1], [1, 2], [2, 0]])
        for form in np.asarray, np.ndarray.tolist, lambda edges: nx.Graph(edges.tolist()):
            with pytest.raises(ValueError, match="both the number . and the text"):
                graphs.count(form(numbers if rank else numbers.astype(str)), comm=comm)
            assert graphs.count(form(numbers if rank else (numbers + 3).astype(str)), comm=comm) == 2
        days = numbers.astype("M8[D]")
        with pytest.raises(ValueError, match="give all times one unit"):
            graphs.hide(days if rank else days.astype("M8[ns]"), 0.5, comm=comm)
        assert graphs.count(days if rank else days[:0].astype("M8[ns]"), comm=comm) == 1
    in_any_order = ["edge", "triangle"][:: -1 if rank else 1]
    found = graphs.counts(share, in_any_order, comm=comm)
    assert (found, list(found)) == ({"edge": 254, "triangle": 467}, in_any_order)
    assert graphs.count(share, "edge", comm=comm) == 254
"""


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_ranks_give_the_answer_of_one_process(mpiexec, ranks):
    mpiexec(ranks, SCRIPT)
