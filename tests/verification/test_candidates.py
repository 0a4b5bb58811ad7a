"""A quick part of ``make measure-gate``, which takes every kept candidate through the gate at effort 1."""

from collections import defaultdict

import pytest

from tests.verification.kept import KNOWN_MISSES, kept
from twinbench.verification.candidate import candidate
from twinbench.verification.child import Child
from twinbench.verification.gate import Terms, verify

RIGHT = [each for each in kept() if each.is_right]
WRONG = [each for each in kept() if not each.is_right and str(each) not in KNOWN_MISSES]


@pytest.fixture(scope="module")
def children():
    """One for each set of candidates, since the sets have modules of the same names."""
    children = defaultdict(Child)
    yield children
    for child in children.values():
        child.end()


def verdict_on(written, children, **terms):
    terms = Terms(explain=False, **terms)
    return verify(written.problem, candidate(written.name), terms, children[written.file.parent])


@pytest.mark.parametrize("written", RIGHT[::3], ids=str)
def test_a_right_candidate_passes(written, children):
    verdict = verdict_on(written, children, effort=0.01, large_seconds=0.5)
    assert verdict.passed, [check.explanation for check in verdict.failed]


@pytest.mark.parametrize("written", WRONG[::12], ids=str)
def test_a_wrong_candidate_fails(written, children):
    assert verdict_on(written, children, large_seconds=10).failed
