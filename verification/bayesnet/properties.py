"""Claims about scores and tests."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from types import ModuleType

import numpy as np
from scipy.special import chdtrc

from twinbench import bayesnet as tuned
from twinbench.core.arrays import Ints
from twinbench.core.bayesnet.twin import Group
from twinbench.reference import bayesnet as reference
from twinbench.verification.expect import expect, expect_close
from twinbench.verification.oracle import judge_by_twins
from twinbench.verification.solver import DOUBLE_TOLERANCE, Solver

_ROUNDING_SHARE = 0.01
"""A score is a difference of sums of about N ln N. Its error may be the tolerance times this share of them,
which is still thousands of roundings."""

_PRIOR_SHARE = 1e-5
"""The same for ess ln ess, in double precision: plain differences of lnΓ pass, and shortcuts do not."""

_TAIL_ERROR, _SMALLEST_TAIL = 1e-6, 1e-200
"""Learners rank by p-values, so small ones must be right relatively, down to near where they underflow."""


def _scale(solve: Solver, rows: int, ess: float = 0.0) -> float:
    prior_share = _PRIOR_SHARE if solve.tolerance <= DOUBLE_TOLERANCE else _ROUNDING_SHARE
    return 1 + (_ROUNDING_SHARE * rows + prior_share * ess) * math.log(rows + ess + 1)


def _keys(data: Ints, variables: Group) -> list[tuple[int, ...]]:
    return list(map(tuple, data[:, list(variables)].tolist()))


def _expect_predictions(solve: Solver, got: float, data: Ints, family: Group, r: int, alpha_j: float) -> None:
    in_configuration, in_cell, logs = Counter[Group](), Counter[Group](), []
    for cell in _keys(data, family):
        logs.append(math.log((alpha_j / r + in_cell[cell]) / (alpha_j + in_configuration[cell[:-1]])))
        in_cell[cell] += 1
        in_configuration[cell[:-1]] += 1
    expect_close(
        "the score",
        got,
        math.fsum(logs),
        solve.tolerance,
        _scale(solve, len(data), alpha_j * len(in_configuration)),
    )


def bdeu_is_the_product_of_its_predictions(
    solve: Solver, data: Ints, states: Ints, child: int, parents: Group, ess: float
) -> None:
    """BDeu is the log probability of each row given those before, with ess / (r q) added to each cell."""
    got, q = solve(data, states, child, parents, ess), math.prod(states[list(parents)].tolist())
    _expect_predictions(solve, got, data, (*parents, child), states[child], ess / q)


def bds_is_the_product_of_its_predictions(
    solve: Solver, data: Ints, states: Ints, child: int, parents: Group, ess: float
) -> None:
    """BDs predicts each row from those before, with ess spread over the configurations that occur."""
    got, q_seen = solve(data, states, child, parents, ess), len(set(_keys(data, parents)))
    _expect_predictions(solve, got, data, (*parents, child), states[child], ess / q_seen)


def k2_is_the_product_of_its_predictions(
    solve: Solver, data: Ints, states: Ints, child: int, parents: Group
) -> None:
    """K2 is the log probability of predicting each row from those before, with 1 added to each cell."""
    got = solve(data, states, child, parents)
    _expect_predictions(solve, got, data, (*parents, child), states[child], states[child])


def _expect_reference(
    kind: str, solve: Solver, data: Ints, states: Ints, child: int, parents: Group, ess: tuple[float, ...]
) -> None:
    got = solve(data, states, child, parents, *ess)

    def check(twin: ModuleType) -> None:
        wanted = twin.local_score(data, child, parents, kind=kind, ess=ess[0] if ess else 1, states=states)
        expect_close("the score", got, wanted, solve.tolerance, _scale(solve, len(data), *ess))

    judge_by_twins(solve, data.size, check, tuned, reference)


def bdeu_agrees_with_the_reference(
    solve: Solver, data: Ints, states: Ints, child: int, parents: Group, ess: float
) -> None:
    """On tables of any size, BDeu is what the reference gives."""
    _expect_reference("bdeu", solve, data, states, child, parents, (ess,))


def bds_agrees_with_the_reference(
    solve: Solver, data: Ints, states: Ints, child: int, parents: Group, ess: float
) -> None:
    """On tables of any size, BDs is what the reference gives."""
    _expect_reference("bds", solve, data, states, child, parents, (ess,))


def k2_agrees_with_the_reference(solve: Solver, data: Ints, states: Ints, child: int, parents: Group) -> None:
    """On tables of any size, K2 is what the reference gives."""
    _expect_reference("k2", solve, data, states, child, parents, ())


def the_order_of_rows_states_and_parents_does_not_matter(
    solve: Solver, data: Ints, states: Ints, child: int, parents: Group, *ess: float
) -> None:
    """Reversing the rows, the numbering of each variable's states and the list of parents keeps the score."""
    got = solve(states - 1 - data[::-1], states, child, parents[::-1], *ess)
    wanted = solve(data, states, child, parents, *ess)
    expect_close("the score after reordering", got, wanted, solve.tolerance, _scale(solve, len(data), *ess))


def reversing_a_covered_arc_keeps_the_score(
    solve: Solver, data: Ints, states: Ints, child: int, parents: Group, *ess: float
) -> None:
    """DAGs that differ by one covered arc are equivalent (Chickering 1995), so they score the same.

    The arc runs from the first of `parents` to `child`, and its ends share the other parents.
    """
    parent, shared = parents[0], tuple(sorted(parents[1:]))

    def both_ends(tail: int, head: int) -> list[float]:
        families = (tail, shared), (head, tuple(sorted((*shared, tail))))
        return [solve(data, states, *family, *ess) for family in families]

    before, after = both_ends(parent, child), both_ends(child, parent)
    scale = max(_scale(solve, len(data), *ess), *map(abs, before + after))
    what = f"the score of the two families once {parent} -> {child} is reversed"
    expect_close(what, sum(after), sum(before), solve.tolerance, scale)


def every_covered_arc_of_one_table_keeps_the_score(solve: Solver, data: Ints, states: Ints) -> None:
    """Equivalence holds when many families of one table are scored in turn, as a search does."""
    for child, parents in many_families(len(states)):
        if parents:
            reversing_a_covered_arc_keeps_the_score(solve, data, states, child, parents)


def a_score_depends_on_its_own_columns_alone(solve: Solver, data: Ints, states: Ints, *ess: float) -> None:
    """When many families of one table are scored in turn, each scores as it does in a table of its own."""
    scores = {family: solve(data, states, *family, *ess) for family in many_families(len(states))}
    for (child, parents), got in scores.items():
        own = [child, *parents]
        wanted = solve(data.take(own, axis=1), states[own], 0, tuple(range(1, len(own))), *ess)
        expect_close(
            f"the score of {child} given {parents}",
            got,
            wanted,
            solve.tolerance,
            _scale(solve, len(data), *ess),
        )


def every_test_of_one_table_meets_the_definition(solve: Solver, data: Ints, states: Ints) -> None:
    """G² is right when the tests of one table are made in turn, as a search with a cache does."""
    for x, others in many_families(len(states)):
        for y in (later for later in others if later > x):
            g2_meets_its_definition(solve, data, states, x, y, tuple(z for z in others if z != y))


def many_families(size: int) -> Iterator[tuple[int, Group]]:
    """All the families of six variables. In a wider table, also every single parent of two children."""
    few = [*range(min(5, size - 1)), size - 1]
    for child, count in itertools.product(few, range(len(few))):
        for parents in itertools.combinations([each for each in few if each != child], count):
            yield child, parents
    for child, parent in itertools.product((0, size - 1), sorted(set(range(size)) - set(few))):
        yield child, (parent,)
        yield child, (1, parent)


def g2_meets_its_definition(solve: Solver, data: Ints, states: Ints, x: int, y: int, given: Group) -> None:
    """G² is 2 Σ O ln(O / E) within each configuration, and its degrees of freedom count declared states."""
    groups = [_keys(data, (*given, *more)) for more in ((x, y), (), (x,), (y,))]
    n_xyz, n_z, n_xz, n_yz = (np.array(list(map(Counter(keys).__getitem__, keys))) for keys in groups)
    statistic = 2 * math.fsum(np.log(n_xyz * n_z / (n_xz * n_yz)))
    dof = int(states[x] - 1) * int(states[y] - 1) * math.prod(states[list(given)].tolist())
    _expect_test(solve, solve(data, states, x, y, given), statistic, dof, len(data))


def g2_agrees_with_the_reference(
    solve: Solver, data: Ints, states: Ints, x: int, y: int, given: Group
) -> None:
    """On tables of any size, the test is what the reference gives."""
    got = solve(data, states, x, y, given)

    def check(twin: ModuleType) -> None:
        wanted = twin.ci_test(data, x, y, given, kind="g2", states=states)
        _expect_test(solve, got, wanted.statistic, wanted.dof, len(data))

    judge_by_twins(solve, data.size, check, tuned, reference)


def p_values_are_right_far_into_the_tail(
    solve: Solver, data: Ints, states: Ints, x: int, y: int, given: Group
) -> None:
    """At few degrees of freedom or many, a p-value from 1 down to 1e-200 is the chi-squared tail."""
    g2_agrees_with_the_reference(solve, data, states, x, y, given)


def _expect_test(
    solve: Solver, got: tuple[float, float, float], statistic: float, dof: int, rows: int
) -> None:
    expect_close("the statistic", got[0], statistic, solve.tolerance, _scale(solve, rows))
    expect_close("the degrees of freedom", got[1], float(dof), solve.tolerance)
    slack = solve.tolerance * max(statistic, _scale(solve, rows))
    least, most = chdtrc(float(dof), [statistic + slack, max(0, statistic - slack)]) if dof else (1, 1)
    expect_p_value(solve.tolerance, got[2], least, most, dof)


def expect_p_value(tolerance: float, got: float, least: float, most: float, dof: int) -> None:
    """`least` and `most` are the p-values at the ends of the statistic's rounding error."""
    floor = _SMALLEST_TAIL if tolerance <= DOUBLE_TOLERANCE else tolerance
    expect(
        least * (1 - _TAIL_ERROR) - floor <= got <= most * (1 + _TAIL_ERROR) + floor,
        f"the p-value: got {got!r}, expected {float(least)!r} at {dof} degrees of freedom",
    )


def information_is_symmetric_and_obeys_the_chain_rule(
    solve: Solver, data: Ints, states: Ints, x: int, y: int, given: Group
) -> None:
    """G² is never negative, and I(x; y | z) + I(x; w | y, z) = I(w; x | z) + I(y; x | w, z)."""
    w, z = given[0], given[1:]
    tests = (x, y, z), (x, w, (y, *z)), (w, x, z), (y, x, (w, *z))
    parts = [solve(data, states, *test)[0] for test in tests]
    scale = _scale(solve, len(data))
    expect(min(parts) >= -solve.tolerance * scale, f"a statistic is negative: {min(parts)!r}")
    expect_close("the sum taken the other way", sum(parts[2:]), sum(parts[:2]), solve.tolerance, scale)
