"""DataFrames of every library, and their columns of every type."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from twinbench import bayesnet

COLUMNS = {
    "year": [2024, 2023, 2024, 2022],
    "change": [-1, 1, 1, -1],
    "word": ["b", "a", "é", "b"],
    "flag": [True, False, False, True],
    "whole": [1.0, 3.0, 3.0, 3.0],
    "day": [datetime.datetime(2024, 1, day) for day in (2, 1, 1, 2)],
}
CHAIN = np.eye(len(COLUMNS), k=1, dtype=bool)


@pytest.mark.parametrize("words", [pl.String, pl.Categorical])
def test_polars_gives_what_pandas_gives(twin, words):
    ours, theirs = pl.DataFrame(COLUMNS).cast({"word": words}), pd.DataFrame(COLUMNS)
    found, wanted = twin.fit(ours, CHAIN), twin.fit(theirs, CHAIN)
    assert (found.names, found.labels) == (wanted.names, wanted.labels)
    assert twin.score(ours, CHAIN) == twin.score(theirs, CHAIN)
    assert twin.ci_test(ours, "year", "word") == twin.ci_test(theirs, "year", "word")
    assert twin.learn(ours).names == tuple(COLUMNS)
    graphs = twin.dynamic.learn([ours, ours[1:]], restarts=0)
    assert twin.dynamic.score([ours, ours[1:]], graphs) == twin.dynamic.score([theirs, theirs[1:]], graphs)


def test_an_arrow_table_gives_what_pandas_gives():
    table = pytest.importorskip("pyarrow").table(COLUMNS)
    assert bayesnet.score(table, CHAIN) == bayesnet.score(pd.DataFrame(COLUMNS), CHAIN)


def test_an_enum_declares_its_states_and_so_does_states():
    sizes = pl.DataFrame({"size": ["small", "large"]}).cast(pl.Enum(["small", "medium", "large"]))
    assert bayesnet.fit(sizes, [[0]]).labels == (("small", "medium", "large"),)
    assert bayesnet.fit(pl.DataFrame({"code": [0, 2]}), [[0]], states=[4]).labels == ((0, 1, 2, 3),)


@pytest.mark.parametrize("values", [[1, None], ["a", None], [True, None], [1.0, np.nan]])
def test_a_null_of_polars_is_a_missing_value_in_the_columns_that_are_used(values):
    frame = pl.DataFrame({"gap": values, "full": [0, 1]})
    assert bayesnet.entropy(frame, "full") == pytest.approx(np.log(2))
    with pytest.raises(ValueError, match="'gap' has a missing value"):
        bayesnet.learn(frame)


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame({"dose": [1.0, 0.25]}),
        pl.DataFrame({"dose": [Decimal("1.00"), Decimal("0.25")]}),
        pd.DataFrame({"dose": [1, 0.25]}, dtype=object),
    ],
)
def test_fractions_are_measurements_in_every_type(frame):
    with pytest.raises(ValueError, match="'dose' holds measurements"):
        bayesnet.learn(frame, continuous=False)


@pytest.mark.filterwarnings("ignore:.*different whole numbers")
def test_independent_whole_measurements_get_no_arc():
    values = np.random.default_rng(0).normal([100, 7000, -20], [40, 2000, 10], (300, 3)).round()
    assert bayesnet.learn(pd.DataFrame(values.astype(int))).arcs == []


@pytest.mark.filterwarnings("ignore:.*different whole numbers")
def test_a_file_of_whole_measurements_gets_no_arc(shared):
    assert bayesnet.learn(pd.read_csv(shared / "faults/files/table-whole-measurements.csv")).arcs == []
