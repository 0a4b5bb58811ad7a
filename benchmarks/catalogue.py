"""The benchmarks of every suite in the registry, with what other suites add to them."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace

from twinbench.benchmarks.benchmark import Benchmark, Measure, Workload
from twinbench.core.arguments import choice
from twinbench.verification.catalogue import Member, problem_named, suite_of, suites
from twinbench.verification.problem import Contender, Problem, Role


@dataclass(frozen=True)
class Addition(Member):
    """Further workloads, peers and measures for the benchmarks of a problem that another suite has."""

    problem: str
    """The name of a problem, or of one of its benchmarks."""
    _: KW_ONLY
    workloads: Sequence[Workload] = ()
    peers: Sequence[Contender] = ()
    measures: Sequence[Measure] = ()


def benchmarks(name: str | None = None) -> list[Benchmark]:
    """All that have workloads, or the benchmarks so named, or those of the problem or the suite `name`."""
    timed = [(suite, each) for suite, each in _declared() if each.workloads]
    if overviews := [each for _, each in timed if each.overview and each.name == name]:
        return overviews
    found = [(suite, each) for suite, each in timed if not each.overview]
    if name is None:
        return [benchmark for _, benchmark in found]
    if not any(name in _names(each) for _, each in found) and suite_of(name):
        raise ValueError(f"the problem {name} has no workloads to time")
    choice("what to time", name, sorted({word for suite, each in found for word in (suite, *_names(each))}))
    named = [each for _, each in found if name in _names(each)]
    return named or [each for suite, each in found if suite == name]


def leading(name: str | None = None, one: bool = False) -> list[Benchmark]:
    """The main ones among ``benchmarks(name)``, or all of those if none is main.

    With `one`, only the first, on which a candidate is to be timed.
    """
    found = benchmarks(name)
    found = [benchmark for benchmark in found if benchmark.main] or found
    if one and (len({each.problem.name for each in found}) > 1 or not found[0].problem.properties):
        raise ValueError(f"{name} is not one problem: name one of those that `twinbench list` shows")
    return found[:1] if one else found


def scalable(name: str, full: bool = False) -> list[Benchmark]:
    """Those that run over ranks, by their name or their problem's. Of a suite, the first, unless `full`."""
    found = [(suite.name, each) for suite in suites() for each in suite.of(Benchmark) if each.scaling]
    words = [*(suite for suite, _ in found), *(word for _, each in found for word in _names(each))]
    choice("what to scale", name, dict.fromkeys(words))
    return (
        [each for _, each in found if each.name == name]
        or [each for _, each in found if each.problem.name == name]
        or [each for suite, each in found if suite == name][: None if full else 1]
    )


def benchmarks_on(problem: Problem) -> list[Benchmark]:
    return [benchmark for benchmark in benchmarks() if benchmark.problem.name == problem.name]


def declared_on(problem: Problem) -> list[Benchmark]:
    """As `benchmarks_on`, but also those without workloads, and an overview or else a main one first."""
    found = [each for _, each in _declared() if each.problem.name == problem.name]
    return sorted(found, key=lambda each: (not each.overview, not each.main))


def peers(problem: Problem) -> list[Contender]:
    """The peers that are timed on `problem`, and do its whole job."""
    timed = (contender for benchmark in benchmarks_on(problem) for contender in benchmark.contenders)
    return list({each.name: each for each in timed if each.role is Role.PEER and each.whole_job}.values())


def peer(problem: str, name: str) -> Contender:
    """A contender in the benchmarks of the problem so named: a peer, or one of ours that is only timed."""
    timed = benchmarks_on(problem_named(problem))
    return {each.name: each for benchmark in timed for each in benchmark.contenders}[name]


def _names(benchmark: Benchmark) -> tuple[str, str]:
    return benchmark.name, benchmark.problem.name


def _declared() -> list[tuple[str, Benchmark]]:
    """Each benchmark that is not for scaling alone, with the name of its suite."""
    registered = suites()
    found = [
        (suite.name, each)
        for suite in registered
        for each in suite.of(Benchmark)
        if not each.scaling or each.workloads
    ]
    for addition in (each for suite in registered for each in suite.of(Addition)):
        choice(
            "what a suite adds to", addition.problem, sorted({word for _, b in found for word in _names(b)})
        )
        found = [
            (suite, _with(each, addition) if addition.problem in _names(each) else each)
            for suite, each in found
        ]
    for _, benchmark in found:
        for named in benchmark.contenders, benchmark.workloads, benchmark.measures:
            names = [each.name for each in named]
            if repeated := next((name for name in names if names.count(name) > 1), None):
                raise ValueError(f"the benchmark {benchmark.name} has the name {repeated!r} twice")
    return found


def _with(benchmark: Benchmark, addition: Addition) -> Benchmark:
    return replace(
        benchmark,
        contenders=(*benchmark.contenders, *addition.peers),
        workloads=(*benchmark.workloads, *addition.workloads),
        measures=(*benchmark.measures, *addition.measures),
    )
