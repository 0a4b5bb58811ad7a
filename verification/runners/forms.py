"""The types of a problem's arguments and answers, for candidates in other languages.

A form takes a Python value apart into slots, and puts it together again. A slot holds one number, one text,
or one array of numbers.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

EXACT_IN_A_DOUBLE = 2**53
"""From here on, a double may be the rounding of another whole number."""


class Kind(StrEnum):
    """Each kind of number holds the values of those before it."""

    BOOL = "bool"
    INT = "int64"
    REAL = "float64"
    TEXT = "text"
    """The bytes of UTF-8."""

    @property
    def dtype(self) -> np.dtype[Any]:
        return _DTYPES[self]


_DTYPES = {kind: np.dtype("uint8" if kind is Kind.TEXT else kind.value) for kind in Kind}


class Unfit(ValueError):
    """A value does not have the form that the problem's types give it."""


class TooLarge(Unfit):
    """A whole number does not fit the other language's."""


class Slot(NamedTuple):
    name: str
    kind: Kind
    axes: int

    def fitted(self, value: Any) -> np.ndarray:
        """`value` as an array of this kind with so many axes. Nothing is rounded."""
        array = np.asarray(value)
        if array.ndim != self.axes:
            if not array.size and array.ndim == 1 and self.axes:  # An empty list has no second axis.
                return np.empty((0,) * self.axes, self.kind.dtype)
            if self.axes or array.shape != (1,):  # R has no scalars.
                wanted = ["one number", "a vector", "a matrix", f"{self.axes} axes"][min(self.axes, 3)]
                raise Unfit(f"`{self.name}` has the shape {array.shape}, expected {wanted}")
            array = array.reshape(())
        return array if array.dtype == self.kind.dtype else self._converted(array)

    def _converted(self, array: np.ndarray) -> np.ndarray:
        whole = array.dtype.kind in "biu" or (array.dtype == object and set(map(type, array.flat)) <= {int})
        if self.kind is Kind.TEXT or not (whole or array.dtype.kind == "f"):
            raise Unfit(f"`{self.name}` holds {array.dtype} values, expected {self.kind}")
        if self.kind is Kind.REAL:
            return array.astype(np.float64)
        limit = 2**63 if whole else EXACT_IN_A_DOUBLE
        if self.kind is Kind.BOOL or not whole:
            odd = (array != 0) & (array != 1) if self.kind is Kind.BOOL else array != np.floor(array)
            if odd.any():
                raise Unfit(f"`{self.name}` holds {array[odd].item(0)!r}, expected {self.kind}")
        if array.dtype != bool and array.size and not (-limit < array.min() and array.max() < limit):
            raise TooLarge(f"`{self.name}` holds a number beyond {'int64' if whole else 'a double’s 2^53'}")
        return array.astype(self.kind.dtype)


class Form(ABC):
    @abstractmethod
    def slots(self, name: str) -> list[Slot]:
        """The slots of a value called `name`."""

    @abstractmethod
    def parts(self, value: Any) -> list[Any]:
        """What goes into each slot."""

    @abstractmethod
    def value(self, arrays: Iterator[np.ndarray]) -> Any:
        """The value that the next of `arrays` stand for."""


@dataclass(frozen=True)
class Array(Form):
    """A number, or a rectangular array of numbers."""

    kind: Kind
    axes: int = 0
    containers: tuple[type, ...] = ()
    """The Python type along each axis, such as a set of tuples. With none, it is a NumPy array."""
    dtype: str | None = None
    """The NumPy type that the reference expects, if it is not the kind's own."""

    def slots(self, name: str) -> list[Slot]:
        return [Slot(name, self.kind, self.axes)]

    def parts(self, value: Any) -> list[Any]:
        return [list(value) if isinstance(value, Set | bytes) else value]

    def value(self, arrays: Iterator[np.ndarray]) -> Any:
        array = next(arrays)
        if not self.axes:
            return array.item()
        return _contained(array, self.containers) if self.containers else np.asarray(array, self.dtype)


def _contained(array: np.ndarray, containers: Sequence[type]) -> Any:
    outer, *inner = containers or [np.ndarray]
    if outer is np.ndarray:
        return array
    return _once_each(outer, [_contained(row, inner) for row in array] if array.ndim > 1 else array.tolist())


def _once_each(container: type, members: list[Any]) -> Any:
    if len(made := container(members)) < len(members):
        raise Unfit("a member of a set, or a key, is listed twice")
    return made


@dataclass(frozen=True)
class Text(Form):
    def slots(self, name: str) -> list[Slot]:
        return [Slot(name, Kind.TEXT, 1)]

    def parts(self, value: Any) -> list[Any]:
        return [np.frombuffer(bytearray(value, "utf-8"), np.uint8) if isinstance(value, str) else value]

    def value(self, arrays: Iterator[np.ndarray]) -> str:
        try:
            return next(arrays).tobytes().decode()
        except UnicodeDecodeError as error:
            raise Unfit(f"a text is not UTF-8: {error}") from None


@dataclass(frozen=True)
class Record(Form):
    """A tuple of a fixed length, or a dict with fixed keys. Our own results have its names as attributes."""

    fields: Mapping[str, Form]
    keyed: bool = False

    def slots(self, name: str) -> list[Slot]:
        own = {
            field: field if name == ANSWER and field[0].isalpha() else f"{name}_{field}"
            for field in self.fields
        }
        return [
            slot for field, form in self.fields.items() for slot in form.slots(re.sub(r"\W", "_", own[field]))
        ]

    def parts(self, value: Any) -> list[Any]:
        if not isinstance(value, tuple | list):
            value = [value[name] if self.keyed else getattr(value, name) for name in self.fields]
        if len(value) != len(self.fields):
            raise Unfit(f"got {len(value)} values, expected {len(self.fields)}")
        pairs = zip(self.fields.values(), value, strict=True)
        return [part for form, field in pairs for part in form.parts(field)]

    def value(self, arrays: Iterator[np.ndarray]) -> Any:
        values = {name: form.value(arrays) for name, form in self.fields.items()}
        return values if self.keyed else tuple(values.values())


@dataclass(frozen=True)
class Pairs(Form):
    """A dict with any keys: all its keys, and then their values in the same order."""

    keys: Form
    values: Form

    def slots(self, name: str) -> list[Slot]:
        return [*self.keys.slots(f"{name}_keys"), *self.values.slots(f"{name}_values")]

    def parts(self, value: Any) -> list[Any]:
        return [*self.keys.parts(list(value)), *self.values.parts(list(value.values()))]

    def value(self, arrays: Iterator[np.ndarray]) -> Any:
        keys, values = self.keys.value(arrays), self.values.value(arrays)
        if len(keys) != len(values):
            raise Unfit(f"got {len(keys)} keys and {len(values)} values")
        return _once_each(dict, list(zip(keys, values, strict=True)))


@dataclass(frozen=True)
class Ragged(Form):
    """Rows that differ in length: all their values in one vector, and the length of each."""

    kind: Kind
    outer: type
    inner: type

    def slots(self, name: str) -> list[Slot]:
        return [Slot(f"{name}_values", self.kind, 1), Slot(f"{name}_sizes", Kind.INT, 1)]

    def parts(self, value: Any) -> list[Any]:
        return [[cell for row in value for cell in row], list(map(len, value))]

    def value(self, arrays: Iterator[np.ndarray]) -> Any:
        values, sizes = next(arrays), next(arrays)
        if sizes.min(initial=0) < 0 or sum(sizes.tolist()) != len(values):
            raise Unfit(f"the sizes of the rows do not add up to their {len(values)} values")
        rows = np.split(values, np.cumsum(sizes))[:-1]
        return _once_each(self.outer, [_contained(row, [self.inner]) for row in rows])


ANSWER = "answer"


class Values:
    """Some named values, as the slots of one message or one call."""

    def __init__(self, forms: Mapping[str, Form]) -> None:
        self.forms = forms
        self.slots = [slot for name, form in forms.items() for slot in form.slots(name)]

    def arrays(self, *values: Any) -> list[np.ndarray]:
        pairs = zip(self.forms.values(), values, strict=True)
        return self._fitted([part for form, value in pairs for part in form.parts(value)])

    def values(self, arrays: Sequence[np.ndarray]) -> list[Any]:
        fitted = iter(self._fitted(arrays))
        return [form.value(fitted) for form in self.forms.values()]

    def _fitted(self, parts: Sequence[Any]) -> list[np.ndarray]:
        if len(parts) != len(self.slots):
            names = ", ".join(slot.name for slot in self.slots)
            raise Unfit(f"got {len(parts)} values, expected {len(self.slots)}: {names}")
        return [slot.fitted(part) for slot, part in zip(self.slots, parts, strict=True)]


class Query:
    """An argument that is a function, from numbers to a number or a vector."""

    def __init__(self, takes: Mapping[str, Array], gives: Array) -> None:
        self.takes, self.gives = Values(takes), Values({"result": gives})


@dataclass(frozen=True)
class Types:
    parameters: tuple[Form | Query, ...]
    answer: Form
    seeded: bool = False
    """Whether a starter takes a seed."""


INTEGER, REAL = Array(Kind.INT), Array(Kind.REAL)
INTEGERS, REALS, INTEGER_TUPLE = Array(Kind.INT, 1), Array(Kind.REAL, 1), Array(Kind.INT, 1, (tuple,))
INTEGER_MATRIX, REAL_MATRIX, BOOLEAN_MATRIX = Array(Kind.INT, 2), Array(Kind.REAL, 2), Array(Kind.BOOL, 2)
