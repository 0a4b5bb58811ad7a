"""The C signature of a problem, as text and for ctypes, and a function's further parameters."""

import ctypes
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from twinbench.verification.runners.contract import Contract
from twinbench.verification.runners.forms import Kind, Query, Slot

SKIP = 77
"""The status that skips an input, as it skips a test in Automake and Meson."""

_SCALARS: dict[Kind, tuple[str, Any]] = {
    Kind.BOOL: ("bool", ctypes.c_bool),
    Kind.INT: ("int64_t", ctypes.c_int64),
    Kind.REAL: ("double", ctypes.c_double),
    Kind.TEXT: ("char", ctypes.c_char),
}
_SIZES = {0: [], 1: ["length"], 2: ["rows", "columns"]}
_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'', re.DOTALL)


class Parameter(NamedTuple):
    name: str
    form: str
    """Its declaration, with ``{}`` for the name."""
    ctype: Any


def _size(name: str) -> Parameter:
    return Parameter(name, "int64_t {}", ctypes.c_int64)


def _sizes(slot: Slot) -> list[str]:
    return _SIZES.get(slot.axes, [f"size_{axis}" for axis in range(slot.axes)])


def _input(slot: Slot) -> list[Parameter]:
    name, ctype = _SCALARS[slot.kind]
    if not slot.axes:
        return [Parameter(slot.name, f"{name} {{}}", ctype)]
    sizes = (_size(f"{slot.name}_{size}") for size in _sizes(slot))
    return [Parameter(slot.name, f"const {name} *{{}}", ctypes.c_void_p), *sizes]


def _function(name: str, returns: str, returned: Any, parameters: Sequence[Parameter]) -> Parameter:
    listed = ", ".join(each.form.format(each.name) for each in parameters) or "void"
    return Parameter(
        name, f"{returns}(*{{}})({listed})", ctypes.CFUNCTYPE(returned, *(p.ctype for p in parameters))
    )


def _query(name: str, query: Query) -> Parameter:
    takes, (gives,) = [each for slot in query.takes.slots for each in _input(slot)], query.gives.slots
    scalar, ctype = _SCALARS[gives.kind]
    if not gives.axes:
        return _function(name, f"{scalar} ", ctype, takes)
    length = Parameter("length", "int64_t *{}", ctypes.POINTER(ctypes.c_int64))
    return _function(name, f"const {scalar} *", ctypes.c_void_p, [*takes, length])


def inputs(contract: Contract) -> list[Parameter]:
    """A number goes by value, an array as a pointer and its sizes, and a query as a function."""

    def each() -> Iterator[Parameter]:
        for name, form in contract.parameters.items():
            if isinstance(form, Query):
                yield _query(name, form)
            else:
                yield from (parameter for slot in form.slots(name) for parameter in _input(slot))

    return list(each())


def outputs(contract: Contract) -> list[Parameter]:
    """A number is written through a pointer, and an array into what a function of its sizes returns."""
    return [
        _function(f"new_{slot.name}", f"{scalar} *", ctypes.c_void_p, list(map(_size, _sizes(slot))))
        if slot.axes
        else Parameter(slot.name, f"{scalar} *{{}}", ctypes.c_void_p)
        for slot in contract.outputs.slots
        for scalar, _ in [_SCALARS[slot.kind]]
    ]


SEED = _size("seed")
PREPARED = Parameter("prepared", "void *{}", ctypes.c_void_p)
COMM = Parameter("comm", "MPI_Comm {}", None)
"""MPI libraries differ in its type."""


def further(declaration: str) -> Parameter:
    """A parameter after the contract's: the seed, the communicator, what was prepared, or an option."""
    name = name_in(declaration)
    option = Parameter(name, "double {}", ctypes.c_double) if "double" in declaration else _size(name)
    return {each.name: each for each in (SEED, PREPARED, COMM)}.get(name, option)


def name_in(declaration: str) -> str:
    return str(["_", *re.findall(r"[A-Za-z_]\w*", declaration.partition("=")[0])][-1])


def declared(source: str, function: str) -> list[str]:
    """The declarations of the parameters of `function`, if `source` defines it.

    In C++ a method or an overload may have the same name. The definition with the most parameters counts.
    """
    text = _COMMENT_OR_STRING.sub(" ", source)
    listed = r"((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)"
    found = re.findall(rf"\b{re.escape(function)}\s*\({listed}\)[\s\w]*(?:->\s*int\s*)?\{{", text)
    return max((re.sub(r"\([^()]*\)", " ", each).split(",") for each in found), key=len, default=[])


def prototype(function: str, parameters: Sequence[Parameter]) -> str:
    return f"int {function}({', '.join(each.form.format(each.name) for each in parameters)})"


def unnamed(parameters: Sequence[Parameter]) -> str:
    """Their types alone."""
    return ", ".join(each.form.format("") for each in parameters)
