"""A user's function as a contender. It is named here, and imported only in a child process."""

import functools
import inspect
import pkgutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import util
from pathlib import Path
from typing import Any

from twinbench.verification.child import Child, Limits, Lost
from twinbench.verification.clock import CLOCK
from twinbench.verification.problem import Contender, Mode, Role

_IMPORT_LIMITS = Limits(call=60)


@dataclass(frozen=True)
class Named:
    """The function that `name` points to, with `options` as further keyword arguments."""

    name: str
    options: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _find(self.name)(*args, **kwargs, **self.options)

    @property
    def __signature__(self) -> inspect.Signature:
        function = CLOCK.time(_find, self.name)
        try:
            return inspect.signature(function)
        except ValueError:  # Compiled functions may have none.
            return inspect.Signature()


def candidate(
    function: str | Callable[..., Any], mode: Mode = Mode.EXACT, options: Mapping[str, Any] | None = None
) -> Contender:
    """A contender for `function`, or for the one named ``module:function`` or ``file.py:function``."""
    if isinstance(function, str):
        settings = "".join(f" {name}={value!r}" for name, value in (options or {}).items())
        return Contender(function + settings, Role.CANDIDATE, Named(function, options or {}), mode=mode)
    name = f"{function.__module__}:{getattr(function, '__qualname__', type(function).__name__)}"
    return Contender(name, Role.CANDIDATE, function, mode=mode)


def expect_to_load(contender: Contender, parameters: tuple[str, ...], child: Child) -> None:
    """Raise `ValueError` unless a named candidate can be imported in `child`, and takes `parameters`."""
    if isinstance(contender.solve, Named):
        try:
            child.ask(_IMPORT_LIMITS, _load, contender.solve, parameters)
        except Lost as error:
            raise ValueError(f"cannot import the candidate {contender.solve.name}: {error}") from None


def _load(named: Named, parameters: tuple[str, ...]) -> None:
    try:
        signature = named.__signature__
    except (Exception, SystemExit) as error:
        raise ValueError(
            f"cannot import the candidate {named.name}: {type(error).__name__}: {error}"
        ) from None
    seed = {"seed": 0} if "seed" in signature.parameters else {}
    try:
        if signature.parameters:
            signature.bind(*parameters, **seed, **named.options)
    except TypeError as error:
        wanted = ", ".join([*parameters, *(f"{name}=..." for name in named.options)])
        raise ValueError(f"the candidate {named.name} cannot be called with ({wanted}): {error}") from None


@functools.cache
def _find(name: str) -> Callable[..., Any]:
    place, _, attribute = name.rpartition(":")
    if not place or not attribute:
        raise ValueError("write it as module:function or file.py:function")
    if place.endswith(".py"):
        name = f"{_import_file(Path(place))}:{attribute}"
    function: Callable[..., Any] = pkgutil.resolve_name(name)
    if not callable(function):
        raise TypeError(f"{attribute} is no function")
    return function


def _import_file(path: Path) -> str:
    """Import `path` as Python would run it, with its neighbours in reach, and return the module's name."""
    sys.path.insert(0, str(path.resolve().parent))
    name = path.stem if path.stem.isidentifier() and path.stem not in sys.modules else "twinbench_candidate"
    specification = util.spec_from_file_location(name, path)
    assert specification
    sys.modules[name] = util.module_from_spec(specification)
    # Compiled from source each time: cached bytecode misses an edit of the same length within one second.
    exec(compile(path.read_bytes(), path, "exec"), vars(sys.modules[name]))
    return name
