"""Checks the arguments that select an estimator."""

from typing import NamedTuple

from twinbench.core import arguments


class Method(NamedTuple):
    name: str
    """``auto``, ``plain``, ``thesis`` or ``reuse``."""
    budget: int = 0
    """The most queries that it may make. It is 0 if the method has no use for any."""
    by_pairs: bool = False
    """Whether the ends of the pairs with most common neighbours are queried before the highest degrees."""


def checked_method(method: object, samples: int, budget: object, choose: object) -> Method:
    name = arguments.choice("method", method, ("auto", "plain", "thesis", "reuse"))
    budget = arguments.integer("budget", budget)
    by_pairs = arguments.choice("choose", choose, ("degree", "pairs")) == "pairs"
    if name == "plain" or (name == "auto" and samples == 1):
        return Method(name)
    if samples == 1:
        raise ValueError(f"method {name!r} needs two samples: one to choose the queries, and one to count in")
    return Method(name, budget, by_pairs)
