"""Every function that reads data gives, on ranks, the answer of one process on all the shares together."""

import inspect
import signal
import traceback
from unittest import mock

import numpy as np
import pandas as pd
import polars as pl
import pytest

from twinbench import bayesnet
from twinbench.benchmarks.scaling.hosting import each_rank, model
from twinbench.benchmarks.scaling.records import Link
from twinbench.core import ranks as rank_layer
from twinbench.core.bayesnet import table as tables
from twinbench.core.bayesnet.settings import COUNTED_KINDS, METHODS
from twinbench.core.files.column_statistics import order_statistics
from twinbench.core.ranks import Ranks
from twinbench.impl.bayesnet.counting import contingency, dataset
from twinbench.impl.bayesnet.search import equivalence_class
from twinbench.impl.jit import threads
from twinbench.impl.jit.thresholds import overridden
from twinbench.reference import bayesnet as reference

NETWORK = bayesnet.random_network(5, seed=1)
FRAME = NETWORK.sample(900).astype(str).sort_values("x0")  # No rank sees every state.
CUTS = [0, 0, 600, 601, 900]
COMPLETE = np.triu(np.ones((5, 5), bool), 1)
CHAIN = np.eye(5, k=1, dtype=bool)

CALLS = [
    *(("score", (NETWORK,), {"kind": kind}) for kind in COUNTED_KINDS),
    *(("local_score", ("x1", ["x0", "x3"]), {"kind": kind}) for kind in COUNTED_KINDS),
    ("local_score", ("x1", ["x0"]), {"kind": "bd", "alpha": 0.3}),
    ("score", (CHAIN,), {"kind": "bde", "prior": bayesnet.fit(FRAME[::9], CHAIN)}),
    ("marginal_likelihood", (["x0", "x2", "x4"],), {}),
    ("marginal_likelihood", ([],), {}),
    ("entropy", (["x0", "x1"],), {}),
    ("entropy", ("x0", ["x2", "x3"]), {}),
    ("mutual_information", ("x0", ["x1", "x4"], "x2"), {}),
    *(
        ("ci_test", ("x0", "x1", given), {"kind": kind})
        for kind in ("moments", "g2", "chi2", "bayes")
        for given in ([], ["x2", "x3", "x4"])
    ),
    ("expected_entropy", ("x0", ["x1", "x2"]), {"kind": "bds"}),
    ("expected_entropy", ("x0",), {"exact": False}),
]


@pytest.fixture(autouse=True)
def no_rank_ends_the_job():
    with mock.patch.object(rank_layer, "end_job") as end_job:
        yield end_job


def share(rows, comm, cuts=CUTS):
    return rows[slice(*cuts[comm.Get_rank() :][:2])]


def unanimous(call, ranks=4):
    first, *others = each_rank(call, ranks)
    assert all(other == first for other in others)
    return first


def refusal(call, end_job, ranks=4):
    def attempt(comm):
        with pytest.raises((ValueError, TypeError)) as raised:
            call(comm)
        return str(raised.value)

    message = unanimous(attempt, ranks)
    end_job.assert_not_called()
    return message


@pytest.fixture(params=["summed", "spread"])
def either_way(request):
    spread = {"ALWAYS_DENSE_CELLS": 0, "MAX_DENSE_CELLS_PER_KEY": 0}
    with overridden(contingency, **(spread if request.param == "spread" else {})):
        yield


def test_every_function_that_reads_data_takes_comm_in_the_tuned_twin_alone():
    for tuned, plain in (bayesnet, reference), (bayesnet.dynamic, reference.dynamic):
        for name, function in inspect.getmembers(tuned, inspect.ismethod):
            if not name.startswith("_"):
                parameters = inspect.signature(function).parameters
                assert ("comm" in parameters) == bool({"data", "sequences"} & set(parameters)), name
                assert "comm" not in inspect.signature(getattr(plain, name)).parameters, name


@pytest.mark.usefixtures("either_way")
def test_scores_tests_and_entropies_are_those_of_one_process():
    def everything(frame, **comm):
        return [getattr(bayesnet, name)(frame, *given, **options, **comm) for name, given, options in CALLS]

    found = unanimous(lambda comm: everything(share(FRAME, comm), comm=comm))
    for call, ours, expected in zip(CALLS, found, everything(FRAME), strict=True):
        assert ours == pytest.approx(expected, rel=1e-12, abs=1e-12), call


@pytest.mark.usefixtures("either_way")
def test_violations_and_the_held_out_likelihood_are_those_of_one_process():
    copies, unseen = FRAME.assign(x1=FRAME.x0, x2=FRAME.x0), NETWORK.sample(900, seed=5).astype(str)
    unseen.iloc[-1, 0] = "a new state"
    expected = bayesnet.max_entropy_violations(copies, COMPLETE, CHAIN)
    found = unanimous(
        lambda comm: bayesnet.max_entropy_violations(share(copies, comm), COMPLETE, CHAIN, comm=comm)
    )
    assert [each[:4] for each in found] == [each[:4] for each in expected] != []
    found = unanimous(
        lambda comm: bayesnet.held_out_log_likelihood(
            share(FRAME, comm), COMPLETE, share(unseen, comm, [0, 5, 5, 800, 900]), comm=comm
        )
    )
    assert found == pytest.approx(reference.held_out_log_likelihood(FRAME, COMPLETE, unseen), rel=1e-12)


def contents(network):
    return network.names, network.labels, [table.tolist() for table in network.model.tables]


@pytest.mark.parametrize(
    "form",
    [
        lambda own: own,
        lambda own: own.astype("category"),
        lambda own: pl.DataFrame(own.to_dict("list")),
        lambda own: own.apply(lambda column: column.str[-1]).astype(int).to_numpy().tolist(),
    ],
    ids=["text", "own categories", "polars", "lists"],
)
def test_fit_is_exact_whatever_states_each_rank_has_seen(form):
    found = unanimous(lambda comm: contents(bayesnet.fit(form(share(FRAME, comm)), CHAIN, comm=comm)))
    assert found == contents(bayesnet.fit(form(FRAME), CHAIN))


def test_large_integers_are_not_rounded_beside_a_share_of_another_type():
    def labels(comm, kind):
        own = 2**60 + np.array([1, comm.Get_rank()]) if comm.Get_rank() else np.array([2**60], kind)
        return bayesnet.fit(pd.DataFrame({"a": own}), [[0]], comm=comm).labels[0][:3]

    def kept(comm):
        with pytest.raises(ValueError, match="integers that no float holds"):
            labels(comm, "float64")
        return labels(comm, "uint64")

    assert list(map(int, unanimous(kept))) == [2**60, 2**60 + 1, 2**60 + 2]


@pytest.mark.parametrize("numbers", [[0, 1], [0.0, 1.0]])
def test_numbers_that_are_text_on_another_rank_are_refused(numbers):
    def entropy(comm, words):
        return bayesnet.entropy(pd.DataFrame({"a": numbers if comm.Get_rank() else words}), "a", comm=comm)

    def refusal(comm):
        with pytest.raises(ValueError, match="the text '1' in another") as caught:
            entropy(comm, ["1", "?"])
        return str(caught.value)

    assert "one type" in unanimous(refusal)
    assert unanimous(lambda comm: entropy(comm, ["x", "?"])) > np.log(2)


def test_a_share_may_be_a_frame_of_no_columns_and_a_set_may_have_any_order():
    class Reversed(frozenset):
        def __iter__(self):
            return iter(sorted(super().__iter__(), reverse=True))

    def entropy(comm):
        names = [Reversed, frozenset][comm.Get_rank() == 0]([0, 1])
        return bayesnet.entropy(pd.DataFrame() if comm.Get_rank() else FRAME, names, comm=comm)

    assert unanimous(entropy) == pytest.approx(bayesnet.entropy(FRAME, [0, 1]))


def test_categories_that_all_ranks_declare_keep_their_order():
    frame = pd.DataFrame({"a": pd.Categorical(["low"] * 700 + ["high"] * 200, ["low", "middle", "high"])})
    found = unanimous(lambda comm: bayesnet.fit(share(frame, comm), [[0]], comm=comm).labels)
    assert found == (("low", "middle", "high"),)


@pytest.mark.parametrize("method", METHODS)
def test_each_learner_gives_the_graph_of_one_process(method):
    found = unanimous(
        lambda comm: bayesnet.learn(share(FRAME, comm), method=method, restarts=1, comm=comm).arcs
    )
    assert found == bayesnet.learn(FRAME, method=method, restarts=1).arcs != []


def test_the_cuts_of_a_binned_column_are_its_order_statistics():
    values, places = np.random.default_rng(0).standard_cauchy(900).round(1), np.array([0, 1, 299, 450, 899])
    found = unanimous(
        lambda comm: order_statistics(share(values[:, None], comm), places, Ranks(comm))[:, 0].tolist()
    )
    assert found == np.sort(values)[places].tolist()


def test_threads_share_out_a_ranks_rows():
    frame, cuts = NETWORK.sample(80_000), [0, 70_000, 80_000]
    with (
        overridden(dataset, ENTRIES_PER_THREAD=1),
        mock.patch.object(threads, "count", return_value=3),
        mock.patch.object(dataset, "count_batch", wraps=dataset.count_batch) as count_batch,
    ):
        found = unanimous(
            lambda comm: bayesnet.learn(share(frame, comm, cuts), method="mmhc", comm=comm).arcs, 2
        )
    assert found == bayesnet.learn(frame, method="mmhc").arcs
    assert {call.args[2][0, 0] for call in count_batch.call_args_list} == {0, 512, 1024}  # The first words.


def test_a_dag_takes_as_many_messages_whatever_its_size():
    def messages(call, variables):
        data, dag = np.random.default_rng(0).integers(3, size=(2, 50, variables)), np.eye(variables, k=1)
        return model(call, [(own, dag) for own in data], Link(1e-6, 1e9)).traffic.messages

    assert messages(bayesnet.score, 3) == messages(bayesnet.score, 30)
    assert messages(bayesnet.fit, 3) == messages(bayesnet.fit, 30)


def test_no_rank_receives_the_rows_of_all_even_if_each_is_a_cell():
    def received(ranks):
        shares = np.random.default_rng(0).integers(9, size=(ranks, 2_000, 12))
        return model(
            bayesnet.entropy, [(own, range(6), range(6, 12)) for own in shares], Link(1e-6, 1e9)
        ).traffic[1]

    assert received(8) < 1.3 * received(4)


def sequences(steps):
    """Four sequences, each with the given steps."""
    index = pd.MultiIndex.from_tuples([(f"s{name}", step) for name, own in enumerate(steps) for step in own])
    return pd.DataFrame({"a": np.random.default_rng(0).integers(3, size=len(index))}, index)


DAYS = pd.date_range("2020-01-01", periods=40)


@pytest.mark.parametrize(
    "steps",
    [
        [range(0, 40, 2), range(20), [3], range(0, 40, 2)],
        [DAYS[::2], DAYS, DAYS[:1], DAYS],
        [[0, 2, 4, 6], [0, 0.5, 3], [1], [0, 3, 7]],
        [["t1", "t3", "t5"], ["t9", "t10", "t11"], ["t1"], ["t2", "t4"]],
        [["2020-01-03", "2020-01-01"], ["2020-01-01", "2020-01-02"], ["later"], ["2020-01-01", "2020-01-09"]],
    ],
    ids=["numbers", "dates", "events", "numbered text", "dates among text"],
)
def test_the_gaps_in_sequences_are_judged_on_all_ranks_together(steps):
    frame, graphs = sequences(steps), ([[0]], [[0, 1], [0, 0]])
    cuts = [0, 0, *np.cumsum(list(map(len, steps)))]

    def fit(own, **comm):
        own = own.set_axis(own.index.remove_unused_levels())
        return list(map(contents, bayesnet.dynamic.fit(own, graphs, **comm)))

    assert unanimous(lambda comm: fit(share(frame, comm, cuts), comm=comm), 5) == fit(frame)


def test_dynamic_learning_and_scoring_are_those_of_one_process():
    parts = [part.sort_values("x1") for part in (FRAME[start::30] for start in range(30))]

    def both(own, **comm):
        graphs = bayesnet.dynamic.learn(own, method="hill-climb", **comm)
        return [graph.arcs for graph in graphs], bayesnet.dynamic.score(own, graphs, **comm)

    assert unanimous(lambda comm: both(share(parts, comm, [0, 0, 20, 21, 30]), comm=comm)) == both(parts)


CODES = np.random.default_rng(0).integers(2, size=(900, 5))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda own, odd, c: bayesnet.learn(own.assign(x1=None) if odd else own, comm=c), "missing value"),
        (lambda own, odd, c: bayesnet.learn(own, seed=int(odd), comm=c), "disagree on seed"),
        (lambda own, odd, c: bayesnet.learn(own.iloc[:, int(odd) :], comm=c), "disagree on columns"),
        (lambda own, odd, c: bayesnet.score(share(CODES, c) - odd, CHAIN, comm=c), "the code -1"),
        (lambda own, odd, c: bayesnet.score([], CHAIN, comm=c), "no rows"),
        (lambda own, odd, c: bayesnet.entropy("text" if odd else own, 0, comm=c), "must be a DataFrame"),
        (lambda own, odd, c: bayesnet.entropy(own, "x9" if odd else "x0", comm=c), "unknown variable"),
        (lambda own, odd, c: bayesnet.mutual_information(own, 0, 1 + odd, comm=c), "disagree on y"),
        (lambda own, odd, c: bayesnet.ci_test(own, 0, 1, kind="?" if odd else "g2", comm=c), "kind"),
        (lambda own, odd, c: bayesnet.expected_entropy(own, 0, exact=odd, comm=c), "disagree on exact"),
        (lambda own, odd, c: bayesnet.local_score(own, 0, [], ess=1 - odd, comm=c), "must be positive"),
        (lambda own, odd, c: bayesnet.marginal_likelihood(own, [0], ess=1 + odd, comm=c), "disagree on ess"),
        (lambda own, odd, c: bayesnet.fit(own, CHAIN | CHAIN.T & odd, comm=c), "cycle"),
        (lambda own, odd, c: bayesnet.fit(own, CHAIN & odd, comm=c), "disagree on dag"),
        (lambda own, odd, c: bayesnet.max_entropy_violations(own, CHAIN & odd, CHAIN, comm=c), "on learned"),
        (lambda own, odd, c: bayesnet.held_out_log_likelihood(own, CHAIN & odd, own, comm=c), "on graph"),
        (lambda own, odd, c: bayesnet.dynamic.learn(7 if odd else [own], comm=c), "at least one table"),
        (lambda own, odd, c: bayesnet.dynamic.learn([own], tabu=int(odd), comm=c), "disagree on tabu"),
        (lambda own, odd, c: bayesnet.dynamic.learn(sequences([[1, 2]]), comm=c), "s0 is on several ranks"),
        (
            lambda own, odd, c: bayesnet.dynamic.learn(
                share(sequences(["ab", "a", "b", "ba"]), c, [0, 2, 3, 4, 6]), comm=c
            ),
            "the other way round",
        ),
    ],
)
def test_what_one_rank_refuses_all_refuse(call, message, no_rank_ends_the_job):
    assert message in refusal(lambda c: call(share(FRAME, c), c.Get_rank() == 3, c), no_rank_ends_the_job)


def test_limits_are_refused_on_all_ranks(no_rank_ends_the_job):
    def learn(comm):
        return bayesnet.learn(share(np.arange(1_800).reshape(900, 2), comm), comm=comm)

    with overridden(dataset, _MAX_TABLE_COUNTS=0):
        assert "too many states" in refusal(learn, no_rank_ends_the_job)
    with overridden(tables, MOST_ROWS=899):
        assert "too many rows" in refusal(learn, no_rank_ends_the_job)


def test_all_ranks_refuse_a_graph_that_is_too_dense_for_ges(no_rank_ends_the_job):
    def learn(comm):
        return bayesnet.learn(share(FRAME, comm), method="ges", comm=comm)

    with overridden(equivalence_class, MOST_PARENT_SETS=1):
        assert "too dense for ges" in refusal(learn, no_rank_ends_the_job)


@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError, SystemExit])
@pytest.mark.parametrize("method", ["hill-climb", "pc", "exact"])
def test_an_exception_while_counts_are_summed_ends_the_search(method, error):
    def learn(comm):
        with pytest.raises(error, match="as raised") as raised:
            bayesnet.learn(share(FRAME, comm), method=method, comm=comm)
        return "_count_on_ranks" in [frame.name for frame in traceback.extract_tb(raised.tb)]

    with mock.patch.object(dataset, "count_batch", side_effect=error("as raised")) as count_batch:
        assert unanimous(learn)
    assert count_batch.call_count == 4


def test_real_ranks_that_count_in_different_ways_agree_and_ctrl_c_on_one_ends_all(mpiexec):
    done = mpiexec(
        2,
        """
        import itertools, math, signal
        import numpy as np
        from mpi4py import MPI
        from twinbench import bayesnet
        from twinbench.impl.bayesnet.counting import dataset

        comm, network = MPI.COMM_WORLD, bayesnet.random_network(12)
        codes = network.sampler(network.model, 2_000, 0).T
        own = codes[700:] if comm.rank else codes[:700]
        dataset.MAX_BITSET_STATES = 32 * comm.rank
        found = bayesnet.learn(own, method="hill-climb", comm=comm)
        assert found.arcs == bayesnet.learn(codes, method="hill-climb").arcs != []
        entropy = bayesnet.entropy(own, 0, range(1, 12), comm=comm)
        assert math.isclose(entropy, bayesnet.entropy(codes, 0, range(1, 12)), rel_tol=1e-12)

        def count_batch(*arguments, count=dataset.count_batch, calls=itertools.count()):
            if comm.rank and next(calls) == 5:
                signal.signal(signal.SIGINT, signal.default_int_handler)
                signal.raise_signal(signal.SIGINT)
            count(*arguments)

        dataset.count_batch = count_batch
        bayesnet.learn(own, method="hill-climb", comm=comm)
        """,
        status=128 + signal.SIGINT,
    )
    assert "rank 1 was interrupted" in done.stderr
