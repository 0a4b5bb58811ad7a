"""Our properties as tests in your own pytest suite."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from twinbench.verification.candidate import candidate, expect_to_load
from twinbench.verification.catalogue import problem_named, using
from twinbench.verification.child import Child
from twinbench.verification.gate import Terms, properties_of, verify
from twinbench.verification.problem import Mode, Property


def properties(
    problem: str,
    function: str | Callable[..., Any],
    *,
    suite: str | Path | None = None,
    mode: str = "exact",
    waive: Mapping[str, str] | None = None,
    effort: float = 1.0,
    seed: int = 0,
) -> Callable[..., None]:
    """A pytest test with one case for each property of `problem`.

    Assign it to a name that pytest collects: ``test_mine = properties("triangle-count", my_count)``.

    Parameters
    ----------
    problem
        One of those that ``twinbench list`` shows.
    function
        The candidate, or its name in any form that ``--candidate`` takes. It runs in a child process.
    suite
        The file or module of the problem's suite, unless the registry finds it.
    mode
        ``exact``, ``single-precision`` or ``approximate``.
    waive
        Properties that are known to fail, by name, and why. Each is an expected failure, which pytest
        reports if it passes.
    effort, seed
        Multiply the budget of the search, and search other inputs.
    """
    suites = [suite] if suite else []
    with using(suites):
        found = problem_named(problem)
    contender, waivers = candidate(function, Mode(mode), problem=found), waive or {}
    if found.on_ranks:
        with suppress(ValueError), using(suites), Child() as child:  # Each test says why it cannot be loaded.
            if expect_to_load(contender, found.parameters, child).ranks:
                found = replace(found, properties=found.properties + found.on_ranks)
    claims = properties_of(found, contender, waivers)
    terms = Terms(effort=effort, seed=seed)
    skipped: set[str] = set()
    cases = [
        pytest.param(
            each,
            id=each.name,
            marks=pytest.mark.xfail(each.name in waivers, reason=waivers.get(each.name, "")),
        )
        for each in claims
    ]

    def test(claim: Property) -> None:
        with using(suites), Child() as child:
            verdict = verify(replace(found, properties=(claim,), on_ranks=()), contender, terms, child)
        print(verdict.summary)
        (check,) = verdict.checks
        if check.failure:
            pytest.fail(check.explanation, pytrace=False)
        if not check.tried:
            skipped.add(check.name)
            if len(skipped) == len(claims):
                pytest.fail(
                    "every input of every property was skipped, so nothing was checked", pytrace=False
                )
            pytest.skip("; ".join(check.remarks))

    return pytest.mark.parametrize("claim", cases)(test)
