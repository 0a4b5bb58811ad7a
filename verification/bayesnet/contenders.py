"""Our public functions in the form of the contracts. `api` is `twinbench.bayesnet` or its reference."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import Any

from twinbench import bayesnet as tuned
from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.api.learning import MOST_EXACT_VARIABLES
from twinbench.core.bayesnet.settings import METHODS
from twinbench.core.bayesnet.twin import Group
from twinbench.reference import bayesnet as reference
from twinbench.verification.problem import Contender, Role

LEARNERS = (*METHODS, "xges")

_MOST_REFERENCE_ROWS = 20_000


def twins(solve: Callable[..., Any], *arguments: str) -> tuple[Contender, ...]:
    return (
        Contender("reference", Role.REFERENCE, partial(solve, reference, *arguments)),
        Contender("tuned", Role.TUNED, partial(solve, tuned, *arguments)),
    )


def twins_of_each(solve: Callable[..., Any], methods: tuple[str, ...]) -> tuple[Contender, ...]:
    return tuple(
        replace(twin, name=f"reference {method}" if twin.role is Role.REFERENCE else method, method=method)
        for method in methods
        for twin in twins(solve, method)
    )


def local_score(
    api: ModuleType, kind: str, data: Ints, states: Ints, child: int, parents: Group, ess: float = 1.0
) -> float:
    return float(api.local_score(data, child, parents, kind=kind, ess=ess, states=states))


def ci_test(api: ModuleType, data: Ints, states: Ints, x: int, y: int, given: Group) -> Any:
    return api.ci_test(data, x, y, given, kind="g2", states=states)


def cpdag(api: ModuleType, dag: Bools) -> Any:
    return api.cpdag(dag)


def learn(api: ModuleType, method: str, data: Ints, states: Ints) -> Any:
    if api is reference and len(data) > _MOST_REFERENCE_ROWS:
        raise NotImplementedError("the reference learners take seconds on so many rows")
    decline_too_many(method, len(states))
    return api.learn(data, states=states, **method_options(method)).adjacency


def method_options(method: str) -> dict[str, Any]:
    """The arguments of `learn` for one of `LEARNERS`."""
    return {"method": "ges", "xges": True} if method == "xges" else {"method": method}


def decline_too_many(method: str, variables: int) -> None:
    if method == "exact" and variables > MOST_EXACT_VARIABLES:
        raise NotImplementedError(f"exact search takes at most {MOST_EXACT_VARIABLES} variables")
