"""Every function on hosted ranks, against the reference or one process."""

import dataclasses
import math
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from twinbench import graphs
from twinbench.benchmarks.scaling.hosting import each_rank
from twinbench.core.graphs import generators
from twinbench.core.graphs.patterns import COUNTED
from twinbench.impl.graphs.counting import thresholds
from twinbench.impl.graphs.distributed import cliques, numbering
from twinbench.impl.jit.thresholds import overridden
from twinbench.reference import graphs as reference

TRUTH = generators.shuffled(generators.rmat(7, 8))
OWN_P = np.linspace(0, 0.8, 128)


def shares_of(edges, ranks):
    """Uneven shares, of which the second is empty. Each has loops, and edges of the first turned round."""
    edges = np.asarray(edges)
    shares = np.split(edges, np.arange(1, ranks - 1) ** 2 * len(edges) // (ranks - 1) ** 2)
    shares = [
        np.concatenate([share, edges[:9, ::-1], edges[: i + 1, [0, 0]]]) for i, share in enumerate(shares)
    ]
    return [shares[0], edges[:0], *shares[1:]]


def on(ranks, function, *wholes, **options):
    shares = [shares_of(whole, ranks) for whole in wholes]
    return each_rank(
        lambda comm: function(*(each[comm.Get_rank()] for each in shares), comm=comm, **options), ranks
    )


def counts_of(shares):
    return each_rank(lambda comm: graphs.counts(shares[comm.Get_rank()], COUNTED, comm=comm), len(shares))


def errors_of(function, ranks=3):
    """What each rank raises. All of them then make another call, which would fail if one were out of step."""

    def call(comm):
        with pytest.raises(Exception) as raised:  # noqa: PT011
            function(comm.Get_rank(), comm)
        assert graphs.count([(comm.Get_rank(), 99)], "edge", comm=comm) == ranks
        return raised.value

    return each_rank(call, ranks)


def numbers_in(estimate):
    fields = estimate.value, estimate.stderr, *(estimate.interval or ()), estimate.p, estimate.queries
    return [field for field in fields if field is not None]


def query(v):
    return TRUTH[:, ::-1][v == TRUTH]


@pytest.mark.parametrize("ranks", [2, 3, 4, 7, 10])
def test_counts_are_the_references(ranks):
    for edges in TRUTH, generators.geometric(300, 30) << 40, generators.book(200) - 50, [(5, 5)]:
        assert on(ranks, graphs.counts, edges, patterns=COUNTED) == [reference.counts(edges, COUNTED)] * ranks
        assert on(ranks, graphs.counts, edges) == [reference.counts(edges)] * ranks
    assert each_rank(lambda comm: graphs.count([], comm=comm), ranks) == [0] * ranks
    assert counts_of([[]] * ranks) == [dict.fromkeys(COUNTED, 0)] * ranks


@pytest.mark.parametrize("max_short_list", [0, 32])
def test_large_blocks_have_the_triangles_of_one_process(max_short_list):
    for edges in generators.rmat(14), generators.uniform(2500, 0.1), generators.ring(3000, 40):
        expected = graphs.count(edges)
        with overridden(thresholds, MAX_SHORT_LIST=max_short_list):
            assert on(3, graphs.count, edges) == [expected] * 3


def test_labels_and_matrices_of_cliques_may_take_many_rounds():
    with overridden(numbering, MIN_LABELS_PER_ROUND=1), overridden(cliques, MIN_BATCH_WORDS=1):
        found = on(3, graphs.count, generators.clique(300) << 40, pattern="4-clique")
    assert found == [math.comb(300, 4)] * 3


def test_threads_share_a_ranks_work(monkeypatch):
    edges = generators.rmat(9)
    expected = graphs.counts(edges, COUNTED)
    monkeypatch.setattr("twinbench.impl.jit.threads.count", lambda: 2)
    with overridden(thresholds, MIN_EDGES_PER_BUILDING_THREAD=8, MIN_EDGES_PER_COUNTING_THREAD=8):
        assert counts_of(shares_of(edges, 3)) == [expected] * 3


@pytest.mark.parametrize(
    "shares",
    [
        [[(1, 2), (2, 3)], [(1, "a"), ("a", 2), (True, 3)], [((0, "x"), "a"), ((0, "x"), 1), (b"a", 1)]],
        [
            np.array([[1, 2], [2, 3]]),
            np.array([[1, 2**64 - 1], [2, 2**64 - 1]], np.uint64),
            [(-1, 3), (3, 1)],
        ],
        [np.array([[1, 2]], np.int8), np.array([[1, 2**63], [2, 2**63]], np.uint64), [(2, 1)]],
        [[(-(2**63), 0)], [(0, 2**63 - 1)], [(2**63 - 1, -(2**63))]],
        [[(7, "7")], [("7", 8)], [(8, 7)]],  # The first share would be refused if it were the whole graph.
        [np.array([["a", "b"]]), [("b", "c")], np.array([["c", "a"]], object)],
    ],
)
def test_labels_of_any_types_mean_the_same_on_all_ranks(shares):
    whole = [tuple(edge) for share in shares for edge in (share if type(share) is list else share.tolist())]
    assert counts_of(shares) == [reference.counts(whole, COUNTED)] * 3
    variances = each_rank(lambda comm: graphs.variance(shares[comm.Get_rank()], 0.3, comm=comm), 3)
    assert variances == pytest.approx([reference.variance(whole, 0.3)] * 3, rel=1e-12)


def test_a_matrix_and_a_networkx_graph_bring_their_isolated_vertices():
    matrix = sparse.coo_array(([1], ([0], [1])), (10**6, 10**6))
    found = counts_of([matrix, nx.empty_graph(["a", 3, -4]), [("a", 0), ("a", 1), (-4, -4)]])
    assert {(each["vertex"], each["triangle"]) for each in found} == {(10**6 + 2, 1)}


@pytest.mark.parametrize("pattern", ["triangle", "square", "4-clique"])
def test_memory_at_a_fixed_share_does_not_grow_with_the_ranks(pattern):
    """Hosted ranks share a heap, so this is the peak of all together. A graph on each would fail."""

    def peak_per_byte(ranks):
        edges = np.random.default_rng(0).integers(2000 * ranks, size=(ranks, 30_000, 2))
        each_rank(lambda comm: graphs.count(edges[comm.Get_rank(), :99], pattern, comm=comm), ranks)
        tracemalloc.start()
        try:
            each_rank(lambda comm: graphs.count(edges[comm.Get_rank()], pattern, comm=comm), ranks)
            return tracemalloc.get_traced_memory()[1] / edges.nbytes
        finally:
            tracemalloc.stop()

    assert peak_per_byte(16) < min(4, 1.5 * peak_per_byte(4))


@pytest.mark.parametrize("edges", [TRUTH, TRUTH.astype(str), TRUTH.astype(np.uint64) << np.uint64(57)])
def test_each_rank_gets_the_visible_edges_of_its_own_share(edges):
    visible, hidden = graphs.hide(edges, 0.6, seed=3, return_hidden=True)
    found = on(4, graphs.hide, edges, p=0.6, seed=3, return_hidden=True)
    assert sorted(edge for part, _ in found for edge in part.tolist()) == visible.tolist()
    for share, (part, whole) in zip(shares_of(edges, 4), found, strict=True):
        assert set(map(frozenset, part.tolist())) <= set(map(frozenset, share.tolist()))
        assert whole.tolist() == hidden.tolist()


@pytest.mark.parametrize(
    ("ranks", "samples", "options"),
    [
        (3, 1, {"level": None}),
        (3, 2, {"level": None}),
        (2, 1, {}),
        (5, 1, {"pattern": "edge"}),
        (3, 1, {"hidden": True, "p": None}),
        (3, 3, {"p": None}),
        (4, 2, {"budget": 9, "choose": "pairs"}),
        (3, 2, {"budget": 9, "hidden": True}),
        (3, 2, {"budget": 5, "method": "reuse", "p": OWN_P}),
        (3, 2, {"budget": 5, "method": "thesis", "pattern": "wedge"}),
        (2, 2, {"budget": 5, "pattern": "square"}),
        (3, 1, {"hidden": True, "pattern": "4-clique"}),
    ],
)
def test_estimates_are_those_of_one_process(ranks, samples, options):
    p, asked = options.get("p", 0.5), []
    drawn = [graphs.hide(TRUTH, 0.5 if p is None else p, seed=i, return_hidden=True) for i in range(samples)]
    visible, hidden = zip(*drawn, strict=True)
    options = options | {"p": p, "hidden": hidden if "hidden" in options else None}
    options["query"] = lambda v: asked.append(v) or query(v)
    alone = graphs.estimate(*visible, **options)
    for found in on(ranks, graphs.estimate, *visible, **options):
        assert numbers_in(found) == pytest.approx(numbers_in(alone), rel=1e-12)
    assert asked == asked[: alone.queries] * 2


@pytest.mark.parametrize("edges", [generators.biclique(5, 60), generators.ring(90, 4), generators.star(40)])
def test_close_pairs_are_those_of_one_process(edges):
    """These graphs are full of ties. The ends of the closest pairs are queried in order."""
    asked, whole = [], nx.Graph(edges.tolist())
    options = {"p": 0.7, "budget": 12, "method": "thesis", "choose": "pairs"}
    options["query"] = lambda v: asked.append(v) or whole.neighbors(v)
    visible = [graphs.hide(edges, 0.7, seed=seed) for seed in (1, 2)]
    alone = graphs.estimate(*visible, **options)
    assert numbers_in(on(4, graphs.estimate, *visible, **options)[1]) == pytest.approx(
        numbers_in(alone), 1e-12
    )
    assert asked == asked[: alone.queries] * 2


@pytest.mark.parametrize("pattern", ["edge", "triangle"])
def test_variances_and_plans_are_those_of_one_process(pattern):
    for p, hidden in (0.4, False), (OWN_P, True):
        expected = reference.variance(TRUTH, p, pattern=pattern, hidden=hidden)
        found = on(5, graphs.variance, TRUTH, p=p, pattern=pattern, hidden=hidden)
        assert found == pytest.approx([expected] * 5, rel=1e-12)
    options = {"p": 0.4, "epsilon": 0.5, "pattern": pattern, "crawled": int(pattern == "edge")}
    assert on(2, graphs.plan, TRUTH, **options) == [graphs.plan(TRUTH, **options)] * 2


def test_the_many_terms_at_a_hub_add_up_alike_however_they_are_shared():
    book = generators.book(100_000)
    for pattern in "edge", "triangle":
        expected = graphs.variance(book, 0.3, pattern=pattern)
        assert on(2, graphs.variance, book, p=0.3, pattern=pattern) == pytest.approx(
            [expected] * 2, rel=1e-13
        )


SAMPLE, HIDDEN = reference.hide(generators.ring(900, 3), 0.5, return_hidden=True)


@pytest.mark.parametrize(
    ("samples", "options"),
    [
        ([SAMPLE, SAMPLE], {"p": 0.5}),
        ([SAMPLE, SAMPLE + 1000], {"p": 0.5}),
        ([SAMPLE], {"p": 0.5, "hidden": HIDDEN[:9]}),
        ([SAMPLE], {"p": 0.5, "hidden": np.arange(400, 900)}),
        ([SAMPLE], {"p": None}),
        ([SAMPLE], {"p": np.zeros(500)}),
        ([TRUTH[:12], TRUTH[6:15]], {"p": 0.5, "budget": 2, "query": lambda _: []}),
        ([TRUTH[:12], TRUTH[:12]], {"p": 0, "budget": 2, "method": "thesis", "query": query}),
    ],
)
def test_all_ranks_refuse_what_one_process_does_in_its_words(samples, options):
    with pytest.raises(ValueError, match=r"sample|p") as alone:
        graphs.estimate(*samples, **options)
    errors = errors_of(
        lambda rank, comm: graphs.estimate(*(each[rank::3] for each in samples), comm=comm, **options)
    )
    assert list(map(str, errors)) == [str(alone.value)] * 3


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda r, comm: graphs.hide(TRUTH[r::3], 0.5, seed=r, comm=comm), "disagree on seed"),
        (lambda r, comm: graphs.hide([(r, None if r == 1 else 9)], 0.5, comm=comm), "rank 1: graph must"),
        (lambda r, comm: graphs.variance(TRUTH[r::3], OWN_P / (r + 1), comm=comm), "disagree on p"),
        (lambda r, comm: graphs.plan(TRUTH if r else None, 0.5, epsilon=0.1, comm=comm), "disagree on graph"),
        (lambda r, comm: graphs.plan([(r, 9)], 0.5, epsilon=0.1, comm=comm), "has no triangle"),
        (lambda r, comm: graphs.estimate([(r, 9)], p=0.5, hidden=[r], comm=comm), "disagree on hidden"),
        (lambda r, comm: graphs.estimate([(r, 9)], p=r / 4 or None, comm=comm), "disagree on p"),
        (lambda r, comm: graphs.estimate(*[[(r, 9)]] * r, p=0.5, comm=comm), "rank 0: estimate() needs"),
        (lambda r, comm: graphs.count([(r, str(r + 1))], comm=comm), "both the number"),
        (
            lambda r, comm: graphs.count(pd.DataFrame([[r, 7] if r else ["7", "a"]]), comm=comm),
            "both the number 7",
        ),
        (lambda r, comm: graphs.variance([(r, object())], 0.5, comm=comm), "pickled copy"),
    ],
)
def test_bad_input_on_one_rank_is_raised_on_all(call, words):
    assert all(words in str(error) for error in errors_of(call))


@dataclasses.dataclass
class UnpicklableError(Exception):
    reason: object


@pytest.mark.parametrize(
    ("error", "elsewhere"), [(OSError("no route"), OSError), (UnpicklableError(lambda: 0), RuntimeError)]
)
def test_an_exception_from_query_is_raised_on_all_ranks(error, elsewhere):
    def failing(_):
        raise error

    def call(rank, comm):
        asked = None if rank else failing
        graphs.estimate([(rank, 8)], [(rank, 9)], p=0.5, query=asked, budget=2, comm=comm)

    first, *others = errors_of(call)
    assert first is error
    assert list(map(type, others)) == [elsewhere] * 2
