"""A contender as properties call it, held to the parts of the contract that all problems share."""

import copy
import traceback
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from twinbench.verification.agreement import expect_same
from twinbench.verification.clock import CLOCK
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Contender, Mode
from twinbench.verification.runners.call import Refusal, Staged
from twinbench.verification.verdict import Fault

DOUBLE_TOLERANCE = 1e-9
"""Far above the rounding of any order of summation in float64, and far below that of float32."""
SINGLE_TOLERANCE = 1e-4
"""Above the rounding of sums of thousands of float32 terms."""
_GENERAL_LIBRARIES = "numpy", "scipy", "pandas", "numba", "networkx"
"""An error from inside these is their caller's bug. So even a `NotImplementedError` from there is no skip."""


class Breach(Mismatch):
    """A contender broke the contract in another way than by a wrong answer."""

    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(fault, message)
        self.fault, self.message = fault, message

    def __str__(self) -> str:
        return self.message


class Solver:
    """Calls `contender` on copies of the arguments, and returns its answer in the problem's standard form."""

    def __init__(
        self,
        contender: Contender,
        parameters: tuple[str, ...],
        accept: Callable[..., Any],
        earlier: tuple[Any, ...] = (),
    ) -> None:
        self.contender = contender
        self.method = contender.method
        self.tolerance = DOUBLE_TOLERANCE if contender.mode is Mode.EXACT else SINGLE_TOLERANCE
        """The relative error that properties allow."""
        self.given = earlier
        """The arguments of the last call. The first call overwrites the arrays of `earlier` that have the
        right shape, as a caller with one buffer does, which a cache that goes by identity gets wrong."""
        self._reusable = dict(enumerate(earlier))
        self._parameters = parameters
        self._accept = accept

    @cached_property
    def random(self) -> bool:
        return self.contender.random

    def reusing_its_arrays(self, contender: Contender | None = None) -> "Solver":
        """A solver of the same problem, whose first call overwrites the arguments of this one's last."""
        return Solver(contender or self.contender, self._parameters, self._accept, self.given)

    def __call__(self, *case: Any, seed: int = 0) -> Any:
        self.given = copies = tuple(
            copy_of(value, self._reusable.pop(at, None)) for at, value in enumerate(case)
        )
        answer = self._answer(copies, {"seed": seed} if self.random else {})
        for name, before, after in zip(self._parameters, case, copies, strict=True):
            if _differs(before, after):
                raise Breach(Fault.CHANGED, f"it changed its argument `{name}`")
        try:
            return self._accept(answer, *case)
        except MemoryError:
            raise
        except Exception as error:  # Reading an answer runs the answer's own code, which may raise anything.
            raise Breach(Fault.MALFORMED, str(error)) from error

    def _answer(self, arguments: tuple[Any, ...], options: dict[str, int]) -> Any:
        try:
            if isinstance(staged := self.contender.solve, Staged):
                call = CLOCK.watch(staged.prepares, staged.stage, arguments, options)
                return CLOCK.watch(False, call.collect, CLOCK.time(call.run))
            if self.contender.prepare:
                arguments = CLOCK.time(self.contender.prepare, *arguments)
            return CLOCK.time(self.contender.solve, *arguments, **options)
        except (MemoryError, Breach, Refusal):
            raise
        except SystemExit as error:
            raise Breach(Fault.CRASH, f"it called exit({error.code!r})") from error
        except Mismatch as error:  # Raised by a callback of ours, such as a query past its budget.
            raise Breach(Fault.WRONG, str(error)) from error
        except Exception as error:
            places = list(traceback.walk_tb(error.__traceback__))
            if isinstance(error, NotImplementedError) and not _in_a_general_library(places[-1][0]):
                raise
            *_, (frame, line) = (place for place in places if not _in_a_general_library(place[0]))
            file = Path(frame.f_globals.get("__file__") or frame.f_code.co_filename).name
            message = f"it raised {error!r} in {frame.f_code.co_name}, line {line} of {file}"
            raise Breach(Fault.RAISED, message) from error


def _in_a_general_library(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").partition(".")[0] in _GENERAL_LIBRARIES


def _differs(before: Any, after: Any) -> bool:
    if isinstance(before, np.ndarray):
        return not np.array_equal(before, after) and (before.shape, before.tobytes()) != (
            after.shape,
            after.tobytes(),
        )
    if isinstance(before, list | dict | set):
        try:
            expect_same("", after, before, 0)
        except Mismatch:
            return True
        except TypeError:  # It holds objects that cannot be compared.
            pass
    return False


def copy_of(value: Any, buffer: Any = None) -> Any:
    """An argument that a contender may spoil. An array is written into `buffer`, if that is like it."""
    if not isinstance(value, np.ndarray):
        return value if callable(value) or isinstance(value, int | float | tuple) else copy.deepcopy(value)
    layouts = ((each.shape, each.strides, each.dtype) for each in (value, buffer))
    if isinstance(buffer, np.ndarray) and buffer.flags.writeable and len(set(layouts)) == 1:
        buffer[...] = value
        return buffer
    return value.copy("K")
