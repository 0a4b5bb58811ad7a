"""The benchmark that gathers the learners of every method."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from twinbench.benchmarks.benchmark import Benchmark, Judge, Task, Workload
from twinbench.verification.problem import Contender


def overview(
    title: str,
    methods: Sequence[Benchmark],
    usual: Collection[str],
    tables: Sequence[Workload],
    judge: Callable[[Task], Judge],
    others: Sequence[Contender] = (),
) -> Benchmark:
    """The last of `methods` gives the tuned twin. By default the `usual` contenders run on `tables`."""
    last = methods[-1]
    every = (last.contenders[0], *(each for method in methods for each in method.contenders), *others)
    contenders = {each.name: replace(each, quick=each.name in usual) for each in every}
    workloads = {each.name: replace(each, quick=False) for method in methods for each in method.workloads}
    return replace(
        last,
        name=last.problem.name,
        title=title,
        contenders=tuple(contenders.values()),
        workloads=tuple((workloads | {each.name: each for each in tables}).values()),
        judge=judge,
        overview=True,
    )
