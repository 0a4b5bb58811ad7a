"""How a property says that an answer is wrong: what came out, and what should have."""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


class Mismatch(AssertionError):
    """A contender's answer breaks a property."""


class Inconclusive(Exception):
    """No answer to this input could have broken the property, so it does not count as tried."""


def expect(holds: object, otherwise: str) -> None:
    """Fail with the words `otherwise` unless `holds` is true."""
    if not holds:
        raise Mismatch(otherwise)


def expect_equal(what: str, got: ArrayLike, wanted: ArrayLike) -> None:
    """Fail unless `got` has the shape and the values of `wanted`."""
    got, wanted = _same_shape(what, got, wanted)
    _expect_everywhere(got == wanted, what, got, wanted)


def expect_close(
    what: str, got: ArrayLike, wanted: ArrayLike, tolerance: float, scale: ArrayLike = 0.0
) -> None:
    """Fail unless `got` is within `tolerance` of `wanted`, relative to the larger of `wanted` and `scale`.

    Give as `scale` the size of the terms that a sum cancels, since its rounding error follows them.
    """
    got, wanted = _same_shape(what, got, wanted)
    with np.errstate(invalid="ignore", over="ignore"):
        near = np.abs(got - wanted) <= tolerance * np.maximum(np.abs(wanted), scale)
    _expect_everywhere((got == wanted) | (near & np.isfinite(wanted)), what, got, wanted)


def accept_number(answer: Any, *_case: Any, what: str = "the answer") -> float:
    """Fail unless `answer` is one finite real number."""
    value = np.asanyarray(answer)[()]
    is_number = isinstance(value, Real) and math.isfinite(value)
    expect(is_number, f"{what}: got {answer!r:.80}, expected a finite number")
    return float(value)


def _same_shape(what: str, got: ArrayLike, wanted: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    got, wanted = np.asarray(got), np.asarray(wanted)
    expect(got.shape == wanted.shape, f"{what}: got shape {got.shape}, expected shape {wanted.shape}")
    return got, wanted


def _expect_everywhere(right: np.ndarray, what: str, got: np.ndarray, wanted: np.ndarray) -> None:
    if not np.all(right):
        first = tuple(int(index) for index in np.argwhere(~np.asarray(right))[0])
        place = f" at {list(first)}" if first else ""
        raise Mismatch(f"{what}{place}: got {got.item(*first)!r}, expected {wanted.item(*first)!r}")
