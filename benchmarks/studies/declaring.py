"""How a suite declares a study, and the study that a problem has if none is declared."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import Any

from twinbench.benchmarks.benchmark import Benchmark, Judge, Measure, Task, Workload
from twinbench.benchmarks.catalogue import declared_on
from twinbench.benchmarks.studies.records import Value
from twinbench.core.arguments import choice
from twinbench.verification.catalogue import Member, problem_named, suites
from twinbench.verification.problem import Case, Contender, missing


@dataclass(frozen=True)
class Axis:
    """A setting of the input that a study sweeps. The option ``--NAME`` gives its values."""

    name: str
    values: Sequence[Value]
    """The default. Other values are read as their type: whole numbers, numbers or text."""
    _: KW_ONLY
    of_file: Callable[[Any], Value] | None = None
    """The default for a truth that `from_data` made, such as all of its rows."""

    def __post_init__(self) -> None:
        if not self.name.isidentifier() or self.name in ("truth", "seed"):
            raise ValueError(
                "an axis needs a name that is a Python identifier other than truth and seed, not "
                f"{self.name!r}"
            )
        if isinstance(self.values, str) or not self.values:
            raise ValueError(f"the axis {self.name} needs a list of values")
        if not all(isinstance(each, int | float | str) for each in self.values):
            raise TypeError(f"the values of the axis {self.name} must be numbers or text")

    def read(self, text: str) -> Value:
        """A value as the command line gives it."""
        kind = next(each for each in (str, float, int) if any(isinstance(v, each) for v in self.values))
        try:
            value: Value = kind(text)
        except ValueError:
            wanted = "whole numbers" if kind is int else "numbers"
            raise ValueError(f"--{self.name} takes {wanted}, not {text!r}") from None
        return value


@dataclass(frozen=True)
class Study(Member):
    """The grid on which ``twinbench study`` compares the contenders of a problem.

    Parameters
    ----------
    problem
        Its name. A suite of your own may replace the study of one of our problems.
    make
        ``make(truth, seed, **axes)`` gives the tuple of the contract's arguments, or a `Task`.
    truths
        The default for ``--truth``.
    axes
        Each is a keyword argument of `make`, and an option of the command.
    load
        Turns a ``--truth`` into what `make` gets, once. Without it `make` gets the name, one of `truths`.
    from_data
        Turns what is read from a data file into what `make` gets. If it has a parameter ``truth``, it also
        gets the ``--truth`` that goes with the file, or None.
    independent_on_files
        Whether each seed draws independent input from a file. By default all of a file's cells are taken to
        share its rows, so they count as one in the tests of significance.
    measures
        They come before those of the problem. The first that has a direction leads the report.
    judge, accept
        In place of those of the problem.
    contenders
        More than the problem has.
    options
        The keyword arguments that ``--grid`` can sweep, by a contender's name. By default, those that its
        function has with a default.
    defaults
        The names of the contenders that run if none is named.
    baseline
        A trivial contender that always runs, such as the empty graph.
    seeds
        How many seeds to take if none is named.
    noun
        What reports call one of `truths`. Its plural must add an s.
    """

    problem: str
    make: Callable[..., Task | Case]
    _: KW_ONLY
    truths: Sequence[str]
    axes: Sequence[Axis] = ()
    load: Callable[[str], Any] | None = None
    from_data: Callable[..., Any] | None = None
    independent_on_files: bool = False
    measures: Sequence[Measure] = ()
    judge: Callable[[Task], Judge] | None = None
    accept: Callable[..., Any] | None = None
    contenders: Sequence[Contender] = ()
    options: Mapping[str, Sequence[str]] = field(default_factory=dict)
    defaults: Sequence[str] = ()
    baseline: Contender | None = None
    seeds: int = 10
    noun: str = "truth"

    def __post_init__(self) -> None:
        if isinstance(self.truths, str) or not self.truths:
            raise ValueError(f"the study of {self.problem} needs a list of truths")
        if not all(isinstance(each, Axis) for each in self.axes):
            raise TypeError("axes must be a list of Axis(...)")

    @property
    def pairs_files_with_truths(self) -> bool:
        return self.from_data is not None and "truth" in inspect.signature(self.from_data).parameters


def study_of(name: str) -> tuple[Study, Benchmark]:
    """The study of the problem `name`, and a benchmark that has all of its contenders, measures and judge."""
    problem = problem_named(name)
    declared = [each for suite in suites() for each in suite.of(Study) if each.problem == name]
    benchmarks = declared_on(problem)
    first = benchmarks[0] if benchmarks else Benchmark(name, "", problem, problem.twins, (), _no_judge)
    study = declared[-1] if declared else _on_workloads(first)
    own = (*study.contenders, *(each for benchmark in benchmarks for each in benchmark.contenders))
    contenders = _first_of_each_name([each for each in (*own, *problem.twins) if each.whole_job])
    usual = [each.name for each in (*study.contenders, *first.contenders) if each.quick and each.whole_job]
    return replace(study, defaults=study.defaults or usual), replace(
        first,
        problem=replace(problem, accept=study.accept or problem.accept),
        contenders=contenders,
        measures=_first_of_each_name(
            [*study.measures, *(each for each in first.measures if each.of or not study.judge)]
        ),
        judge=study.judge or first.judge,
        approximate=study.judge or first.approximate,
    )


def _first_of_each_name(named: Sequence[Any]) -> tuple[Any, ...]:
    found: dict[str, Any] = {}
    for each in named:
        found.setdefault(each.name, each)
    return tuple(found.values())


def _no_judge(_task: Task) -> Judge:
    return lambda _answer: {}


def _on_workloads(benchmark: Benchmark) -> Study:
    """The workloads are the truths, and there is no axis."""
    workloads = {each.name: each for each in benchmark.workloads}
    if not workloads:
        raise ValueError(f"the problem {benchmark.problem.name} has no workloads, and no Study is declared")

    def load(name: str) -> Workload:
        workload = workloads[choice("a workload", name, workloads)]
        if absent := missing(workload.packages):
            raise ValueError(f"the workload {name} needs {absent}, which is not installed")
        return workload

    read = benchmark.from_data
    return Study(
        benchmark.problem.name,
        lambda workload, seed: workload.make(seed),
        truths=[name for name, each in workloads.items() if each.quick and not missing(each.packages)]
        or list(workloads),
        load=load,
        noun="workload",
        from_data=(lambda data: Workload("", partial(_at_any_seed, read(data)))) if read else None,
    )


def _at_any_seed(task: Task, _seed: int) -> Task:
    return task
