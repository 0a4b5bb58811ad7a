"""Which data is continuous, which is refused, and that ranks decide and compute as one process does."""

import os
import subprocess
import sys
from decimal import Decimal
from unittest import mock

import numpy as np
import pandas as pd
import polars as pl
import pytest

from twinbench import bayesnet as bn
from twinbench.benchmarks.scaling.hosting import each_rank
from twinbench.core import ranks as rank_layer
from twinbench.core.bayesnet.settings import GAUSSIAN_KINDS
from twinbench.reference import bayesnet as reference

NETWORK = reference.random_gaussian_network(4, degree=2)
FRAME = NETWORK.sample(60)
ROW = np.arange(60)


def is_continuous(data, **options):
    return reference.fit(data, [], **options).continuous


CONTINUOUS = {
    "a frame": FRAME,
    "an array": FRAME.to_numpy(),
    "single precision": FRAME.to_numpy(np.float32),
    "lists": FRAME.to_numpy().tolist(),
    "polars": pl.DataFrame(FRAME.to_dict("list")),
    "nullable floats": FRAME.astype("Float64"),
    "objects": FRAME.astype(object),
    "decimals": FRAME.map(Decimal),
    "many whole numbers beside fractions": FRAME.assign(age=ROW // 2),
    "boxed whole numbers beside fractions": FRAME.assign(age=pd.Series(ROW, dtype=object)),
    "few rows with no repeats": [[0.5, 1], [1.5, 2], [2.5, 4]],
    "a fraction in the last row": pd.DataFrame({"dose": [*ROW[1:] % 3, 0.5]}),
    "floats too large for codes": FRAME.to_numpy() * 1e30,
}


@pytest.mark.parametrize("data", CONTINUOUS.values(), ids=CONTINUOUS)
def test_data_with_a_fraction_is_continuous(data):
    expected = np.asarray(data, np.float64)
    model = bn.fit(data, []).model
    assert model.intercepts == pytest.approx(expected.mean(axis=0))
    assert model.variances == pytest.approx(expected.var(axis=0))


def test_whole_numbers_and_categories_are_discrete_unless_they_are_meant_as_measurements():
    whole = FRAME.round()
    flags, doses = pd.DataFrame({"flag": ROW % 2 == 0}), pd.DataFrame({"dose": pd.Categorical(ROW % 3 / 2)})
    for data in whole, whole.astype(int), whole.abs().to_numpy(), flags, doses:
        assert not is_continuous(data)
        assert bn.fit(data, [], continuous=True).model.intercepts == pytest.approx(
            np.asarray(data, np.float64).mean(axis=0)
        )


def test_a_call_on_the_discrete_columns_of_a_mixed_table_is_discrete():
    mixed = FRAME.assign(coin=ROW % 2)
    assert reference.local_score(mixed, "coin", [], kind="loglik") == pytest.approx(60 * np.log(0.5))


PEOPLE = (FRAME * 15 + 100).round().astype(int)
PULSES = FRAME.assign(x0=PEOPLE.x0, x1=PEOPLE.x1 - 100)


def answers(rows, **options):
    return [bn.local_score(rows, 1, [0], kind="bic", **options), *bn.ci_test(rows, 0, 1, **options)]


@pytest.mark.parametrize(
    "form", [pd.DataFrame, np.asarray, lambda frame: pl.DataFrame(frame.to_dict("list"))]
)
def test_whole_numbers_in_a_continuous_table_are_measurements_in_every_call(form):
    data, r = form(PULSES), np.corrcoef(PULSES.x0, PULSES.x1)[0, 1]
    assert bn.ci_test(data, 0, 1).statistic == pytest.approx(57**0.5 * np.arctanh(r))
    families = [bn.local_score(data, child, [0] * (child == 1)) for child in range(4)]
    assert sum(families) == pytest.approx(bn.score(data, [(0, 1)]))
    assert on_ranks(answers, data) == pytest.approx(answers(data, continuous=True))


@pytest.mark.parametrize(
    "data",
    [PEOPLE, PEOPLE * 1e200, PEOPLE.to_numpy(float), PULSES.assign(sex=ROW % 2), PULSES.assign(site="a")],
)
def test_many_whole_numbers_stay_discrete_with_a_warning_until_their_kind_is_given(data):
    states = answers(data, continuous=False)
    with pytest.warns(UserWarning, match=r"the columns .* have over 20 different whole numbers"):
        assert [answers(data), on_ranks(answers, data)] == [states, pytest.approx(states)]
    assert bn.ci_test(data, 0, 1, continuous=True).dof == 57
    assert bn.ci_test(data, 0, 1, kind="g2") == bn.ci_test(data, 0, 1, kind="g2", continuous=False)


def test_a_table_of_many_whole_numbers_gets_a_warning_unless_the_score_is_for_states():
    for call in bn.learn, lambda data: bn.score(data, []), lambda data: bn.fit(data, []):
        with pytest.warns(UserWarning, match="'x0', 'x1', 'x2', 'x3' have over 20"):
            call(PEOPLE)
    assert not bn.learn(PEOPLE, kind="bdeu").continuous


@pytest.mark.parametrize(
    "data",
    [
        PEOPLE.to_numpy(),
        PEOPLE.astype("category"),
        PEOPLE.astype(str),
        PEOPLE.assign(x1=ROW % 3),
        PEOPLE.rank(method="dense"),
        PEOPLE.rank(method="dense").to_numpy() - 1,
        pl.DataFrame({"a": ROW, "b": ROW // 2, "nested": [{"x": 1, "y": 2}] * 60}),
    ],
    ids=["integer array", "categories", "words", "few states", "codes from 1", "codes from 0", "nested"],
)
def test_many_states_stay_discrete_if_the_table_shows_that_they_are_states(data):
    assert answers(data) == answers(data, continuous=False)
    assert on_ranks(answers, data) == pytest.approx(answers(data))


def test_the_input_is_not_changed(twin):
    rows = FRAME.to_numpy().copy()
    rows.flags.writeable = False
    assert twin.score(rows, NETWORK.adjacency) == pytest.approx(twin.score(FRAME, NETWORK))


def with_cell(value, row=-1):
    changed = FRAME.copy()
    changed.iloc[row, 2] = value
    return changed


SUMMED = FRAME.assign(total=FRAME.x0 + 1e-3 * FRAME.x2)
REFUSED_DATA = {
    r"columns \('x0', 'x1', 'x2', 'x3'\) with discrete ones \('sex'\).*pandas.cut.*continuous=True": (
        FRAME.assign(sex=ROW % 2)
    ),
    r"discrete ones \('sex'\), and": FRAME.assign(sex=ROW % 2 * 1.0),
    r"discrete ones \('site', 'flag', 'dose'\)": FRAME.assign(
        site=["a"] * 59 + ["b"], flag=ROW > 58, dose=pd.Categorical(ROW / 2)
    ),
    r"discrete ones \(4\)": np.column_stack([FRAME, ROW % 3]),
    r"column 'x2' has a missing value \(NaN\)": with_cell(np.nan),
    "column 'x2' has a missing value": with_cell(np.nan).astype("Float64"),
    "the columns 'x2', 'gap' have a missing value": with_cell(np.nan, 0).assign(gap=np.nan),
    "column 'x2' has an infinite value": with_cell(-np.inf),
    "column 'x2' has a value beyond": with_cell(1.7e308),
    "constant column.*leave out 'one', 'tenth'": FRAME.assign(one=1, tenth=0.1),
}
REFUSED_CALLS = {
    "'x0', 'x2', 'total' are collinear.*Leave out one": lambda: bn.learn(SUMMED),
    "'x0', 'x1', 'a', 'b' are collinear.*Leave out 2": lambda: bn.learn(
        FRAME.assign(a=FRAME.x0, b=-FRAME.x1)
    ),
    "'x1', 'copy' are collinear": lambda: bn.learn(FRAME[:4].assign(copy=3 * FRAME.x1 + 1)),
    "'x0', 'total', 'x2' are collinear": lambda: bn.local_score(SUMMED, "x1", ["x0", "total", "x2"]),
    "'x2', 'x0', 'total' are collinear": lambda: bn.ci_test(SUMMED, "x0", "total", ["x2"]),
    "'x2', 'total', 'x0' are collinear": lambda: bn.fit(SUMMED, [("x2", "x0"), ("total", "x0")]),
    "too few rows for the columns 'x1', 'x2', 'x0' together: 3": lambda: bn.local_score(FRAME[:3], 0, [1, 2]),
    "Fisher's z of 'x0' and 'x1': 4": lambda: bn.ci_test(FRAME[:4], 0, 1, [2]),
    "too few rows to learn from continuous data: 3": lambda: bn.learn(FRAME[:3]),
    "more required parents than 4 rows": lambda: bn.learn(FRAME[:4], required=[(0, 3), (1, 3), (2, 3)]),
    "too many continuous variables": lambda: bn.score(np.full((2, 8001), 0.5), []),
    "no rows": lambda: bn.score(FRAME[:0], [], continuous=True),
    "must be numbers, unlike the columns 'site'": lambda: bn.learn(FRAME.assign(site="a"), continuous=True),
    "continuous data has no states": lambda: bn.learn(FRAME, states=[2] * 4, continuous=True),
    "not 'bdeu', which is for discrete data": lambda: bn.score(FRAME, [], kind="bdeu"),
    "not 'g2', which is for discrete data": lambda: bn.ci_test(FRAME, 0, 1, kind="g2"),
    "not 'fisher-z'.*continuous=True": lambda: bn.ci_test(FRAME.round(), 0, 1, kind="fisher-z"),
    "kind of score for continuous data": lambda: bn.learn(FRAME, kind="k2"),
    "no prior: leave ess out": lambda: bn.fit(FRAME, [], ess=1),
    "variance of 'x0' must be positive and finite": lambda: bn.fit(FRAME * 1e200, [], continuous=True),
    "xges is an option of the method ges": lambda: bn.learn(FRAME, xges=True),
    "must be of one kind": lambda: bn.kl(NETWORK, bn.random_network(4)),
    "p and q must have the same variables": lambda: bn.kl(NETWORK, bn.random_gaussian_network(3)),
    "only one has 'x3'": lambda: bn.held_out_log_likelihood(FRAME, [], FRAME.iloc[:, :3]),
    "prior must be a discrete network": lambda: bn.score([[0]], [[0]], kind="bde", prior=NETWORK),
    "initial must be a discrete network": lambda: bn.dynamic.load(NETWORK, NETWORK),
    "BIF holds only discrete networks": lambda: NETWORK.save("never-written.bif"),
}


@pytest.mark.parametrize("message", REFUSED_DATA)
def test_faulty_data_is_refused_by_the_names_of_its_columns(twin, message):
    for call in twin.learn, lambda data: twin.score(data, []), lambda data: twin.fit(data, []):
        with pytest.raises(ValueError, match=message):
            call(REFUSED_DATA[message])


@pytest.mark.parametrize("message", REFUSED_CALLS)
def test_the_error_names_the_cause(message):
    with pytest.raises(ValueError, match=message):
        REFUSED_CALLS[message]()


@pytest.mark.parametrize("data", [FRAME, FRAME.abs().to_numpy()], ids=["frame", "array"])
@pytest.mark.parametrize(
    "call",
    [
        lambda data: bn.entropy(data, 0),
        lambda data: bn.mutual_information(data, 0, 1),
        lambda data: bn.expected_entropy(data, 0),
        lambda data: bn.marginal_likelihood(data, [0]),
        lambda data: bn.max_entropy_violations(data, [], []),
        lambda data: bn.dynamic.learn([data]),
    ],
)
def test_functions_of_counts_refuse_measurements(call, data):
    with pytest.raises(ValueError, match="takes only discrete data"):
        call(data)


CUTS = [0, 0, 40, 41, 60]


def on_ranks(call, data):
    """The outcome, which must be the same on 4 ranks, of which one has no row and one has a single row."""

    def attempt(comm):
        try:
            return call(data[slice(*CUTS[comm.Get_rank() :][:2])], comm=comm)
        except ValueError as error:
            return str(error)

    with mock.patch.object(rank_layer, "end_job") as end_job:
        first, *others = each_rank(attempt, 4)
    end_job.assert_not_called()
    assert all(other == first for other in others)
    return first


@pytest.mark.parametrize(
    "data",
    [
        FRAME,
        FRAME.to_numpy() * [1e-80, 1e80, 1, 1] + [0, 0, 1e6, 0],
        FRAME.round().assign(x1=[*ROW[1:], 0.5]),
    ],
    ids=["plain", "scales", "one fraction"],
)
def test_ranks_give_the_answers_of_one_process(data):
    def everything(rows, **comm):
        said = {"continuous": True, **comm}
        model = bn.fit(rows, NETWORK.adjacency, **said).model
        return [
            *(bn.score(rows, NETWORK.adjacency, kind=kind, **said) for kind in GAUSSIAN_KINDS),
            bn.local_score(rows, 1, [], **comm),
            *bn.ci_test(rows, 0, 1, [3], **said),
            bn.held_out_log_likelihood(rows, NETWORK.adjacency, rows[::-1], **said),
            *np.concatenate(model.coefficients),
            *model.intercepts,
            *model.variances,
        ]

    assert on_ranks(everything, data) == pytest.approx(everything(data), rel=1e-9, abs=0)


@pytest.mark.parametrize("message", REFUSED_DATA)
def test_ranks_refuse_in_the_words_of_one_process(message):
    with pytest.raises(ValueError, match=message) as alone:
        bn.score(REFUSED_DATA[message], [])
    assert on_ranks(lambda rows, comm: bn.score(rows, [], comm=comm), REFUSED_DATA[message]) == str(
        alone.value
    )


@pytest.mark.parametrize("method", ["auto", "pc"])
def test_ranks_learn_the_graph_of_one_process(method):
    expected = bn.learn(FRAME, method=method).arcs
    assert on_ranks(lambda rows, comm: bn.learn(rows, method=method, comm=comm).arcs, FRAME) == expected != []


def test_ranks_count_the_values_of_a_column_together():
    data = FRAME.assign(age=ROW // 2, site=ROW // 41)  # No share has over 20 ages, or two sites.
    assert "discrete ones ('site')" in on_ranks(lambda rows, comm: bn.score(rows, [], comm=comm), data)


def test_continuous_scores_tests_and_fits_compile_nothing(tmp_path):
    program = """if True:
        import numpy as np
        from numba.core import event
        from twinbench import bayesnet
        rows = np.random.default_rng(0).normal(size=(20, 3))
        with event.install_recorder("numba:compile") as compiled:
            network = bayesnet.fit(rows, [(0, 1)])
            bayesnet.score(rows, network), bayesnet.ci_test(rows, 0, 1, [2]), bayesnet.kl(network, network)
            before = len(compiled.buffer)
            network.sample(1)
        assert before == 0 < len(compiled.buffer)
    """
    subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, check=True
    )


@pytest.mark.parametrize("row", [0, 191, 199])
def test_every_row_of_a_long_array_is_checked(row):
    rows = np.column_stack([np.arange(200.0), np.zeros(200)])
    rows[row, 1] = 0.5
    assert bn.fit(rows, []).model.intercepts == pytest.approx([99.5, 0.0025])
    rows[row, 0] = np.nan
    with pytest.raises(ValueError, match="column 0 has a missing value"):
        bn.fit(rows, [])


@pytest.mark.parametrize("continuous", [True, False])
def test_a_learner_loads_only_the_kernels_of_its_kind_of_data(continuous):
    program = f"""if True:
        import sys
        from twinbench import bayesnet
        network = bayesnet.{"random_gaussian_network" if continuous else "random_network"}(5)
        for method in "auto", "pc":
            bayesnet.learn(network.sample(200), method=method)
        modules = [module for name, module in sys.modules.items() if name.startswith("twinbench.impl")]
        values = [value for module in modules for value in vars(module).values()]
        print(*(value.__module__ for value in values if getattr(value, "signatures", None)))
    """
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert any(word in loaded for word in ("gaussian", "regression", "fisher")) == continuous
    assert any(word in loaded for word in ("counting", "discrete", "g2")) != continuous
