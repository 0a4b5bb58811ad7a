"""Binds a family's public functions, which are written once, to one of its twins."""

import functools
import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Generic, ParamSpec, TypeVar, cast

Twin = TypeVar("Twin")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


@dataclass(frozen=True)
class Facade(Generic[Twin]):
    """Public functions as methods. They check their arguments and call `twin`, a module of algorithms."""

    twin: Twin

    def __reduce__(self) -> tuple[Any, ...]:
        # A module does not pickle, but its name does; with it, public functions can go to process pools.
        return _bind, (type(self), cast(ModuleType, self.twin).__name__)


def _bind(facade: type[Facade[ModuleType]], twin: str) -> Facade[ModuleType]:
    return facade(importlib.import_module(twin))


def one_process(function: Callable[Arguments, Result], module: str) -> Callable[Arguments, Result]:
    """`function` less its ``comm`` argument, as a member of the reference `module`."""

    @functools.wraps(function)
    def alone(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if "comm" in kwargs:
            raise TypeError(f"the reference runs in one process: {function.__name__}() takes no comm")
        return function(*args, **kwargs)

    signature = inspect.signature(function)
    kept = [parameter for parameter in signature.parameters.values() if parameter.name != "comm"]
    vars(alone)["__signature__"] = signature.replace(parameters=kept)
    alone.__module__, alone.__qualname__ = module, function.__name__
    return alone
