"""Finds out whether a contender keeps results from earlier calls, so that a repeated call skips the work.

A slow first call proves nothing, since it may import or compile. So a contender that is warm gets inputs that
it has never seen, and its first call on each is set against its next calls on that same input.
"""

import secrets
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from twinbench.benchmarks.benchmark import Workload, digest
from twinbench.verification.child import Lost
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Case

FACTOR = 3.0
_LEAST_SAVING = 50e-6
"""A repeat must be `FACTOR` times as fast and save these seconds. The processor's own caches gain less."""
_INPUTS = 6
"""All must show it, so that a busy machine does not."""
_OFFSET = secrets.randbelow(2**31)
"""A cache on disk would know the rotations of an earlier run."""

FirstAndRepeat = Callable[[Case], tuple[float, float]]
"""The seconds of a first call on an input, and of a repeat."""


def keeps_results(times: FirstAndRepeat, workload: Workload, case: Case) -> bool:
    """Whether repeats are far faster than first calls, on inputs like `case`, which `workload` has made."""
    reseeded = (replace(workload, seed=workload.seed + step).build().case for step in range(1, _INPUTS + 1))
    for inputs in _altered(case, _rotated), _altered(case, _shortened), reseeded, _counted_up(case):
        with suppress(Mismatch, NotImplementedError, Lost):  # An altered input may lie outside the contract.
            if (found := _shows_it(times, case, inputs)) is not None:
                return found
    return False


def _shows_it(times: FirstAndRepeat, case: Case, inputs: Iterator[Case]) -> bool | None:
    """None if the inputs are not all new."""
    seen = {digest(case)}
    for other in inputs:
        if (key := digest(other)) in seen:
            return None
        seen.add(key)
        if not _saves(*times(other)):
            return False
    return True


def keeps_results_on_ranks(times: Callable[[int], tuple[float, float]]) -> bool:
    """The same, where ``times(step)`` has each rank solve its `rotated_share`."""
    with suppress(Mismatch, ValueError):  # An altered input may lie outside the contract.
        return all(_saves(*times(step)) for step in range(1, _INPUTS + 1))
    return False


def rotated_share(case: Case, shared: Container[int], step: int) -> Case:
    """Only the `shared` arguments are rotated, since the others must stay the same on all ranks."""
    return tuple(
        np.roll(value, 1 + (_OFFSET + step) % (len(value) - 1), axis=0)
        if at in shared and isinstance(value, np.ndarray) and _length(value) > 1
        else value
        for at, value in enumerate(case)
    )


def _saves(first: float, repeat: float) -> bool:
    return first >= max(FACTOR * repeat, repeat + _LEAST_SAVING)


def _altered(case: Case, alter: Callable[[Any, int], Any]) -> Iterator[Case]:
    """The first sequence among the arguments is altered, and alike all that are as long."""
    lengths = [_length(value) for value in case]
    rows = next(filter(None, lengths), -1)
    for step in range(1, _INPUTS + 1):
        yield tuple(
            alter(value, step) if length == rows else value
            for value, length in zip(case, lengths, strict=True)
        )


def _length(value: Any) -> int:
    is_sequence = isinstance(value, list | tuple | str | bytes) or (
        isinstance(value, np.ndarray) and value.ndim
    )
    return len(value) if is_sequence else 0


def _rotated(value: Any, step: int) -> Any:
    """It keeps its shape, so code that is compiled for each shape is not compiled again."""
    at = (_OFFSET + step) % len(value)
    return np.roll(value, at, axis=0) if isinstance(value, np.ndarray) else value[at:] + value[:at]


def _shortened(value: Any, step: int) -> Any:
    return value[:-step]


def _counted_up(case: Case) -> Iterator[Case]:
    """For a contract of numbers alone."""
    for step in range(1, _INPUTS + 1):
        yield tuple(value + step if type(value) in (int, float) else value for value in case)
