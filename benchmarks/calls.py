"""Benchmarks of a family's public functions, as users call them, beyond the contracts of its problems."""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from twinbench.benchmarks.benchmark import Benchmark, Judge, Task, Workload
from twinbench.verification.expect import expect_close
from twinbench.verification.problem import Case, Contender, Problem, Role
from twinbench.verification.solver import DOUBLE_TOLERANCE

Function = Callable[..., Any]

_TITLE = "Public functions, against the fastest peer with the same method, or else the reference."

_built: dict[Case, Case] = {}


def call_benchmark(
    family: str,
    name: str,
    make: Callable[[int, int], Case],
    solve: Function,
    sizes: tuple[int, ...],
    unit: str,
    peers: Mapping[str, Function] | None = None,
    numbers: Function = np.asarray,
    tolerance: float = DOUBLE_TOLERANCE,
) -> Benchmark:
    """The part of the benchmark ``FAMILY-calls`` that times one use of a public function.

    Parameters
    ----------
    make
        ``make(size, seed)`` builds the arguments. They may be DataFrames, graphs and so on, so each
        contender builds its own, off the clock.
    solve
        ``solve(api, *arguments)``, where `api` is the family's tuned module or its reference.
    sizes, unit
        From small to large, and what they count: "rows of 8 float32 columns". Each is a workload
        ``NAME-SIZE``.
    peers
        ``peer(*arguments)``, by the name of the distribution that it needs. The first that is installed
        gives the right answer. Without one, the reference does, and is timed as the peer.
    numbers
        Turns any contender's answer into an array to compare, off the clock.
    tolerance
        Relative to the largest of those numbers.
    """

    def contender(called: str, role: Role, function: Function, *packages: str) -> Contender:
        prepare = partial(_prepare, function, make)
        return Contender(called, role, operator.call, prepare=prepare, packages=packages)

    def accept(answer: Any, *_case: Any) -> Any:
        return np.asarray(numbers(answer), float)

    def judge(task: Task) -> Judge:
        authority = next((peer for peer in others if not peer.missing), reference)
        assert authority.prepare
        wanted = accept(authority.solve(*authority.prepare(*task.case)))
        return partial(_expect, name, wanted, tolerance)

    tuned = contender("tuned", Role.TUNED, partial(_solve, f"twinbench.{family}", solve))
    reference = contender("reference", Role.PEER, partial(_solve, f"twinbench.reference.{family}", solve))
    others = [contender(package, Role.PEER, peer, package) for package, peer in (peers or {}).items()]
    problem = Problem(f"{family}-calls", family, ("call", "size", "seed"), _TITLE, accept, (), (tuned,))
    workloads = tuple(
        Workload(
            f"{name}-{size}",
            partial(_task, name, size, unit),
            "Generated",
            large=size > sizes[0],
            series=name,
        )
        for size in sizes
    )
    return Benchmark(problem.name, _TITLE, problem, (tuned, *(others or [reference])), workloads, judge)


def _solve(module: str, solve: Function, *arguments: Any) -> Any:
    return solve(import_module(module), *arguments)


def _task(name: str, size: int, unit: str, seed: int) -> Task:
    return Task((name, size, seed), f"{size:,} {unit}")


def _prepare(function: Function, make: Callable[[int, int], Case], name: str, size: int, seed: int) -> Case:
    """`function` and its arguments, which are built once for all runs."""
    if (key := (name, size, seed)) not in _built:
        _built.clear()
        _built[key] = make(size, seed)
    return function, *_built[key]


def _expect(name: str, wanted: np.ndarray, tolerance: float, numbers: Any) -> dict[str, float]:
    expect_close(name, numbers, wanted, tolerance, np.abs(wanted[np.isfinite(wanted)]).max(initial=0))
    return {}
