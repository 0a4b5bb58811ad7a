import math
from dataclasses import replace
from operator import attrgetter

import numpy as np
import pytest
from scipy import stats

from tests.studies import ERROR, study
from twinbench.benchmarks.studies.means import mean_of, summary
from twinbench.benchmarks.studies.records import Ending, Quantity, Run
from twinbench.benchmarks.studies.significance import Finding, holm, ranking


def findings(made, measure=ERROR):
    return [pair.finding for pair in ranking(made, measure).pairs]


def test_means_and_intervals_are_students():
    values = [3.0, 5.0, 4.0, 9.0]
    (row, _) = summary(study({"a": values}))
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert (row["contender"], row["truth"], row["rows"], row["measure"]) == ("a", "truth 0", 100, "error")
    assert [row[key] for key in ("mean", "sd", "n", "low", "high")] == pytest.approx(
        [5.25, np.std(values, ddof=1), 4, low, high]
    )


def test_the_spread_of_a_pooled_mean_is_between_seeds_and_not_between_truths():
    found = mean_of(study({"a": [1, 101, 3, 103]}, truths=2).cells, "a", ERROR)
    assert (found.mean, found.sd) == pytest.approx((52, math.sqrt(2)))


def test_an_rmse_is_a_root_mean_square_and_a_full_share_has_an_interval():
    assert mean_of(study({"a": [3, 4]}).cells, "a", replace(ERROR, average="rms")).mean == math.sqrt(12.5)
    share = mean_of(study({"a": [1] * 20}).cells, "a", replace(ERROR, average="share"))
    assert (share.low, share.high) == pytest.approx((20 / (20 + 1.96**2), 1), abs=1e-4)


def test_a_contender_that_fails_its_hard_cells_gets_no_mean_and_is_last_there():
    made = study({"quitter": [0, 0] + [None] * 10, "steady": [1, 1] + [1e9] * 10})
    found, ranks = mean_of(made.cells, "quitter", ERROR), ranking(made, ERROR)
    assert (found.mean, found.n, found.unfinished, found.mean_of_finished) == (None, 2, 10, 0)
    assert ranks.ranks == pytest.approx({"steady": 14 / 12, "quitter": 22 / 12})
    assert ranks.pairs[0][2:5] == (2, 0, 10)
    assert findings(made) == [Finding.WORSE]


def test_a_peer_that_declines_every_cell_is_absent_and_one_that_fails_them_is_not():
    made = study({"Mine": [1] * 8, "without R": [None] * 8, "broken": [None] * 8})
    for cell in made.cells:
        cell.runs["without R"] = Run(Ending.DECLINED, "Rscript is not installed")
    kept = made.without_idle_peers()
    assert (kept.ranked, kept.absent) == (
        ["Mine", "broken"],
        ["without R did not run: Rscript is not installed."],
    )


def test_an_undefined_value_is_the_worst_possible_and_beats_a_failure():
    precision, unbounded = Quantity("precision", "higher", bounds=(0, 1)), Quantity("precision", "higher")
    made = study({"empty": [math.nan], "good": [0.9], "poor": [0.0], "broken": [None]}, measure=precision)
    assert ranking(made, precision).ranks == {"good": 1, "empty": 2.5, "poor": 2.5, "broken": 4}
    assert ranking(made, unbounded).ranks == {"good": 1, "poor": 2, "empty": 3, "broken": 4}
    assert mean_of(made.cells, "empty", precision)[:3] == (None, None, 0)
    alone = study({"empty": [math.nan] * 8, "good": [0.9] * 8}, measure=precision)
    assert findings(alone, precision) == [Finding.WORSE]


def test_an_interval_ends_at_the_bounds_of_its_measure():
    made = study({"high": [1, 1, 0.9], "low": [0, 0, 0.1]})
    half = stats.t.ppf(0.975, 2) / 30
    high, low = (mean_of(made.cells, name, replace(ERROR, bounds=(0, 1))) for name in ("high", "low"))
    assert (high.low, high.high, low.low, low.high) == pytest.approx((29 / 30 - half, 1, 0, 1 / 30 + half))
    assert mean_of(made.cells, "high", ERROR).high > 1


def test_rounding_decides_neither_an_error_near_0_nor_the_order_of_equal_gains():
    made = study({"a": [2e-16] * 10, "b": [0] * 10, "c": [1e-6] * 10})
    assert findings(made, replace(ERROR, resolution=1e-9)) == [Finding.NO_DIFFERENCE, Finding.BETTER]
    tenths = {"a": [3, 7, 9, 8, 3, 0, 1, 6], "b": [2, 6, 8, 7, 1, 1, 2, 3]}
    (pair,) = ranking(study({name: np.divide(each, 10) for name, each in tenths.items()}), ERROR).pairs
    assert pair.p_value == pytest.approx(stats.wilcoxon(*tenths.values()).pvalue)


def test_the_tests_are_scipys_with_holms_correction():
    values = np.random.default_rng(0).normal([0, 1, -1, 0], size=(30, 4)).T
    found = ranking(study(dict(zip("abcd", values, strict=True))), ERROR)
    assert found.friedman == pytest.approx(stats.friedmanchisquare(*values).pvalue)
    assert [found.ranks[name] for name in "abcd"] == pytest.approx(
        stats.rankdata(values, axis=0).mean(axis=1)
    )
    assert [each.p_value for each in found.pairs] == pytest.approx(
        [stats.wilcoxon(values[0], other).pvalue for other in values[1:]]
    )
    assert [each.finding for each in found.pairs] == [Finding.BETTER, Finding.WORSE, Finding.NO_DIFFERENCE]
    assert found.of("b")[0].finding is Finding.WORSE
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    # Demšar's table has q = 2.569 for four contenders.
    assert found.critical_difference == pytest.approx(2.569 * math.sqrt(20 / 180), rel=1e-3)


def test_identical_contenders_and_rounding_errors_do_not_differ():
    values = np.arange(1.0, 91)
    found = ranking(study({"a": values, "b": values, "c": values * (1 + 1e-13)}), ERROR)
    assert (found.friedman, set(found.ranks.values())) == (1, {2})
    assert [each[2:] for each in found.pairs] == [(0, 90, 0, 1, 1, Finding.NO_DIFFERENCE)] * 2


def test_noise_alone_is_significant_no_more_often_than_the_level():
    random = np.random.default_rng(1)
    draws = (random.poisson([2, 20, 200] * 10, (4, 30)) for _ in range(200))
    claims = [
        set(findings(study(dict(zip("abcd", each, strict=True))))) != {Finding.NO_DIFFERENCE}
        for each in draws
    ]
    assert stats.binomtest(sum(claims), len(claims), 0.05, alternative="greater").pvalue > 0.05


def test_a_few_differences_among_many_ties_are_not_significant():
    assert stats.wilcoxon([1] * 4 + [0] * 86).pvalue < 0.05
    (pair,) = ranking(study({"a": [0] * 90, "b": [1] * 4 + [0] * 86}), ERROR).pairs
    assert (pair.p_value, pair.finding) == (0.125, Finding.NO_DIFFERENCE)


def test_too_few_units_are_called_so():
    assert findings(study({"a": [0] * 5, "b": [1] * 5})) == [Finding.TOO_FEW]
    assert findings(study({"a": [0] * 6, "b": [1] * 6})) == [Finding.BETTER]
    assert findings(study({"a": [0] * 6, "b": [1] * 6, "c": [2] * 6})) == [Finding.TOO_FEW] * 2
    assert ranking(study({"a": [0] * 40, "b": [1] * 40}, truths=2), ERROR, attrgetter("truth")).units == 2


def test_seeds_that_repeat_one_input_count_once():
    made = study({"a": [0] * 20, "b": [1] * 20})
    for cell in made.cells:
        cell.unit = "the same"
    assert findings(made) == [Finding.TOO_FEW]
    assert mean_of(made.cells, "a", ERROR).low is None


def test_a_steady_few_per_cent_of_time_is_no_finding():
    seconds = {"a": [1.0] * 20, "b": [1.05] * 20, "c": [2.0] * 20}
    made = study({name: [0] * 20 for name in seconds}, seconds=seconds)
    assert findings(made, made.measures[1]) == [Finding.NO_DIFFERENCE, Finding.BETTER]
