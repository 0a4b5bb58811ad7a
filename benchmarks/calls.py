"""A race over a family's public functions, as users call them, beyond the contracts of its problems."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from twinbench.benchmarks.race import Judge, Race, Task, Workload
from twinbench.verification.expect import expect_close
from twinbench.verification.problem import Case, Contender, Problem, Role, missing
from twinbench.verification.solver import DOUBLE_TOLERANCE

Function = Callable[..., Any]

_built: dict[tuple[str, str, int, int], Case] = {}


@dataclass(frozen=True)
class Call:
    """One use of a public function. It becomes a workload ``NAME-SIZE`` for each of its sizes."""

    name: str
    make: Callable[[int, int], Case]
    """``make(size, seed)`` builds the arguments, off the clock. They may be DataFrames, graphs and so on."""
    solve: Function
    """``solve(api, *arguments)``, where `api` is the family's tuned module or its reference."""
    sizes: tuple[int, ...]
    """From small to large."""
    unit: str
    """What a size counts: "rows of 8 float32 columns"."""
    peers: Mapping[str, Function] = field(default_factory=dict)
    """``peer(*arguments)``, by the name of the distribution that it needs. The first that is installed gives
    the right answer. Without one, the reference does, and is the rival."""
    numbers: Function = np.asarray
    """Turns any contender's answer into an array to compare, off the clock."""
    tolerance: float = DOUBLE_TOLERANCE
    """Relative to the largest of those numbers."""


def calls_race(family: str, calls: Sequence[Call]) -> Race:
    """The race ``FAMILY-calls``. A case only names its call, so each contender builds its own arguments."""
    named = {call.name: call for call in calls}
    tuned = {call.name: partial(_solve, f"twinbench.{family}", call) for call in calls}
    rivals: dict[str, dict[str, Function]] = {}
    for call in calls:
        for rival, function in (call.peers or {"reference": _reference(family, call)}).items():
            rivals.setdefault(rival, {})[call.name] = function
    champion = _contender("tuned", Role.TUNED, named, tuned)
    title = "Public functions, against the fastest peer with the same method, or else the reference."
    problem = Problem(
        f"{family}-calls",
        family,
        ("call", "size", "seed"),
        title,
        lambda answer, name, *_: np.asarray(named[name].numbers(answer), float),
        (),
        (champion,),
    )
    others = tuple(_contender(name, Role.PEER, named, functions) for name, functions in rivals.items())
    workloads = tuple(_workload(call, size) for call in calls for size in call.sizes)
    return Race(problem.name, title, problem, champion, others, workloads, partial(_judge, family, named))


def _solve(module: str, call: Call, *arguments: Any) -> Any:
    return call.solve(import_module(module), *arguments)


def _reference(family: str, call: Call) -> Function:
    return partial(_solve, f"twinbench.reference.{family}", call)


def _workload(call: Call, size: int) -> Workload:
    def make(seed: int) -> Task:
        return Task((call.name, size, seed), f"{size:,} {call.unit}")

    return Workload(f"{call.name}-{size}", make, "Generated", large=size > call.sizes[0], series=call.name)


def _contender(
    name: str, role: Role, calls: Mapping[str, Call], functions: Mapping[str, Function]
) -> Contender:
    packages = () if name in ("tuned", "reference") else (name,)
    prepare = partial(_prepare, calls, functions)
    return Contender(name, role, operator.call, prepare=prepare, packages=packages)


def _prepare(
    calls: Mapping[str, Call], functions: Mapping[str, Function], name: str, size: int, seed: int
) -> Case:
    """The contender's function for the call `name`, and its arguments, which are built once for all runs."""
    if not _built:  # A process warms up on the race's first call, which this contender may lack.
        first = calls[next(iter(functions))]
        functions[first.name](*_arguments(first, first.sizes[0], seed))
    if name not in functions:
        raise NotImplementedError("it has no such function")
    return functions[name], *_arguments(calls[name], size, seed)


def _arguments(call: Call, size: int, seed: int) -> Case:
    key = call.name, call.unit, size, seed
    if key not in _built:
        _built.clear()
        _built[key] = call.make(size, seed)
    return _built[key]


def _judge(family: str, calls: Mapping[str, Call], task: Task) -> Judge:
    name, size, seed = task.case
    call = calls[name]
    installed = (peer for package, peer in call.peers.items() if not missing((package,)))
    authority = next(installed, _reference(family, call))
    wanted = np.asarray(call.numbers(authority(*call.make(size, seed))), float)
    scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)

    def judge(numbers: Any) -> dict[str, float]:
        expect_close(name, numbers, wanted, call.tolerance, scale)
        return {}

    return judge
