"""The four Gaussian scores and Fisher's z, against bnlearn and against their definitions on the rows."""

import itertools
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from twinbench import bayesnet
from twinbench.core.bayesnet.settings import GAUSSIAN_KINDS
from twinbench.impl.bayesnet import moments
from twinbench.impl.jit.thresholds import overridden

ROW = np.arange(1, 16)
WAVES = pd.DataFrame({"a": np.sin(ROW)}).assign(
    b=lambda d: 5 + 3 * np.cos(2 * ROW) + d.a,
    c=lambda d: np.sin(ROW**2) + d.a - d.b / 2,
    d=lambda d: 100 + 0.1 * np.cos(ROW**3) + 0.05 * d.c,
)
PARENTS = {"a": [], "b": ["a"], "c": ["a", "b"], "d": ["c"]}
ARCS = [(parent, child) for child, parents in PARENTS.items() for parent in parents]

# bnlearn 5.1: score(dag, WAVES, type, iss.mu = ess, by.node = TRUE), with loglik-g, aic-g, bic-g and bge.
BNLEARN = {
    ("loglik", 1): [-16.22221359878, -32.07167567072, -13.28906267605, 19.65260816449],
    ("aic", 1): [-18.22221359878, -35.07167567072, -17.28906267605, 16.65260816449],
    ("bic", 1): [-18.93026379989, -36.13375097237, -18.70516307825, 15.59053286284],
    ("bge", 1): [-19.13534894250, -40.47503604157, -21.74337338069, 3.55890965777],
    ("bge", 2.5): [-18.42141916101, -39.23029536182, -20.97399887844, 1.79819104252],
}


@pytest.mark.parametrize(("kind", "ess"), BNLEARN)
def test_the_scores_are_those_of_bnlearn(twin, kind, ess):
    found = [twin.local_score(WAVES, *family, kind=kind, ess=ess) for family in PARENTS.items()]
    assert found == pytest.approx(BNLEARN[kind, ess], abs=1e-10)
    assert twin.score(WAVES, ARCS, kind=kind, ess=ess) == pytest.approx(sum(BNLEARN[kind, ess]), abs=1e-10)


def test_the_default_score_is_bic(twin):
    assert twin.score(WAVES, ARCS) == pytest.approx(sum(BNLEARN["bic", 1]))


@pytest.mark.parametrize(
    ("given", "z", "p"),  # bnlearn 5.1: ci.test("a", "c", given, WAVES, test = "zf")
    [
        ([], 1.09638074658, 0.272912186092),
        (["b"], 3.91704263875, 8.96418983279e-05),
        (["b", "d"], 3.75649970079, 0.000172306477369),
    ],
)
def test_fishers_z_is_that_of_bnlearn_and_has_the_sign_of_the_correlation(twin, given, z, p):
    assert twin.ci_test(WAVES, "a", "c", given) == pytest.approx((z, 12 - len(given), p), rel=1e-10)
    negated = twin.ci_test(WAVES.assign(a=-WAVES.a), "c", "a", given, kind="fisher-z")
    assert negated == pytest.approx((-z, 12 - len(given), p), rel=1e-10)


def test_the_fit_is_that_of_bnlearn_with_the_variance_of_maximum_likelihood(twin):
    model = twin.fit(WAVES, ARCS).model
    found = model.intercepts[2], *model.coefficients[2], np.sqrt(model.variances[2] * 15 / 12)
    assert found == pytest.approx([0.89301509829, 1.24053901349, -0.714558467562, 0.648559829321], rel=1e-10)


def test_the_loglik_is_below_the_maximum_by_a_function_of_the_numbers_of_parents(twin):
    shortfall = sum(15 / 2 * np.log(15 / (14 - k)) - (k + 1) / 2 for k in map(len, PARENTS.values()))
    greatest = 15 * twin.held_out_log_likelihood(WAVES, ARCS, WAVES)
    assert twin.score(WAVES, ARCS, kind="loglik") == pytest.approx(greatest - shortfall, abs=1e-9)


def test_bge_is_the_product_of_sequential_predictions(twin):
    rows, total = WAVES[["a", "b", "c"]].to_numpy(), 0
    mean, weight, scale = rows.mean(axis=0), 2.5, np.eye(3) * 2.5 / 3.5
    for degrees, row in enumerate(rows, 3):  # The Wishart's degrees, less the variables, plus 1.
        total += stats.multivariate_t(mean, scale * (weight + 1) / (weight * degrees), degrees).logpdf(row)
        scale = scale + weight / (weight + 1) * np.outer(row - mean, row - mean)
        mean, weight = (weight * mean + row) / (weight + 1), weight + 1
    assert twin.score(rows, np.triu(np.ones((3, 3)), 1), kind="bge", ess=2.5) == pytest.approx(
        total, abs=1e-9
    )


@pytest.mark.parametrize("kind", GAUSSIAN_KINDS)
def test_dags_score_the_same_exactly_if_they_are_equivalent(twin, kind):
    pairs, by_class = list(itertools.combinations(range(4), 2)), {}
    for order, kept in itertools.product(
        itertools.permutations(range(4)), [(0, 1, 3, 5), (0, 3, 5), range(6)]
    ):
        dag = np.zeros((4, 4), bool)
        dag[*np.array(order)[np.array(pairs)[list(kept)]].T] = True
        by_class.setdefault(bayesnet.cpdag(dag).tobytes(), []).append(
            twin.score(WAVES.values, dag, kind=kind)
        )
    assert max(map(np.ptp, by_class.values())) < 1e-10
    assert np.diff(sorted(map(min, by_class.values()))).min() > 1e-6


@pytest.mark.parametrize("blocks", [{}, {"BLOCK_CELLS": 1, "FEWEST_BLOCK_ROWS": 4}])
def test_a_large_offset_costs_no_digits(twin, blocks):
    exact = np.round(WAVES[["a", "b", "c"]] * 64) / 64
    with overridden(moments, **blocks):
        moved = exact + np.array([2.0**45, -(2.0**40), 0])  # No value is rounded.
        for kind in GAUSSIAN_KINDS:
            assert twin.score(moved, ARCS[:3], kind=kind) == pytest.approx(
                twin.score(exact, ARCS[:3], kind=kind), abs=1e-10
            )
        fitted = twin.fit(moved[["a"]], [[0]]).model
    values = list(map(Fraction, moved.a))
    mean = sum(values) / 15
    assert fitted.intercepts[0] == float(mean)
    assert fitted.variances[0] == pytest.approx(
        float(sum((each - mean) ** 2 for each in values) / 15), rel=1e-14
    )


def test_columns_may_have_any_scales(twin):
    scales = np.array([1e-250, 1e250, 1e-9, 3e7])
    shift = -15 * np.log(scales).sum()
    assert twin.score(WAVES * scales, ARCS) == pytest.approx(sum(BNLEARN["bic", 1]) + shift, abs=1e-9)
    assert twin.ci_test(WAVES * scales, "a", "c", ["b"]).statistic == pytest.approx(3.91704263875)
    # Where the prior's scale is negligible, a variable with l − 1 parents loses rows + 2 + l times the log.
    far, further = (
        twin.local_score(WAVES * scale, "a", [], kind="bge", continuous=True) for scale in (1e100, 1e200)
    )
    assert far - further == pytest.approx(18 * np.log(1e100))


def test_only_the_family_must_have_full_rank(twin):
    wide = WAVES.assign(
        constant=0.5, copy=WAVES.a, gap=np.nan, word="w", **{f"x{i}": WAVES.b for i in range(20)}
    )
    assert twin.local_score(wide, "c", ["copy", "x7"]) == pytest.approx(BNLEARN["bic", 1][2])
    apart = twin.score(WAVES.assign(copy=WAVES.a), ARCS)
    assert apart == pytest.approx(sum(BNLEARN["bic", 1]) + BNLEARN["bic", 1][0])


def test_nearly_collinear_columns_get_the_score_of_their_residuals(twin):
    near = WAVES.assign(c=WAVES.a - WAVES.b + 1e-4 * WAVES.c)
    expected = BNLEARN["bic", 1][2] - 15 * np.log(1e-4)
    assert twin.local_score(near, "c", ["a", "b"]) == pytest.approx(expected, abs=1e-4)


def test_fishers_z_holds_its_level(twin):
    random, p_values = np.random.default_rng(0), []
    for _ in range(600):
        rows = random.normal(size=(20, 4))
        rows[:, :2] += rows[:, 2:] @ [[1, 2], [-1, 0.5]]
        p_values.append(twin.ci_test(rows, 0, 1, [2, 3]).p_value)
    assert stats.kstest(p_values, "uniform").pvalue > 0.01
