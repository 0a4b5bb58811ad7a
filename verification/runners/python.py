"""Runs a Python function."""

import functools
import inspect
import operator
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from twinbench.verification.importing import import_place
from twinbench.verification.problem import Case
from twinbench.verification.runners.call import USES_MPI, Call, Refusal, Runner

_MPI = "mpi4py.MPI"


@functools.cache
def find(name: str, tree: Path | None) -> Callable[..., Any]:
    place, _, attribute = name.rpartition(":")
    if not place or not attribute:
        raise ValueError(
            "write it as module:function or file.py:function. `twinbench verify --help` shows the forms "
            "for other languages"
        )
    function: Callable[..., Any] = operator.attrgetter(attribute)(import_place(place, tree))
    if not callable(function):
        raise TypeError(f"{attribute} is not a function")
    return function


def prepare_of(function: Callable[..., Any]) -> Callable[..., Case] | None:
    """What was assigned to ``function.prepare``. A class's method of that name may mean anything."""
    found: Callable[..., Case] | None = getattr(function, "__dict__", {}).get("prepare")
    return found


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    try:
        return inspect.signature(function)
    except ValueError:  # Compiled functions may have none.
        return inspect.Signature()


def expect_no_mpi(function: Callable[..., Any]) -> None:
    """Refuse a function that can reach MPI. Another function of its module may well use it."""
    if mpi := sys.modules.get(_MPI):
        from twinbench.verification.gate.constants import reachable

        for each in reachable(function):
            names_the_world = isinstance(each, CodeType) and "COMM_WORLD" in each.co_names
            held = each, *_globals_of_a_library(each)
            if names_the_world or any(one is mpi or issubclass(type(one), mpi.Comm) for one in held):
                raise Refusal(USES_MPI)


def _globals_of_a_library(value: Any) -> Iterable[Any]:
    """An installed library's code is not followed, so its module counts as a whole."""
    found = (
        value.__globals__ if type(value) is FunctionType else vars(value) if type(value) is ModuleType else {}
    )
    return found.values() if "-packages" in str(found.get("__file__")) else ()


class Function(Runner):
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self._prepare = function, prepare_of(function)
        self._signature = signature_of(function)
        self.keywords = list(self._signature.parameters)
        self._prepare_takes_comm = bool(self._prepare and "comm" in signature_of(self._prepare).parameters)
        if "comm" not in self.keywords:
            expect_no_mpi(function)

    @property
    def prepares(self) -> bool:
        return self._prepare is not None

    @property
    def signature(self) -> inspect.Signature:
        return self._signature

    @property
    def __signature__(self) -> inspect.Signature:
        return self._signature

    def expect_to_take(self, parameters: tuple[str, ...], options: Mapping[str, Any]) -> None:
        keywords = {**{name: None for name in ("seed", "comm") if name in self.keywords}, **options}
        if self._prepare:
            signature_of(self._prepare).bind(
                *parameters, **{"comm": None} if self._prepare_takes_comm else {}
            )
            self.signature.bind_partial(**keywords)
        elif self.keywords:
            self.signature.bind(*parameters, **keywords)

    def code(self) -> Any:
        return (self._prepare, self.function) if self._prepare else self.function

    def stage(self, case: Case, options: Mapping[str, Any]) -> Call:
        had_mpi = _MPI in sys.modules
        if self._prepare:
            case = self._prepare(*case, **{"comm": options["comm"]} if self._prepare_takes_comm else {})
            if not isinstance(case, tuple):
                raise Refusal(f"`prepare` must return a tuple of arguments, not {type(case).__name__}")

        def collect(answer: Any) -> Any:
            if not had_mpi and _MPI in sys.modules:
                raise Refusal(USES_MPI)
            return answer

        return Call(functools.partial(self.function, *case, **options), collect)
