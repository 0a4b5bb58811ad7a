"""The suite of the family: a benchmark for each learner, and a small one for each other problem."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import Any

from twinbench import bayesnet as tuned
from twinbench.benchmarks.bayesnet import judges, peers, workloads
from twinbench.benchmarks.bayesnet.calls import CALLS
from twinbench.benchmarks.bayesnet.gaussian import benchmarks as gaussian_benchmarks
from twinbench.benchmarks.bayesnet.gaussian import scaling as gaussian_scaling
from twinbench.benchmarks.bayesnet.gaussian import study as gaussian_study
from twinbench.benchmarks.bayesnet.gaussian.calls import GAUSSIAN_CALLS
from twinbench.benchmarks.bayesnet.overview import overview
from twinbench.benchmarks.bayesnet.scaling import SCALING
from twinbench.benchmarks.bayesnet.study import STUDY
from twinbench.reference import bayesnet as reference
from twinbench.suite import Benchmark, Judge, Measure, Task, Workload
from twinbench.verification.bayesnet import problems
from twinbench.verification.bayesnet.contenders import decline_too_many, method_options
from twinbench.verification.bayesnet.gaussian import problems as gaussian_problems
from twinbench.verification.problem import Contender, Problem, Role

_CLOCK = "from a DataFrame of categories to a graph."
_MEASURES = judges.ACCURACY[0], Measure("BDeu", better="higher"), *judges.ACCURACY[1:]


def _learn(twin: ModuleType, method: str, frame: Any, **options: Any) -> Any:
    decline_too_many(method, frame.shape[1])
    return twin.learn(frame, **method_options(method), **options).adjacency


def _ours(method: str) -> Contender:
    return Contender(method, Role.TUNED, partial(_learn, tuned, method), method, peers.as_frame)


def _learners(
    method: str,
    title: str,
    others: tuple[Contender, ...],
    tables: tuple[Workload, ...],
    judge: Callable[[Task], Judge] = judges.learner,
) -> Benchmark:
    main, solve = method == "hill-climb", partial(_learn, reference, method)
    plain = Contender(f"reference {method}", Role.REFERENCE, solve, method, peers.as_frame, quick=main)
    return Benchmark(
        method,
        f"{title}, {_CLOCK}",
        problems.STRUCTURE_LEARNER,
        (_ours(method), plain, *others),
        tables,
        judge,
        measures=_MEASURES,
        from_data=workloads.from_table,
        main=main,
    )


def _single_answers(
    problem: Problem, title: str, others: tuple[Contender, ...], cases: tuple[Workload, ...]
) -> Benchmark:
    return Benchmark(
        problem.name,
        title,
        problem,
        (*reversed(problem.twins), *others),
        cases,
        partial(judges.same_as_reference, problem),
    )


_WITHOUT_LM = replace(
    _ours("blanket-lm"),
    name="blanket-lm without LM",
    solve=partial(_learn, tuned, "blanket-lm", lm_steps=0),
    method="",
)
_ALL_PEERS = (*peers.CLIMBERS, *peers.PC, *peers.GROW_SHRINK, *peers.MMHC, *peers.GES, *peers.OTHER_LEARNERS)
_USUAL = (
    "auto",
    "hill-climb",
    "pc",
    "mmhc",
    "PyBNesian hill-climb",
    "PyBNesian pc",
    "PyBNesian mmhc",
    "pyAgrum miic",
)
_LEARNERS = (
    _learners(
        "hill-climb", "Hill climbing on BDeu with ess = 1", peers.CLIMBERS, workloads.CLIMBS, judges.climber
    ),
    _learners("pc", "PC-stable at the level 0.05", peers.PC, workloads.TESTED),
    _learners("grow-shrink", "Grow-shrink at the level 0.05", peers.GROW_SHRINK, workloads.TESTED),
    _learners("mmhc", "Max-min hill climbing on BDeu, at the level 0.05", peers.MMHC, workloads.TESTED),
    _learners(
        "ges",
        "Greedy equivalence search on BDeu with ess = 1",
        (*(replace(each, quick=True) for each in peers.GES), _ours("xges")),
        workloads.TESTED,
        judges.climber,
    ),
    _learners(
        "blanket-lm", "The blanket learner with and without its LM stage", (_WITHOUT_LM,), workloads.TESTED
    ),
    _learners(
        "exact",
        "The best DAG under BDeu with ess = 1",
        (_ours("hill-climb"),),
        workloads.SMALL,
        judges.climber,
    ),
    _learners(
        "auto",
        "The accuracy of every peer beside our most accurate learner",
        _ALL_PEERS,
        workloads.FOR_ACCURACY,
    ),
)
_ANY_LEARNER = overview(
    f"Learners of every kind, {_CLOCK}", _LEARNERS, _USUAL, workloads.TESTED, judges.learner
)

__all__ = ["BENCHMARKS", "PROBLEMS", "STUDIES"]

PROBLEMS = (*problems.PROBLEMS, *gaussian_problems.PROBLEMS)
STUDIES = (STUDY, gaussian_study.STUDY)
BENCHMARKS = (
    _ANY_LEARNER,
    *_LEARNERS,
    _single_answers(problems.BDEU, "One family's BDeu score.", peers.BDEU, workloads.families(1.0)),
    _single_answers(problems.BDS, "One family's BDs score.", peers.BDS, workloads.families(1.0)),
    _single_answers(problems.K2, "One family's K2 score.", peers.K2, workloads.families()),
    _single_answers(problems.G2_TEST, "One G² test.", peers.G2_TEST, workloads.QUESTIONS),
    _single_answers(problems.CPDAG, "The CPDAG of a DAG.", peers.CPDAG, workloads.DAGS),
    *gaussian_benchmarks.BENCHMARKS,
    *CALLS,
    *GAUSSIAN_CALLS,
    *SCALING,
    *gaussian_scaling.SCALING,
)
