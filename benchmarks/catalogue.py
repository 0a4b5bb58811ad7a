"""Every race, with its peers and workloads. A family lists its own as ``RACES`` in its ``races`` module."""

from importlib import import_module

from twinbench.benchmarks.race import Race
from twinbench.core.arguments import choice
from twinbench.verification.catalogue import FAMILIES, problem_named
from twinbench.verification.problem import Contender, Problem, Role


def races(name: str | None = None) -> list[Race]:
    """All races, or those of the family or the problem `name`, or the race `name` alone."""
    found: list[Race] = [
        race
        for family in ([name] if name in FAMILIES else FAMILIES)
        for race in import_module(f"twinbench.benchmarks.{family}.races").RACES
    ]
    if name is None or name in FAMILIES:
        return found
    choice("what to time", name, sorted({word for race in found for word in (race.name, race.problem.name)}))
    return [race for race in found if name in (race.name, race.problem.name)]


def leading(name: str | None = None) -> list[Race]:
    """The main jobs among ``races(name)``, or all of those if none is one."""
    return [race for race in races(name) if race.main] or races(name)


def races_on(problem: Problem) -> list[Race]:
    return [race for race in races(problem.family) if race.problem.name == problem.name]


def peers(problem: Problem) -> list[Contender]:
    """The peers that race on `problem`, and do its whole job."""
    others = (contender for race in races_on(problem) for contender in race.others)
    return list({each.name: each for each in others if each.role is Role.PEER and each.rival}.values())


def peer(problem: str, name: str) -> Contender:
    """A contender in the races of the problem so named: a peer, or one of ours that only races."""
    return {each.name: each for race in races_on(problem_named(problem)) for each in race.contenders}[name]
