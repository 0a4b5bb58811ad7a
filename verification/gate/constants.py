"""The numbers in a contender's own code, at which the search aims. Fuzzers call them a dictionary."""

import dis
import functools
import itertools
import math
import sys
import sysconfig
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_LARGEST = 1e300
_LIMITS_OF_TYPES: dict[object, int] = {
    "int8": 2**7, "uint8": 2**8, "int16": 2**15, "uint16": 2**16,
    "int32": math.isqrt(2**31), "uint32": 2**16, "float16": 2**11, "float32": 2**24,
}  # fmt: skip
"""A narrow type stands for the size that it cannot hold, or in 32 bits, whose square it cannot hold."""
_MOST = 64
"""More constants than this are mostly a table of values. The largest and the smallest are kept."""


def constants_in(function: Any) -> tuple[float, ...]:
    """The positive numbers that `function` can reach, but for 1 and 2, which every search tries anyway.

    A tuple of functions and numbers may stand for it.
    """
    values = (each.item() if isinstance(each, np.generic) else each for each in reachable(function))
    found = {float(abs(each)) for each in values if isinstance(each, int | float) and abs(each) < _LARGEST}
    found |= {1 - each for each in found if 0.5 < each < 1}  # A share near 1 is a threshold on the rest.
    telling = sorted(found - {0, 1, 2}, key=lambda value: (-abs(math.log(value)), value))
    return tuple(sorted(telling[:_MOST]))


def reachable(function: Callable[..., Any]) -> Iterator[Any]:
    """Everything that `function` names, directly or through other code that is not another library's."""
    packages: set[str] = set()
    seen: dict[int, Any] = {}
    pending: list[Any] = [function]
    while pending:
        each = pending.pop()
        if id(each) not in seen:
            seen[id(each)] = each
            yield each
            if isinstance(each, FunctionType | type) and not packages:
                packages.add(_package(each.__module__))
            pending += _named_by(each, packages)


def _named_by(value: Any, packages: set[str]) -> list[Any]:
    if isinstance(value, tuple | frozenset):
        return list(value)
    if isinstance(value, CodeType):
        limits = map(_LIMITS_OF_TYPES.get, (*value.co_names, *value.co_consts))
        return [*value.co_consts, *limits, *_powers_of_two(value)]
    if isinstance(value, functools.partial):
        return [*value.args, *value.keywords.values(), value.func]
    if isinstance(value, MethodType):
        return [value.__self__, value.__func__]
    if isinstance(value, ModuleType):
        return []
    if isinstance(value, FunctionType):
        # Decorators such as numba's and functools' keep what they wrap under this name.
        wrapped = [vars(value).get("__wrapped__")]
        return wrapped + (_named_in_function(value, packages) if _is_own(value.__module__, packages) else [])
    if isinstance(value, type):
        return list(vars(value).values()) if _is_own(value.__module__, packages) else []
    attributes = getattr(value, "__dict__", {})
    if "__wrapped__" in attributes:
        return [attributes["__wrapped__"]]
    return [*attributes.values(), type(value)] if _is_own(type(value).__module__, packages) else []


def _powers_of_two(code: CodeType) -> Iterator[int]:
    """A shift by so many bits stands for that power of two."""
    for operand, operation in itertools.pairwise(dis.get_instructions(code)):
        if operation.argrepr.startswith(("<<", ">>")) and isinstance(operand.argval, int):
            yield 1 << operand.argval % 128


def _named_in_function(function: FunctionType, packages: set[str]) -> list[Any]:
    names = set(_names(function.__code__))
    found = [function.__code__, function.__defaults__, *(function.__kwdefaults__ or {}).values()]
    found += [cell.cell_contents for cell in function.__closure__ or () if cell != type(cell)()]
    found += [function.__globals__.get(name, sys.modules.get(name)) for name in sorted(names)]
    modules: set[ModuleType] = set()
    for each in found:  # It grows, so that `package.module.LIMIT` is followed to its end.
        if isinstance(each, ModuleType) and each not in modules and _is_own(each.__name__, packages):
            modules.add(each)
            found += [vars(each).get(name) for name in sorted(names)]
    return found


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _package(module: str | None) -> str:
    return (module or "").partition(".")[0]


def _is_own(module: str | None, packages: set[str]) -> bool:
    """Whether `module` is in the contender's package, or is no installed library."""
    file = getattr(sys.modules.get(module or ""), "__file__", None)
    if not packages or _package(module) in packages:
        return True
    return bool(file) and not str(file).startswith(_LIBRARIES) and _package(module) != "twinbench"
