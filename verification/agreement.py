"""Whether an answer of any plain shape is the one that a reference gives."""

import copy
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from numbers import Number
from typing import Any

import numpy as np

from twinbench.verification.expect import Mismatch, expect, expect_close, expect_equal

_EXACT_IN_FLOAT = 2**53


def accept_finished(answer: Any, *_case: Any) -> Any:
    """Fail if `answer` is an iterator, whose work would be done off the clock."""
    expect(not isinstance(answer, Iterator), "got an iterator, expected its values")
    return answer


def expect_same(what: str, got: Any, wanted: Any, tolerance: float) -> None:
    """Fail unless `got` is `wanted`: numbers and arrays, or tuples, lists, sets and dicts of them.

    A list may stand for an array. Whole numbers must be equal. Others may differ by `tolerance`, relative to
    the largest in their array, and NaN agrees with NaN.
    """
    if isinstance(wanted, Mapping):
        expect(isinstance(got, Mapping), f"{what}: got {got!r:.80}, expected a mapping")
        expect_same(f"the keys of {what}", set(got), set(wanted), tolerance)
        for key, value in wanted.items():
            expect_same(f"{what}[{key!r}]", got[key], value, tolerance)
    elif isinstance(wanted, Set):
        expect(isinstance(got, Set), f"{what}: got {got!r:.80}, expected a set")
        lacking, extra = list(wanted - got), list(got - wanted)
        expect(got == wanted, f"{what}: it lacks {lacking!r:.80}, and has the extra {extra!r:.80}")
    elif not isinstance(wanted, tuple) and (numbers := _numbers(wanted)) is not None:
        _expect_numbers(what, got, numbers, tolerance)
    elif isinstance(wanted, list | tuple) or (isinstance(wanted, np.ndarray) and wanted.ndim):
        is_sequence = isinstance(got, list | tuple) or (isinstance(got, np.ndarray) and got.ndim)
        expect(
            is_sequence and len(got) == len(wanted), f"{what}: got {got!r:.80}, expected {len(wanted)} values"
        )
        for at, (part, right) in enumerate(zip(got, wanted, strict=True)):
            expect_same(f"{what}[{at}]", part, right, tolerance)
    elif wanted is not None and (np.size(getattr(wanted, "shape", ())) or wanted != copy.copy(wanted)):
        raise TypeError(
            f"answers of the type {type(wanted).__name__} cannot be compared: give the problem a `check`"
        )
    else:
        equal = got == wanted
        expect(
            isinstance(equal, bool | np.bool_) and equal, f"{what}: got {got!r:.80}, expected {wanted!r:.80}"
        )


def _numbers(value: Any) -> np.ndarray | None:
    """`value` as an array of real or complex numbers, if it is one."""
    if isinstance(value, Number | list | tuple) or hasattr(value, "__array__"):
        with suppress(ValueError):  # Its rows differ in length.
            if (array := np.asarray(value)).dtype.kind in "biufc":
                return array
    return None


def _expect_numbers(what: str, answer: Any, wanted: np.ndarray, tolerance: float) -> None:
    got = _numbers(answer)
    if got is None:
        raise Mismatch(f"{what}: got {answer!r:.80}, expected {'numbers' if wanted.ndim else wanted.item()}")
    if got.size == wanted.size == 0 and got.ndim == 1:  # An empty list has no second axis.
        return
    if wanted.dtype.kind in "biu":
        rounds = got.dtype.kind == "f" and np.abs(got).max(initial=0) >= _EXACT_IN_FLOAT
        expect_equal(what, *((got.astype(object), wanted.astype(object)) if rounds else (got, wanted)))
        return
    if got.shape == wanted.shape:
        both_nan = np.isnan(got) & np.isnan(wanted)
        got, wanted = np.where(both_nan, 0, got), np.where(both_nan, 0, wanted)
    expect_close(what, got, wanted, tolerance, np.abs(wanted[np.isfinite(wanted)]).max(initial=0))
