"""Whether an answer of any plain shape is the one that a reference gives."""

import copy
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from numbers import Number
from typing import Any

import numpy as np

from twinbench.verification.expect import Mismatch, expect, expect_close, expect_equal

_IF_TERMS_CANCEL = (
    " (if this is only rounding error from large terms that cancel, pass their size as the Problem's `scale`)"
)


def accept_finished(answer: Any, *_case: Any) -> Any:
    """Fail if `answer` is an iterator, whose work would be done off the clock."""
    expect(not isinstance(answer, Iterator), "got an iterator, expected its values")
    return answer


def expect_same(what: str, got: Any, wanted: Any, tolerance: float, scale: Any = None) -> None:
    """Fail unless `got` is `wanted`: numbers and arrays, or tuples, lists, sets and dicts of them.

    A list may stand for an array. Whole numbers must be equal. Others may differ by `tolerance`, relative to
    their own size or to `scale`, and NaN agrees with NaN. `scale` is one number, or has the form of `wanted`.
    """
    if isinstance(wanted, Mapping):
        expect(isinstance(got, Mapping), f"{what}: got {got!r:.80}, expected a mapping")
        expect_same(f"the keys of {what}", set(got), set(wanted), tolerance)
        for key, value in wanted.items():
            expect_same(f"{what}[{key!r}]", got[key], value, tolerance, _scale_of(scale, key))
    elif isinstance(wanted, Set):
        expect(isinstance(got, Set), f"{what}: got {got!r:.80}, expected a set")
        lacking, extra = list(wanted - got), list(got - wanted)
        expect(got == wanted, f"{what}: it lacks {lacking!r:.80}, and has the extra {extra!r:.80}")
    elif not isinstance(wanted, tuple) and _numbers(wanted) is not None:
        _expect_numbers(what, got, wanted, tolerance, scale)
    elif isinstance(wanted, list | tuple) or (isinstance(wanted, np.ndarray) and wanted.ndim):
        is_sequence = isinstance(got, list | tuple) or (isinstance(got, np.ndarray) and got.ndim)
        expect(
            is_sequence and len(got) == len(wanted), f"{what}: got {got!r:.80}, expected {len(wanted)} values"
        )
        for at, (part, right) in enumerate(zip(got, wanted, strict=True)):
            expect_same(f"{what}[{at}]", part, right, tolerance, _scale_of(scale, at))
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


def _expect_numbers(what: str, answer: Any, right: Any, tolerance: float, scale: Any) -> None:
    got, wanted = _numbers(answer), np.asarray(right)
    if got is None:
        raise Mismatch(f"{what}: got {answer!r:.80}, expected {'numbers' if wanted.ndim else wanted.item()}")
    if got.size == wanted.size == 0 and got.ndim == 1:  # An empty list has no second axis.
        return
    if got.shape != wanted.shape or {got.dtype.kind, wanted.dtype.kind} <= set("biu"):
        expect_equal(what, got, wanted)
        return
    if (whole := _whole(right)).any():
        expect_equal(what, np.where(whole, _cells(answer), 0), np.where(whole, _cells(right), 0))
    settled = whole | (np.isnan(got) & np.isnan(wanted))
    sizes = _sizes(what, scale, wanted.shape)
    try:
        expect_close(what, np.where(settled, 0, got), np.where(settled, 0, wanted), tolerance, sizes)
    except Mismatch as error:
        may_be_rounding = scale is None and np.array_equal(np.isfinite(got), np.isfinite(wanted))
        raise Mismatch(f"{error}{_IF_TERMS_CANCEL * may_be_rounding}") from None


def _whole(value: Any) -> np.ndarray:
    """Where `value` holds whole numbers."""
    if isinstance(value, np.ndarray):
        return np.full(value.shape, value.dtype.kind in "biu")
    return np.vectorize(lambda cell: isinstance(cell, int), [bool])(_cells(value))  # type: ignore[no-any-return]


def _cells(value: Any) -> np.ndarray:
    """`value` as an array of Python's numbers. A plain array makes floats of whole numbers beside others."""
    if len(names := getattr(value, "column_names", getattr(value, "columns", ()))):
        return np.column_stack([np.asarray(value[name]).astype(object) for name in dict.fromkeys(names)])
    cells = np.array(value, object) if isinstance(value, list | tuple) else np.asarray(value).astype(object)
    plain = np.frompyfunc(lambda cell: cell.item() if hasattr(cell, "item") else cell, 1, 1)
    return np.asarray(plain(cells), object)


def _scale_of(scale: Any, part: Any) -> Any:
    """The scale for one part of an answer. One number stands for all parts."""
    if isinstance(scale, Mapping):
        return scale.get(part)
    try:
        return scale if scale is None or isinstance(scale, Number) else scale[part]
    except (IndexError, TypeError):
        raise ValueError(f"the scale {scale!r:.80} has nothing for the answer's part {part!r}") from None


def _sizes(what: str, scale: Any, shape: tuple[int, ...]) -> np.ndarray:
    """An infinite scale would excuse any error, so it counts as none."""
    try:
        sizes = np.broadcast_to(np.asarray(0 if scale is None else scale, float), shape)
    except (ValueError, TypeError):
        raise ValueError(f"the scale {scale!r:.80} does not fit {what}, of the shape {shape}") from None
    return np.where(np.isfinite(sizes), np.abs(sizes), 0)
