"""One property on one input: what a child does for the gate, and a failure's script does again."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Case, Claim, Contender, Input, Mode
from twinbench.verification.solver import Breach, Solver
from twinbench.verification.verdict import Failure, Fault

_SINGLE_RANGE = 1e-15, 1e15
"""Magnitudes whose squares, and sums of those, float32 holds."""


class Attempt(NamedTuple):
    claim: Claim
    input: Case | Input


class Skip(NamedTuple):
    reason: str


class Subject(NamedTuple):
    """A contender with the parts of its problem that a child needs."""

    contender: Contender
    parameters: tuple[str, ...]
    accept: Callable[..., Any]

    def run(self, attempt: Attempt) -> None:
        """Raise `Mismatch` if the contender breaks the claim."""
        case = attempt.input.make() if isinstance(attempt.input, Input) else attempt.input
        if self.contender.mode is not Mode.EXACT:
            case = tuple(map(_in_single_precision, case))
        attempt.claim(Solver(*self), *case)

    def outcome(self, attempt: Attempt) -> Failure | Skip | None:
        """What `run` raises, as a value."""
        try:
            self.run(attempt)
        except NotImplementedError as error:
            return Skip(str(error) or "NotImplementedError")
        except Mismatch as error:
            return Failure(error.fault if isinstance(error, Breach) else Fault.WRONG, str(error))
        return None


def _in_single_precision(value: Any) -> Any:
    """Round an array to what float32 holds, so that a contender loses nothing by converting it."""
    if not isinstance(value, np.ndarray) or value.dtype != np.float64:
        return value
    magnitudes = np.abs(value[value != 0])
    if np.any(magnitudes < _SINGLE_RANGE[0]) or np.any(magnitudes > _SINGLE_RANGE[1]):
        raise NotImplementedError("beyond the range of single precision")
    return value.astype(np.float32).astype(np.float64)
