"""Checks of scalar arguments. Each error names the argument, what it must be and what it was."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import TypeVar

import numpy as np

Option = TypeVar("Option", bound=str)


def integer(name: str, value: object, *, least: int = 0, most: int | None = None) -> int:
    """`value` as an int between `least` and `most`, both included."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    number = int(value)
    if number < least or (most is not None and number > most):
        span = f"at least {least}" if most is None else f"between {least} and {most}"
        raise ValueError(f"{name} must be {span}, not {number}")
    return number


def real(name: str, value: object) -> float:
    """`value` as a finite float."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a real number, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {'NaN' if math.isnan(value) else value}")
    return float(value)


def flag(name: str, value: object) -> bool:
    """`value` as a bool."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {type(value).__name__}")
    return bool(value)


def choice(name: str, value: object, options: Collection[Option]) -> Option:
    """The one of `options` that `value` names."""
    for option in options:
        if isinstance(value, str) and value == option:
            return option
    raise ValueError(f"{name} must be one of {', '.join(options)}, not {value!r}")


def seed(value: object) -> int:
    """`value` as a seed, which fits in one word of the random stream."""
    return integer("seed", value, most=2**64 - 1)
