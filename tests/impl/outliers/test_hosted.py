"""Searches on more ranks than the tests can start."""

import numpy as np
import pytest

from twinbench import outliers
from twinbench.benchmarks.outliers.workloads import duplicates, sphere
from twinbench.benchmarks.scaling.hosting import each_rank, model
from twinbench.benchmarks.scaling.records import Link
from twinbench.core.outliers.generators import g3d, normal
from twinbench.verification.gate.plan import examples
from twinbench.verification.outliers.inputs import FOR_THE_REFERENCE

pytestmark = pytest.mark.filterwarnings("ignore:all .* ranks passed identical data")

NOW = 1_700_000_000_000_000_000
CASES = [
    *examples(FOR_THE_REFERENCE, 30, 8_000),
    (g3d(9_000), 10, 50),
    (sphere(5_000, 3, 0), 10, 8),
    (np.sign(duplicates(3_000, 6, 0)), 5, 3),
    (normal(900, 30), 10, 20),
    (normal(50, 2) * 1e-250, 3, 3),
    (np.vstack([normal(30, 2), normal(30, 2) * 1e-250]), 3, 3),
    (np.arange(60)[:, None] ** 2 + NOW * (np.arange(60)[:, None] % 3), 3, 2),
]


def uneven(rows, ranks, seed):
    return np.split(rows, np.sort(np.random.default_rng(seed).integers(len(rows) + 1, size=ranks - 1)))


def on(shares, function, *arguments, among=None):
    def call(comm):
        options = {"among": among[comm.Get_rank()]} if among else {}
        return function(shares[comm.Get_rank()], *arguments, **options, comm=comm)

    return each_rank(call, len(shares))


@pytest.mark.parametrize("number", range(len(CASES)))
def test_each_rank_gets_what_one_process_finds_for_its_rows(number):
    (points, n, k), ranks = CASES[number], (2, 3, 7)[number % 3]
    shares, wanted = uneven(points, ranks, number), outliers.weights(points, k)
    found = on(shares, outliers.weights, k)
    assert list(map(len, found)) == list(map(len, shares))
    assert np.concatenate(found) == pytest.approx(wanted, rel=1e-12, abs=0)
    found = on(uneven(points[::2], ranks, 1), outliers.weights, k, among=uneven(points[1:], ranks, 2))
    assert np.concatenate(found) == pytest.approx(
        outliers.weights(points[::2], k, among=points[1:]), rel=1e-12, abs=0
    )
    top = on(uneven(points, 7, number), outliers.top, n, k)[-1]
    assert np.array_equal(top.rows, np.argsort(-wanted, kind="stable")[:n])


def test_bad_arguments_of_weights_are_refused_on_every_rank():
    def complaint(comm):
        with pytest.raises(ValueError, match="disagree on among") as caught:
            outliers.weights(np.eye(3), 1, among=np.eye(3) if comm.Get_rank() else None, comm=comm)
        with pytest.raises(ValueError, match="k must be less than the number of rows, 6"):
            outliers.weights(np.eye(3), 6, comm=comm)
        return str(caught.value)

    assert len(set(each_rank(complaint, 2))) == 1


@pytest.mark.parametrize("solve", [outliers.top, outliers.weights])
def test_at_a_fixed_share_no_rank_receives_the_whole_input_or_works_much_more(solve):
    def busiest(ranks):
        cases = [(g3d(20_000, seed),) for seed in range(ranks)]
        return model(lambda points, comm: solve(points, k=3, comm=comm), cases, Link(1e-6, 1e9)).traffic

    few, many = busiest(3), busiest(12)
    assert many.bytes < 4 * 20_000 * 3 * 8
    assert 0 < many.work < 2 * few.work
