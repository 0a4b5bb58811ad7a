"""A contender as properties call it, held to the parts of the contract that all problems share."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from twinbench.verification.expect import Mismatch, expect
from twinbench.verification.problem import Contender

DOUBLE_TOLERANCE = 1e-9
"""Far above the rounding of any order of summation in float64, and far below that of float32."""


@dataclass(frozen=True)
class Solver:
    """Calls `contender` on copies of the arguments, and returns its answer in the problem's standard form."""

    contender: Contender
    parameters: tuple[str, ...]
    accept: Callable[..., Any]
    tolerance: float = DOUBLE_TOLERANCE
    """The relative error that properties allow."""

    @cached_property
    def random(self) -> bool:
        return self.contender.random

    @property
    def method(self) -> str:
        return self.contender.method

    def __call__(self, *case: Any, seed: int = 0) -> Any:
        copies = tuple(value.copy() if isinstance(value, np.ndarray) else value for value in case)
        try:
            arguments = self.contender.prepare(*copies) if self.contender.prepare else copies
            answer = self.contender.solve(*arguments, **({"seed": seed} if self.random else {}))
        except (NotImplementedError, MemoryError, Mismatch):
            raise
        except (Exception, SystemExit) as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            raise Mismatch(f"it raised {error!r} in {place.name}, line {place.lineno}") from error
        for name, before, after in zip(self.parameters, case, copies, strict=True):
            if isinstance(before, np.ndarray):
                expect(np.array_equal(before, after), f"it changed its argument {name}")
        return self.accept(answer, *case)
