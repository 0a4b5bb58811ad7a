"""The gate's own test: candidates written from the contracts alone, each named for its right verdict."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from twinbench.verification.candidate import candidate
from twinbench.verification.catalogue import problem_named
from twinbench.verification.child import Child
from twinbench.verification.gate import Terms, verify


def written(kind):
    return [
        pytest.param(problem_named(path.stem.replace("_", "-")), f"{path}:{name}", id=f"{path.stem}-{name}")
        for path in sorted(Path(__file__).with_name("candidates").rglob("[a-z]*.py"))
        for name in re.findall(rf"^def ({kind}_\w+)", path.read_text(), re.MULTILINE)
    ]


@pytest.fixture(scope="module")
def children():
    """One for each set of candidates, since both sets have modules of the same names."""
    with Child() as first, Child() as fresh:
        yield {"candidates": first, "fresh": fresh}


@pytest.fixture
def child(children, name):
    return children[Path(name).parent.name]


@pytest.mark.parametrize(("problem", "name"), written("right"))
def test_a_right_candidate_passes(problem, name, child):
    verdict = verify(problem, candidate(name), Terms(large_seconds=0.5, explain=False), child)
    assert verdict.passed, [check.explanation for check in verdict.failed]


@pytest.mark.parametrize(("problem", "name"), written("wrong"))
def test_a_wrong_candidate_fails(problem, name, child):
    wrong = candidate(name)
    one_by_one = (
        replace(problem, properties=(each,)) for each in problem.properties if each.applies_to(wrong)
    )
    assert any(
        verify(each, wrong, Terms(large_seconds=10, explain=False), child).failed for each in one_by_one
    )
