"""The jobs that run over ranks. A family lists its own as ``JOBS`` in its ``scaling`` module."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from twinbench.benchmarks.race import Judge, Task
from twinbench.core.arguments import choice
from twinbench.verification.catalogue import FAMILIES
from twinbench.verification.problem import Problem


@dataclass(frozen=True)
class Job:
    """A public call that takes ``comm``. Ranks share out the first argument of its case by the first axis."""

    name: str
    title: str
    problem: Problem
    """Its ``accept`` gives an answer its standard form."""
    source: str
    unit: str
    size: int
    """So many units take one rank about a tenth of a second."""
    generate: Callable[[int], Any]
    """Seeded data of a size, in the form that the family's file reader returns."""
    pose: Callable[[Any], Task]
    solve: Callable[..., Any]
    """``solve(*case, comm=comm)``. It is sent to other ranks, so it must pickle."""
    judge: Callable[[Task], Judge]
    takes_nodes: bool = False
    """Whether ``solve(*case, nodes=n)`` runs a protocol on n nodes in one process, with ``stats``."""


def jobs(name: str, full: bool = False) -> list[Job]:
    """The jobs so named, or those on the problem `name`; of a family, the first one, or with `full` all."""
    found: list[Job] = [
        job
        for family in ([name] if name in FAMILIES else FAMILIES)
        for job in import_module(f"twinbench.benchmarks.{family}.scaling").JOBS
    ]
    if name in FAMILIES:
        return found if full else found[:1]
    names = dict.fromkeys(word for job in found for word in (job.name, job.problem.name))
    choice("what to scale", name, [*FAMILIES, *names])
    return [job for job in found if job.name == name] or [job for job in found if job.problem.name == name]
