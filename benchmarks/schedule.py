"""Chooses what to time, and carries a run through the gate and the races, saving as it goes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from twinbench.benchmarks.race import Race, Workload
from twinbench.benchmarks.results import Results
from twinbench.benchmarks.timing import Plan, time_race
from twinbench.core.arguments import choice
from twinbench.core.progress import Tell
from twinbench.verification.panel import Entry
from twinbench.verification.problem import Contender


class Fixture(NamedTuple):
    """A race, with the contenders and workloads chosen for this run."""

    race: Race
    contenders: Sequence[Contender]
    workloads: Sequence[Workload]


def choose(
    races: Sequence[Race], full: bool, contenders: Collection[str] = (), workloads: Collection[str] = ()
) -> list[Fixture]:
    """The contenders and workloads so named; where none is, the quick ones, or with `full` all."""
    for name in contenders:
        choice("a contender", name, {each.name: None for race in races for each in race.contenders})
    for name in workloads:
        choice("a workload", name, {each.name: None for race in races for each in race.workloads})

    def wanted(each: Contender | Workload, names: Collection[str]) -> bool:
        return each.name in names if names else full or each.quick

    fixtures = [
        Fixture(
            race,
            [each for each in race.contenders if each is race.champion or wanted(each, contenders)],
            [each for each in race.workloads if wanted(each, workloads)],
        )
        for race in races
    ]
    return [fixture for fixture in fixtures if fixture.workloads]


def reseeded(fixture: Fixture, seeds: Sequence[int]) -> Fixture:
    """Each workload once for each of `seeds`."""
    workloads = [
        replace(workload, seed=seed) for workload in fixture.workloads for seed in dict.fromkeys(seeds)
    ]
    return fixture._replace(workloads=workloads)


def entries(fixtures: Sequence[Fixture]) -> list[Entry]:
    """What goes through the gate first: each contender that does its problem's whole job, once."""
    found = {
        (race.problem.name, contender.name): (race.problem, contender)
        for race, contenders, _ in fixtures
        for contender in (*race.problem.twins[:1], *contenders)
        if contender.rival and race.problem.properties
    }
    return list(found.values())


def packages(fixtures: Sequence[Fixture]) -> set[str]:
    """The distributions whose versions matter."""
    needs = [each.packages for fixture in fixtures for each in fixture.contenders]
    needs += [each.packages for fixture in fixtures for each in fixture.workloads]
    return set().union(*needs)


def time_all(
    fixtures: Sequence[Fixture], plan: Plan, results: Results, save: Callable[[], None], tell: Tell
) -> None:
    """Add to `results` each heat that it lacks. An interrupted one starts again, to stay interleaved."""
    results.heats = [heat for heat in results.heats if heat.finished]
    done = {heat.key for heat in results.heats}
    total = sum(len(fixture.workloads) for fixture in fixtures)
    for race, contenders, workloads in fixtures:
        remaining = [each for each in workloads if (race.name, each.name, each.seed) not in done]
        for heat in time_race(race, contenders, remaining, plan):
            if heat.key not in done:
                tell(f"timing {race.name} on {heat.label}", len(done), total)
                done.add(heat.key)
                results.heats.append(heat)
            save()
