"""Every twin keeps every property, and every property catches a contender that is known to be wrong."""

from dataclasses import replace

import pytest

from twinbench.verification.catalogue import problems
from twinbench.verification.child import Child
from twinbench.verification.gate import Terms, verify
from twinbench.verification.problem import Role

PROBLEMS = problems()


@pytest.fixture(scope="module")
def child():
    with Child() as child:
        yield child


def alone(problem, claimed):
    return replace(problem, properties=(claimed,))


@pytest.mark.parametrize(
    ("problem", "twin"),
    [
        pytest.param(problem, twin, id=f"{problem.name}-{twin.name}")
        for problem in PROBLEMS
        for twin in problem.twins
    ],
)
def test_a_twin_keeps_every_property(problem, twin, child):
    checks = verify(problem, twin, Terms(effort=0.01, large_seconds=0.5), child).checks
    assert {check.status for check in checks} == {"passed"}, [check.explanation for check in checks]


@pytest.mark.parametrize(
    ("problem", "wrong", "claimed"),
    [
        pytest.param(problem, wrong, claimed, id=f"{problem.name}-{wrong.name}-{claimed.name}")
        for problem in PROBLEMS
        for wrong in problem.contenders
        for claimed in problem.properties
        if claimed.claim in wrong.breaks
    ],
)
def test_a_property_catches_a_known_wrong_contender(problem, wrong, claimed, child):
    (check,) = verify(alone(problem, claimed), wrong, Terms(explain=False, large_seconds=30), child).checks
    assert check.status == "failed"
    assert check.failure.fault == "wrong answer", check.explanation


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.name)
def test_a_problem_is_complete(problem):
    roles = [contender.role for contender in problem.contenders]
    assert roles[0] is Role.REFERENCE
    assert Role.TUNED in roles
    assert all(each.breaks for each in problem.contenders if each.role is Role.WRONG)
    assert {claim for each in problem.contenders for claim in each.breaks} == {
        p.claim for p in problem.properties
    }
    assert all(each.words for each in problem.properties)
    for named in problem.contenders, problem.properties, *(each.fixed for each in problem.properties):
        assert len({each.name for each in named}) == len(named)


def test_the_public_contracts_are_all_there():
    assert {problem.name for problem in PROBLEMS} >= {
        *("top-outliers", "solving-set", "bdeu", "bds", "k2", "equivalent-score", "g2-test", "cpdag"),
        *("structure-learner", "triangle-count", "edge-estimator", "triangle-estimator"),
        *("edge-query-estimator", "triangle-query-estimator"),
        *("gaussian-bic", "gaussian-equivalent-score", "fisher-z-test", "gaussian-structure-learner"),
    }
