"""Every problem. A family lists its own as ``PROBLEMS`` in its ``problems`` module."""

import functools
from collections.abc import Callable
from importlib import import_module
from typing import Any

from twinbench.core.arguments import choice
from twinbench.verification.problem import Problem

FAMILIES = {
    "outliers": "Top-n distance outliers",
    "bayesnet": "Bayesian networks",
    "graphs": "Counts in graphs whose vertices hide",
}


def problems(name: str | None = None) -> list[Problem]:
    """All problems, or those of the family `name`, or the problem `name` alone."""
    if name is not None and name not in FAMILIES:
        return [problem_named(name)]
    modules = (
        import_module(f"twinbench.verification.{family}.problems")
        for family in ([name] if name else FAMILIES)
    )
    return [problem for module in modules for problem in module.PROBLEMS]


def problem_named(name: str) -> Problem:
    found = {problem.name: problem for problem in problems()}
    return found[choice("the problem", name, found)]


@functools.cache
def reference(problem: str) -> Callable[..., Any]:
    """Our reference for the problem so named, as a plain function that keeps its contract."""
    return problem_named(problem).contenders[0].solve
