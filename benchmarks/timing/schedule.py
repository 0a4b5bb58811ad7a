"""Chooses what to time, and carries a run through the gate and the benchmarks, saving as it goes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from twinbench.benchmarks.benchmark import Benchmark, Workload
from twinbench.benchmarks.results import Results
from twinbench.benchmarks.timing.turns import Plan, children, time_benchmark
from twinbench.core.arguments import choice
from twinbench.core.progress import Tell
from twinbench.verification.gate.parallel import Entry
from twinbench.verification.problem import Contender, Role


class Selection(NamedTuple):
    """A benchmark, with the contenders and workloads chosen for this run."""

    benchmark: Benchmark
    contenders: Sequence[Contender]
    workloads: Sequence[Workload]


def choose(
    benchmarks: Sequence[Benchmark],
    full: bool,
    contenders: Collection[str] = (),
    workloads: Collection[str] = (),
) -> list[Selection]:
    """The contenders and workloads so named; where none is, the quick ones, or with `full` all."""
    for name in contenders:
        choice(
            "a contender",
            name,
            {each.name: None for benchmark in benchmarks for each in benchmark.contenders},
        )
    for name in workloads:
        choice(
            "a workload", name, {each.name: None for benchmark in benchmarks for each in benchmark.workloads}
        )

    def wanted(each: Contender | Workload, names: Collection[str]) -> bool:
        return each.name in names if names else full or each.quick

    selections = [
        Selection(
            benchmark,
            [each for each in benchmark.contenders if each is benchmark.tuned or wanted(each, contenders)],
            [each for each in benchmark.workloads if wanted(each, workloads)],
        )
        for benchmark in benchmarks
    ]
    return [selection for selection in selections if selection.workloads]


def without_tuned(selection: Selection) -> Selection:
    return selection._replace(
        contenders=[each for each in selection.contenders if each.role is not Role.TUNED]
    )


def reseeded(selection: Selection, seeds: Sequence[int]) -> Selection:
    """Each workload once for each of `seeds`."""
    workloads = [
        replace(workload, seed=seed) for workload in selection.workloads for seed in dict.fromkeys(seeds)
    ]
    return selection._replace(workloads=workloads)


def entries(selections: Sequence[Selection]) -> list[Entry]:
    """What goes through the gate first: each contender that does its problem's whole job, once."""
    found = {
        (benchmark.problem.name, contender.name): (benchmark.problem, contender)
        for benchmark, contenders, _ in selections
        for contender in (*_reference(benchmark), *contenders)
        if contender.whole_job and benchmark.problem.properties
    }
    return list(found.values())


def _reference(benchmark: Benchmark) -> Sequence[Contender]:
    """The benchmark's own, if it has one: a problem may have a reference for each of several methods."""
    own = [each for each in benchmark.contenders if each.role is Role.REFERENCE]
    return (own or benchmark.problem.twins)[:1]


def packages(selections: Sequence[Selection]) -> set[str]:
    """The distributions whose versions matter."""
    needs = [each.packages for selection in selections for each in selection.contenders]
    needs += [each.packages for selection in selections for each in selection.workloads]
    return set().union(*needs)


def time_all(
    selections: Sequence[Selection], plan: Plan, results: Results, save: Callable[[], None], tell: Tell
) -> None:
    """Add each comparison that `results` lacks. An interrupted one starts again, to stay interleaved."""
    results.comparisons = [comparison for comparison in results.comparisons if comparison.finished]
    done = {comparison.key for comparison in results.comparisons}
    total = sum(len(selection.workloads) for selection in selections)
    for _, parts in groupby(selections, lambda selection: selection.benchmark.name):
        with children(plan) as child_of:
            for benchmark, contenders, workloads in parts:
                remaining = [each for each in workloads if (benchmark.name, each.name, each.seed) not in done]
                for comparison in time_benchmark(benchmark, contenders, remaining, plan, child_of):
                    if comparison.key not in done:
                        tell(f"timing {benchmark.name} on {comparison.label}", len(done), total)
                        done.add(comparison.key)
                        results.comparisons.append(comparison)
                    save()
