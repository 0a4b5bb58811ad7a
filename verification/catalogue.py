"""Every problem. A family lists its own as ``PROBLEMS`` in its ``problems`` module."""

from importlib import import_module

from twinbench.core.arguments import choice
from twinbench.verification.problem import Problem

FAMILIES = {
    "outliers": "Top-n distance outliers",
    "bayesnet": "Bayesian networks",
    "graphs": "Counts in graphs whose vertices hide",
}


def problems(name: str | None = None) -> list[Problem]:
    """All problems, or those of the family `name`, or the problem `name` alone."""
    families = [name] if name in FAMILIES else FAMILIES
    found: list[Problem] = [
        problem
        for family in families
        for problem in import_module(f"twinbench.verification.{family}.problems").PROBLEMS
    ]
    if name is None or name in FAMILIES:
        return found
    choice("the problem", name, [problem.name for problem in found])
    return [problem for problem in found if problem.name == name]
