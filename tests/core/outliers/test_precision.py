import datetime
import math
from fractions import Fraction
from operator import sub

import numpy as np
import pandas as pd
import polars as pl
import pytest

from twinbench import outliers
from twinbench.reference import outliers as reference

twins = pytest.mark.parametrize("twin", [outliers, reference], ids=["tuned", "reference"])

NOW = 1_700_000_000_000_000_001
"""A Unix time in nanoseconds."""
STEPS = [0, 10, 20, 31, 45, 47, 90, 200]


def exact(rows, k, among=None):
    """By rational differences. A row leaves out one that equals it."""

    def weight(row):
        gaps = (map(sub, map(Fraction, row), map(Fraction, other)) for other in among or rows)
        distances = sorted(math.hypot(*gap) for gap in gaps)
        return sum(distances[distances[0] == 0 :][:k])

    return np.array([weight(row) for row in rows])


CASES = {
    "near": [[NOW + step, step % 7] for step in STEPS],
    "negative": [[-NOW - step, 2**63 - 1 - step] for step in STEPS],
    "with zeros": [[NOW + step, 1] for step in STEPS] + [[0, 1], [0, 1], [3, 1], [7, 2]],
    "far apart": [
        [start + step * n, n] for n, start in enumerate([-(2**63), NOW, 5 * NOW], 1) for step in STEPS
    ],
    "beyond 64 bits": [[10**25 * side + step, 0] for side in (1, 3) for step in STEPS],
    "beside floats": [[NOW + step, step / 3] for step in STEPS],
    "tiny": [[start, step * 1e-200] for start in (0.5, 1.0) for step in STEPS],
    "tiny pairs": [[start, step * 1e-200] for start in STEPS for step in (1, 2 + start)],
    "tinier still": [[step * unit, 1 / unit] for unit in (1e-10, 1e-150, 1e-280) for step in STEPS],
}


@twins
@pytest.mark.parametrize("rows", CASES.values(), ids=CASES)
def test_no_difference_is_lost(twin, rows):
    wanted = exact(rows, 2)
    assert twin.weights(rows, 2) == pytest.approx(wanted, rel=1e-12, abs=0)
    new, others = rows[::2], rows[1::2]
    assert twin.weights(new, 2, among=others) == pytest.approx(exact(new, 2, others), rel=1e-12, abs=0)
    for method in "auto", "solving-set":
        found = twin.top(rows, len(rows) - 2, 2, method=method)
        assert found.weights == pytest.approx(np.sort(wanted)[:1:-1], rel=1e-12, abs=0)
        assert found.weights == pytest.approx(wanted[found.rows], rel=1e-12, abs=0)
    flagged = twin.Detector(3, 2).fit_predict(rows) == -1
    assert np.array_equal(flagged, wanted > np.sort(wanted)[-4])


@pytest.mark.parametrize(
    "form",
    [
        lambda times, sizes: np.column_stack([times, sizes]),
        lambda times, sizes: np.column_stack([times, sizes]).astype(np.uint64) + np.uint64(2**63),
        lambda times, sizes: pd.DataFrame({"size": sizes * 1.0, "time": times}),
        lambda times, sizes: pd.DataFrame({"size": sizes * 1.0, "time": pd.array(times, "Int64")}),
        lambda times, sizes: pl.DataFrame({"size": sizes * 1.0, "time": times}),
        lambda times, sizes: pl.DataFrame({"size": sizes, "time": pl.Series(times, dtype=pl.Int128)}),
    ],
)
def test_large_integers_are_exact_in_every_form(form):
    times, sizes = np.array(CASES["near"]).T
    assert outliers.weights(form(times, sizes), 2) == pytest.approx(exact(CASES["near"], 2), rel=1e-15)


@pytest.mark.parametrize("seed", range(20))
def test_the_twins_agree_on_random_groups_of_large_integers_and_of_tiny_values(seed):
    """The tuned twin shifts and rescales all points, and the reference scales each pair."""
    random = np.random.default_rng(seed)
    group, steps = random.integers(4, size=120), random.integers(50, size=(120, 3))
    large = random.integers(-(2**62), 2**62, size=(4, 3))[group] + steps
    tiny = (
        random.integers(2, size=(4, 3))[group]
        + steps * 10.0 ** random.integers(-300, -100, size=(4, 3))[group]
    )
    for points in large, tiny:
        for k in 3, 40:
            wanted = reference.weights(points, k)
            assert outliers.weights(points, k) == pytest.approx(wanted, rel=1e-10, abs=0)
            assert outliers.top(points, 5, k).weights == pytest.approx(
                np.sort(wanted)[:-6:-1], rel=1e-10, abs=0
            )
            among = reference.weights(points[:70], k, among=points[50:])
            assert outliers.weights(points[:70], k, among=points[50:]) == pytest.approx(
                among, rel=1e-10, abs=0
            )


def test_ranks_agree_on_large_integers(mpiexec):
    cases = [(rows, sorted(exact(rows, 2).tolist())[:-6:-1]) for rows in CASES.values()]
    mpiexec(
        2,
        f"""
        import numpy as np
        from mpi4py.MPI import COMM_WORLD as comm
        from twinbench import outliers

        for rows, wanted in {cases}:
            for cut in 0, 5:
                share = np.split(np.array(rows, object), [cut])[comm.rank]
                assert np.allclose(outliers.top(share, 5, 2, comm=comm).weights, wanted, rtol=1e-12, atol=0)
        """,
    )


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("kind", [datetime.timedelta, datetime.time, lambda day: datetime.date(2020, 1, day)])
def test_times_beside_numbers_are_refused_in_either_library(library, kind):
    frame = library.DataFrame({"size": [1.0, 2.0, 3.0], "when": [kind(1), kind(2), kind(9)]})
    with pytest.raises(TypeError, match=r"must hold real numbers, .* row 0, column 'when'"):
        outliers.weights(frame, 1)


@pytest.mark.parametrize("other", [1e-141, 3e-141, 1.0])
def test_tiny_values_that_can_be_squared_keep_the_solving_set_small(other):
    points = np.repeat([[1e-141], [other]], 20, axis=0)
    found, wanted = (twin.top(points, 1, 1, method="solving-set", m=1) for twin in (outliers, reference))
    assert found.solving_set.tolist() == wanted.solving_set.tolist()
    assert len(found.solving_set) < len(points)
