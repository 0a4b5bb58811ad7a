"""The gate on continuous data passes what is sound, and its own right answers are right."""

import itertools
import math
from contextlib import suppress
from functools import partial

import numpy as np
import pytest

from tests.verification.bayesnet import sound_regressions as sound
from twinbench.verification.attempt import Attempt, Examiner
from twinbench.verification.bayesnet.gaussian import inputs, learner_inputs, learners, problems
from twinbench.verification.bayesnet.gaussian.regression import regress
from twinbench.verification.expect import Inconclusive, Mismatch
from twinbench.verification.gate.plan import examples
from twinbench.verification.inputs import Recipe
from twinbench.verification.problem import Contender, Mode, Role

ROWS = np.array([[1.0, 2, 1], [2, 1, 3], [3, 5, 2], [4, 3, 7], [5, 8, 4], [6, 4, 9], [7, 9, 9]])


def test_the_right_answers_are_those_of_bnlearn():
    assert regress(ROWS, (2,), (0, 1)).bic == pytest.approx(-11.2953578122284, rel=1e-12)
    test = regress(ROWS, (1, 2), (0,))
    assert (test.z, test.dof) == pytest.approx((-2.4689047676302, 3), rel=1e-12)


@pytest.mark.parametrize("column", [np.full(7, 0.1), ROWS[:, 0] - ROWS[:, 1] + 1e-5 * ROWS[:, 2]])
def test_a_constant_or_collinear_column_is_out_of_scope_in_its_own_family_alone(column):
    data = np.column_stack([ROWS, column])
    with pytest.raises(Inconclusive):
        regress(data, (3,), (0, 1))
    assert regress(data, (2,), (0, 1)).bic == regress(ROWS, (2,), (0, 1)).bic


def judged(problem, contender, claimed, count):
    """How many of the property's inputs could have failed the contender. It raises if one does."""
    examiner, tried = Examiner(problem, contender), 0
    for case in examples(claimed.inputs, count, 3_000):
        with suppress(Inconclusive):
            examiner.check(Attempt(claimed.name, case), case)
            tried += 1
    return tried


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("method", sound.METHODS, ids=lambda method: method.__name__)
@pytest.mark.parametrize(
    ("problem", "solve"), [(problems.GAUSSIAN_BIC, sound.bic), (problems.FISHER_Z_TEST, sound.fisher_z)]
)
def test_sound_arithmetic_passes(problem, solve, method):
    contender = Contender("sound", Role.CANDIDATE, partial(solve, method))
    for claimed in problem.properties[:2]:
        assert judged(problem, contender, claimed, 120) > 80


def test_float32_passes_in_single_precision_alone():
    def score(data, child, parents):
        return sound.bic(sound.centred_least_squares, data.astype(np.float32), child, parents)

    problem = problems.GAUSSIAN_BIC
    single = Contender("float32", Role.CANDIDATE, score, mode=Mode.SINGLE)
    assert judged(problem, single, problem.properties[0], 200) > 100
    with pytest.raises(Mismatch):
        judged(problem, Contender("float32", Role.CANDIDATE, score), problem.properties[0], 200)


def test_a_score_with_the_other_variance_is_told_so_and_is_still_equivalent():
    def score(data, child, parents):
        rows, rss = len(data), sound.cholesky(data[:, [child]], data[:, list(parents)]).item()
        return -rows / 2 * (math.log(2 * math.pi * rss / rows) + 1) - (len(parents) + 2) / 2 * math.log(rows)

    contender, equivalent = Contender("ML", Role.CANDIDATE, score), problems.GAUSSIAN_EQUIVALENT_SCORE
    with pytest.raises(Mismatch, match="divide RSS by n,"):
        judged(problems.GAUSSIAN_BIC, contender, problems.GAUSSIAN_BIC.properties[0], 20)
    assert judged(equivalent, contender, equivalent.properties[0], 100) > 50


def test_the_families_keep_the_contract_and_have_every_hard_kind():
    kinds = set()
    for data, child, parents in examples(inputs.families(), 1_000, 6_000):
        assert (data.dtype, data.flags.c_contiguous, np.isfinite(data).all()) == (np.float64, True, True)
        assert len({child, *parents} & set(range(data.shape[1]))) == 1 + len(parents) < len(data)
        with suppress(Inconclusive):
            fit, spreads = regress(data, (child,), parents), data[:, [child, *parents]].std(axis=0)
            found = {
                "a large offset": fit.offset > 1e7,
                "unlike scales": spreads.max() > 1e7 * spreads.min(),
                "nearly collinear": abs(fit.residuals.item()) < 1e-3 * spreads[0] * math.sqrt(len(data)),
                "one residual": len(data) == len(parents) + 2,
                "more columns than rows": data.shape[1] > len(data),
                "many parents": len(parents) > 32,
                "a constant column elsewhere": not np.ptp(data, axis=0).all(),
            }
            family = data[:, [child, *parents]]
            found |= {
                "large whole numbers": spreads[0] > 1e6 and np.array_equal(family, family.round()),
                "an indicator": len(data) > 9 and np.isin(family[:, 0], (0, 1)).all(),
                "a column of times": len(data) > 9 and (np.diff(family, axis=0) == 1).all(axis=0).any(),
                "a mark of a missing value": spreads[0] < 999 and (family == -999).any(),
                "an uncorrelated parent": len(data) > 9 and (np.abs(np.corrcoef(family.T)) < 1e-12).any(),
            }
            eigenvalues = np.linalg.eigvalsh(np.atleast_2d(np.corrcoef(family.T)))
            found |= {
                "a full range of 16 bits": (np.ptp(family, axis=0) == 2**16 - 1).any(),
                "a rare event": ((family == 0).mean(axis=0) > 0.98).any() and not found["an indicator"],
                "the worst condition": eigenvalues[-1] > 1e9 * eigenvalues[0],
            }
            kinds |= {kind for kind, holds in found.items() if holds}
    assert kinds == set(found)


def test_an_exact_table_has_the_covariances_of_its_network():
    weights = np.array([[0, 0.6, 0], [0, 0, -0.5], [0, 0, 0]])
    data = learner_inputs.sample(np.random.default_rng(0), 50, weights, exact=True)
    assert data.T @ data / 50 == pytest.approx(np.array([[1, 0.6, -0.3], [0.6, 1, -0.5], [-0.3, -0.5, 1]]))


def test_a_weak_edge_may_show_in_every_other_row_alone():
    choices = {"in one group of rows": True, "groups take turns": True}
    (data, _), _ = learner_inputs.WEAK_PAIRS.make(Recipe(0, {"rows": 20_000, "columns": 2}, choices=choices))
    even, odd, whole = (regress(part, (0, 1), ()).z ** 2 for part in (data[::2], data[1::2], data))
    assert even < 10 < learner_inputs.evident_statistic(*data.shape) < whole < odd


def test_every_dependence_of_a_triple_is_evident():
    for data, chains, colliders, _ in examples(learner_inputs.TRIPLES, 60, 100_000):
        needed = learner_inputs.evident_statistic(*data.shape)
        tests = [((a, c), ()) for a, _, c in chains] + [((a, b), (c,)) for a, b, c in chains]
        tests += [((b, c), (a,)) for a, b, c in chains] + [((a, b), (c,)) for a, b, c in colliders]
        assert all(regress(data, *test).z ** 2 > needed for test in tests)


def test_a_climb_passes_as_a_cpdag_if_it_passes_as_a_dag():
    data = learner_inputs.sample(np.random.default_rng(0), 2_000, 0.7 * np.eye(3, k=1), exact=True)
    problem, name = problems.GAUSSIAN_STRUCTURE_LEARNER, learners.no_arc_is_superfluous.__name__

    def check(graph, table):
        contender = Contender("fixed", Role.CANDIDATE, lambda data: graph)
        Examiner(problem, contender).check(Attempt(name, ()), (table,))

    for order in itertools.permutations(range(3)):  # In 0 -> 1 <- 2 with 0 -> 2, every arc is needed.
        check(~np.eye(3, dtype=bool), data[:, order])
    longer = learner_inputs.sample(np.random.default_rng(0), 2_000, 0.7 * np.eye(4, k=1), exact=True)
    with pytest.raises(Mismatch, match="independent given"):
        check(~np.eye(4, dtype=bool), longer)


def test_a_random_learner_fails_only_if_it_errs_at_every_seed():
    data = learner_inputs.sample(np.random.default_rng(0), 500, 0.8 * np.eye(2, k=1), exact=False)
    problem, name = problems.GAUSSIAN_STRUCTURE_LEARNER, learners.a_lone_weak_edge_is_found.__name__

    def check(lucky):
        contender = Contender("random", Role.CANDIDATE, lambda data, seed: np.eye(2, k=1) * (seed == lucky))
        Examiner(problem, contender).check(Attempt(name, ()), (data, np.array([[0, 1]])))

    check(lucky=3)
    with pytest.raises(Mismatch, match="missed"):
        check(lucky=None)


def test_one_shared_outlier_asks_for_no_edge():
    data = np.random.default_rng(0).normal(size=(1_000, 2))
    data[0] += 50
    contender = Contender("empty", Role.CANDIDATE, lambda data: np.zeros((2, 2), bool))
    examiner = Examiner(problems.GAUSSIAN_STRUCTURE_LEARNER, contender)
    attempt = Attempt(learners.such_a_pair_is_joined_in_any_table.__name__, ())
    with pytest.raises(Inconclusive):
        examiner.check(attempt, (data,))
    data[:, 1] += data[:, 0]
    with pytest.raises(Mismatch, match="missed"):
        examiner.check(attempt, (data,))
