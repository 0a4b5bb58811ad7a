"""A user's function as a contender. It is named here, and imported only in a child process."""

import functools
import inspect
import operator
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from twinbench.verification.child import Child, Limits, Lost
from twinbench.verification.clock import CLOCK
from twinbench.verification.importing import import_place
from twinbench.verification.problem import Contender, Mode, Role

_IMPORT_LIMITS = Limits(call=60)


@dataclass(frozen=True)
class Commit:
    """What a temporary checkout was made from, so that a failure's script can make it again."""

    project: Path
    hash: str
    build: bool | None = None


@dataclass(frozen=True)
class Named:
    """The function that `name` points to, with `options` as further keyword arguments."""

    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    tree: Path | None = None
    """A checkout. What it holds is imported from there, whatever is installed."""
    commit: Commit | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs, **self.options)

    @property
    def file(self) -> Path | None:
        """Its file, if it is named by one."""
        place = self.name.rpartition(":")[0]
        return Path(place) if place.endswith(".py") else None

    @property
    def function(self) -> Callable[..., Any]:
        return _find(self.name, self.tree)

    @property
    def __signature__(self) -> inspect.Signature:
        function = CLOCK.time(_find, self.name, self.tree)
        try:
            return inspect.signature(function)
        except ValueError:  # Compiled functions may have none.
            return inspect.Signature()


def candidate(
    function: str | Callable[..., Any],
    mode: Mode = Mode.EXACT,
    options: Mapping[str, Any] | None = None,
    tree: Path | None = None,
    commit: Commit | None = None,
) -> Contender:
    """A contender for `function`, or for the one named ``module:function`` or ``file.py:function``.

    ``NAME=`` before either names the contender.
    """
    if isinstance(function, str):
        label, name = split_label(function)
        return with_options(
            Contender(label or name, Role.CANDIDATE, Named(name, tree=tree, commit=commit), mode=mode),
            options or {},
        )
    name = f"{function.__module__}:{getattr(function, '__qualname__', type(function).__name__)}"
    return Contender(name, Role.CANDIDATE, function, mode=mode)


def split_label(text: str) -> tuple[str, str]:
    """The ``NAME`` in ``NAME=place:function``, or "", and the rest. A file's own path may hold an "="."""
    starts = [0, *(at + 1 for at, sign in enumerate(text) if sign == "=")]
    start = next((at for at in starts if (file := Named(text[at:]).file) and file.is_file()), starts[-1])
    return text[: max(0, start - 1)].strip(), text[start:].strip()


def with_options(contender: Contender, options: Mapping[str, Any]) -> Contender:
    """A named candidate with keyword arguments, which its name then shows."""
    assert isinstance(contender.solve, Named)
    settings = "".join(f" {name}={value!r}" for name, value in options.items())
    return replace(contender, name=contender.name + settings, solve=replace(contender.solve, options=options))


def keywords_taken(contender: Contender, names: Collection[str], child: Child) -> list[str]:
    """Those of `names` that a named candidate takes as keyword arguments."""
    taken: list[str] = _ask(child, _keywords_taken, contender.solve, names)
    return taken


def expect_to_load(contender: Contender, parameters: tuple[str, ...], child: Child) -> None:
    """Raise `ValueError` unless a named candidate can be imported in `child`, and takes `parameters`."""
    if isinstance(contender.solve, Named):
        _ask(child, _bind, contender.solve, parameters)


def _ask(child: Child, question: Callable[..., Any], named: Any, names: Collection[str]) -> Any:
    try:
        return child.ask(_IMPORT_LIMITS, question, named, names)
    except Lost as error:
        raise ValueError(f"cannot import the candidate {named.name}: {error}") from None


def _signature(named: Named) -> inspect.Signature:
    try:
        return named.__signature__
    except (Exception, SystemExit) as error:
        raise ValueError(
            f"cannot import the candidate {named.name}: {type(error).__name__}: {error}"
        ) from None


def _keywords_taken(named: Named, names: Collection[str]) -> list[str]:
    own = _signature(named).parameters
    any_name = not own or any(each.kind is each.VAR_KEYWORD for each in own.values())
    return [name for name in names if any_name or name in own]


def _bind(named: Named, parameters: tuple[str, ...]) -> None:
    signature = _signature(named)
    seed = {"seed": 0} if "seed" in signature.parameters else {}
    try:
        if signature.parameters:
            signature.bind(*parameters, **seed, **named.options)
    except TypeError as error:
        wanted = ", ".join([*parameters, *(f"{name}=..." for name in named.options)])
        raise ValueError(f"the candidate {named.name} cannot be called with ({wanted}): {error}") from None


@functools.cache
def _find(name: str, tree: Path | None) -> Callable[..., Any]:
    place, _, attribute = name.rpartition(":")
    if not place or not attribute:
        raise ValueError("write it as module:function or file.py:function")
    function: Callable[..., Any] = operator.attrgetter(attribute)(import_place(place, tree))
    if not callable(function):
        raise TypeError(f"{attribute} is no function")
    return function
