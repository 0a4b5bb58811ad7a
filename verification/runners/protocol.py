"""The messages between twinbench and a program: a line of words, and then the bytes of any values in it."""

import math
import re
from collections.abc import Iterable
from typing import IO, Any, Literal, NamedTuple

import numpy as np

from twinbench.verification.runners.forms import Kind

_VALUE = re.compile(r"[^\s=]*=(bool|int32|int64|float64|text)\[((?:\d{1,10}(?:,\d{1,10}){0,31})?)\]")
_DTYPES = {"bool": "u1", "text": "u1", "int32": "<i4", "int64": "<i8", "float64": "<f8"}
_WITH_VALUES = "answer", "call"
_LONGEST_LINE, _MOST_BYTES = 2**16, 2**32

Order = Literal["C", "F"]


class Broken(Exception):
    """A program's message does not follow the protocol."""


class Message(NamedTuple):
    word: str
    text: str
    """The rest of the line, without the values."""
    arrays: list[np.ndarray]


class Value(NamedTuple):
    name: str
    type: str
    array: np.ndarray | None
    """None for a function."""


def write(stream: IO[bytes], word: str, values: Iterable[Value] = (), order: Order = "C") -> None:
    words, arrays = [word], []
    for name, kind, array in values:
        words.append(
            f"{name}={kind}" if array is None else f"{name}={kind}[{','.join(map(str, array.shape))}]"
        )
        if array is not None:
            arrays.append(array.astype(_DTYPES[kind], copy=False))
    stream.write(" ".join(words).encode() + b"\n")
    for array in arrays:
        stream.write(array.ravel(order).data)
    stream.flush()


def read(stream: IO[bytes], order: Order = "C") -> Message:
    """The next message. Raise `EOFError` if the program has closed its end."""
    line = stream.readline(_LONGEST_LINE)
    if not line:
        raise EOFError
    if not line.endswith(b"\n"):
        raise Broken(f"the line {line[:80]!r} does not end with a newline")
    word, _, text = line.decode(errors="replace").strip().partition(" ")
    if word not in _WITH_VALUES:
        return Message(word, text, [])
    descriptions = text.split()
    name = descriptions.pop(0) if word == "call" and descriptions else ""
    return Message(word, name, [_array(stream, each, order) for each in descriptions])


def _array(stream: IO[bytes], description: str, order: Order) -> np.ndarray:
    if not (found := _VALUE.fullmatch(description)):
        raise Broken(f"{description[:80]!r} does not describe a value in the form `rows=int64[3]`")
    kind, shape = found[1], tuple(map(int, filter(None, found[2].split(","))))
    dtype = np.dtype(_DTYPES[kind])
    if (size := math.prod(shape) * dtype.itemsize) > _MOST_BYTES or max(shape, default=0) > _MOST_BYTES:
        raise Broken(f"`{description}` is impossibly large")
    if len(content := stream.read(size)) < size:
        raise EOFError
    array: np.ndarray[Any, Any] = np.frombuffer(content, dtype).reshape(shape, order=order).copy("C")
    if kind == Kind.BOOL and array.max(initial=0) > 1:
        raise Broken(f"`{description}` holds the byte {array.max()}, which is not a boolean (0 or 1)")
    return array.view(bool) if kind == Kind.BOOL else array
