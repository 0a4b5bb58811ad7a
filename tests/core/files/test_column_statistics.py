import numpy as np
import pytest

from twinbench.benchmarks.scaling.hosting import each_rank
from twinbench.core.files.column_statistics import robust, standard
from twinbench.core.ranks import Ranks

NORMAL = np.random.default_rng(0).standard_normal(102)
VALUES = np.column_stack([NORMAL, 1e9 + NORMAL, np.full(102, 0.1), 0 * NORMAL, NORMAL > 1.5, -np.exp(NORMAL)])


@pytest.mark.parametrize("unit", [1, 2.0**-900, 2.0**900])
def test_centres_and_spreads_are_numpys_and_the_same_on_any_shares(unit):
    low, median, high = np.quantile(VALUES, [0.25, 0.5, 0.75], axis=0)
    deviations = VALUES.std(axis=0) * (np.ptp(VALUES, axis=0) > 0)
    wanted = {
        standard: (VALUES.mean(axis=0), deviations),
        robust: (median, np.where(high > low, high - low, deviations)),
    }
    shares = np.split(unit * VALUES, [0, 1, 60])
    for measure, (centres, spreads) in wanted.items():
        alone = np.array(measure(unit * VALUES, Ranks()))
        assert alone[0] / unit == pytest.approx(centres, rel=1e-13, abs=0)
        assert alone[1] / unit == pytest.approx(spreads, rel=1e-7, abs=0)
        for found in each_rank(lambda comm, f=measure: f(shares[comm.Get_rank()], Ranks(comm)), 4):
            assert np.array_equal(found, alone)
