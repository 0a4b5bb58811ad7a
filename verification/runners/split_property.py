"""For a problem with many right answers, the claim that ranks give the answer of one rank."""

import inspect
from collections.abc import Callable
from typing import Any

from twinbench.verification.agreement import expect_same
from twinbench.verification.candidate import on_split
from twinbench.verification.expect import Inconclusive
from twinbench.verification.problem import Property
from twinbench.verification.runners.splits import ONE_RANK
from twinbench.verification.solver import Solver

_BUDGET = 1e6


def same_on_any_split(
    parameters: tuple[str, ...], inputs: Any, scale: Callable[..., Any] | None = None
) -> Property:
    """`inputs` give the contract's arguments, and ``scale(*arguments)`` the size of any terms that cancel."""

    def does_not_depend_on_the_split(solve: Solver, *case: Any) -> None:
        """Unless it is random, the answer is the same however the input is divided among the ranks."""
        if solve.random:
            raise Inconclusive
        got, alone = solve(*case), solve.reusing_its_arrays(on_split(solve.contender, ONE_RANK))(*case)
        expect_same(
            "the answer, compared with the answer on one rank",
            got,
            alone,
            2 * solve.tolerance,
            scale(*case) if scale else 0,
        )

    return Property(with_named_arguments(does_not_depend_on_the_split, parameters), inputs, budget=_BUDGET)


def with_named_arguments(claim: Callable[..., None], parameters: tuple[str, ...]) -> Callable[..., None]:
    """`claim`, whose failures show their input by the names `parameters`."""
    names = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in ("_", *parameters)]
    vars(claim)["__signature__"] = inspect.Signature(names)
    return claim
