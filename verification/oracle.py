"""Which twin says what the right answer is."""

from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import TypeVar

from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Role
from twinbench.verification.solver import Solver

Result = TypeVar("Result")

LARGE_CELLS = 5_000
"""On fewer cells the reference is quick enough, and a short search never waits for kernels to compile."""


def judge_by_twins(
    solve: Solver, cells: int, check: Callable[[ModuleType], Result], tuned: ModuleType, reference: ModuleType
) -> Result:
    """Run ``check(twin)``, which raises `Mismatch` unless an answer agrees with that twin.

    The tuned twin may pass another contender's answer to a large input. Only the reference can fail one.
    """
    if cells >= LARGE_CELLS and solve.contender.role is not Role.TUNED:
        with suppress(Mismatch, ValueError):  # The tuned twin refuses inputs past its own limits.
            return check(tuned)
    return check(reference)
