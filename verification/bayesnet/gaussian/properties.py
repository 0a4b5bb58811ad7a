"""Claims about Gaussian scores and Fisher's z."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
from scipy.special import ndtr

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.twin import Group
from twinbench.reference import bayesnet as reference
from twinbench.verification.bayesnet.gaussian import contenders
from twinbench.verification.bayesnet.gaussian.regression import Regression, gain_of_ml_variance, regress
from twinbench.verification.bayesnet.properties import expect_p_value, many_families
from twinbench.verification.expect import Inconclusive, expect_close, expect_equal
from twinbench.verification.problem import Case
from twinbench.verification.solver import Solver


def _expect_within(what: str, got: float, wanted: float, tolerance: float, error: float) -> None:
    expect_close(what, got, wanted, tolerance, abs(wanted) + error / tolerance)


def expect_bic(got: float, fit: Regression, tolerance: float, what: str = "the score") -> None:
    if math.isclose(got, fit.bic + gain_of_ml_variance(fit.rows, fit.given), rel_tol=tolerance):
        what += ", in which it seems to divide RSS by n, and not by n − k − 1"
    _expect_within(what, got, fit.bic, tolerance, fit.rows / 2 * fit.error(tolerance))


def expect_test(got: tuple[float, ...], fit: Regression, tolerance: float) -> None:
    error = math.sqrt(fit.dof) * fit.error(tolerance)
    _expect_within("the statistic", got[0], fit.z, tolerance, error)
    expect_equal("the degrees of freedom", got[1], fit.dof)
    slack = error + tolerance * abs(fit.z)
    least, most = 2 * ndtr([-abs(fit.z) - slack, min(0, slack - abs(fit.z))])
    expect_p_value(tolerance, got[2], least, most, fit.dof)


def bic_meets_its_definition(solve: Solver, data: Floats, child: int, parents: Group) -> None:
    """BIC is the log-likelihood of a least-squares fit with unbiased variance, less ½ ln n a parameter."""
    fit = regress(data, (child,), parents)
    expect_bic(solve(data, child, parents), fit, solve.tolerance, f"the score of {child} given {parents}")


def the_child_may_have_any_unit_and_origin(solve: Solver, data: Floats, child: int, parents: Group) -> None:
    """BIC is right when the child is on a scale from 1e-50 to 1e50, or 1e10 standard deviations from 0."""
    bic_meets_its_definition(solve, data, child, parents)


def every_family_of_one_table_meets_the_definition(solve: Solver, data: Floats) -> None:
    """BIC is right when many families of one table are scored in turn, as a search with a cache does."""
    _in_turn(bic_meets_its_definition, ((solve, data, *family) for family in many_families(data.shape[1])))


def _in_turn(claim: Callable[..., None], cases: Iterable[Case]) -> None:
    tried = False
    for case in cases:
        with suppress(Inconclusive):
            claim(*case)
            tried = True
    if not tried:
        raise Inconclusive


def _error_of_any_score(solve: Solver, data: Floats, child: int, parents: Group) -> float:
    """A Bayesian score adds the products of the means to the centred sums, as if from one more row."""
    fit = regress(data, (child,), parents)
    return fit.rows * fit._replace(condition=fit.condition * (1 + fit.offset**2 / fit.rows)).error(
        solve.tolerance
    )


def reversing_a_covered_arc_keeps_the_score(solve: Solver, data: Floats, child: int, parents: Group) -> None:
    """DAGs that differ by one covered arc are equivalent (Chickering 1995), so they score the same.

    The arc runs from the first of `parents` to `child`, and its ends share the other parents.
    """
    parent, shared = parents[0], tuple(sorted(parents[1:]))
    error = _error_of_any_score(solve, data, child, parents) + _error_of_any_score(
        solve, data, parent, (*shared, child)
    )

    def both_ends(tail: int, head: int) -> list[float]:
        return [solve(data, tail, shared), solve(data, head, tuple(sorted((*shared, tail))))]

    before, after = both_ends(parent, child), both_ends(child, parent)
    error += solve.tolerance * max(map(abs, before + after))
    what = f"the score of the two families once {parent} -> {child} is reversed"
    _expect_within(what, sum(after), sum(before), solve.tolerance, error)


def the_twins_give_the_same_score(solve: Solver, data: Floats, child: int, parents: Group) -> None:
    """Each of our scores is what its reference gives, whatever the order of the rows and of the parents."""
    error = _error_of_any_score(solve, data, child, parents)
    wanted = contenders.local_score(reference, solve.method, data, child, parents)
    got = solve(np.ascontiguousarray(data[::-1]), child, parents[::-1])
    _expect_within("the score from the rows reversed", got, wanted, solve.tolerance, error)


def z_meets_its_definition(solve: Solver, data: Floats, x: int, y: int, given: Group) -> None:
    """The statistic is √(n − k − 3) × artanh of the partial correlation, and the test is two-sided."""
    fit = regress(data, (x, y), given)
    expect_test(solve(data, x, y, given), fit, solve.tolerance)


def the_pair_may_have_any_units_and_origins(
    solve: Solver, data: Floats, x: int, y: int, given: Group
) -> None:
    """The test is right when x and y are on scales from 1e-50 to 1e50, or 1e10 standard deviations from 0."""
    z_meets_its_definition(solve, data, x, y, given)


def p_values_are_right_far_into_the_tail(solve: Solver, data: Floats, x: int, y: int, given: Group) -> None:
    """For a correlation of either sign, a p-value from 1 down to 1e-200 is twice the normal tail."""
    z_meets_its_definition(solve, data, x, y, given)


def every_test_of_one_table_meets_the_definition(solve: Solver, data: Floats) -> None:
    """The answers are right when many tests are made on one table in turn, as a search with a cache does."""
    tests = (
        (solve, data, x, y, tuple(z for z in others if z != y))
        for x, others in many_families(data.shape[1])
        for y in others
        if y > x
    )
    _in_turn(z_meets_its_definition, tests)
