"""The benchmarks on continuous data: one for each learner that has peers, the score and the test."""

from collections.abc import Callable
from dataclasses import replace

from twinbench.benchmarks.bayesnet.gaussian import judges, peers, workloads
from twinbench.benchmarks.bayesnet.judges import ACCURACY
from twinbench.benchmarks.bayesnet.overview import overview
from twinbench.suite import Benchmark, Judge, Measure, Task, Workload
from twinbench.verification.bayesnet.contenders import LEARNERS
from twinbench.verification.bayesnet.gaussian import problems
from twinbench.verification.problem import Contender, Problem

_CLOCK = "from a table of floats to a graph."
_ours = problems.GAUSSIAN_STRUCTURE_LEARNER.contender


def _learners(
    method: str,
    title: str,
    others: tuple[Contender, ...],
    tables: tuple[Workload, ...] = workloads.SPARSE,
    judge: Callable[[Task], Judge] = judges.learner,
) -> Benchmark:
    return Benchmark(
        f"gaussian-{method}",
        f"{title}, {_CLOCK}",
        problems.GAUSSIAN_STRUCTURE_LEARNER,
        (_ours(method), replace(_ours(f"reference {method}"), quick=False), *others),
        tables,
        judge,
        measures=(ACCURACY[0], Measure("BIC", better="higher"), *ACCURACY[1:]),
        from_data=workloads.from_table,
    )


def _single_answers(
    problem: Problem, title: str, others: tuple[Contender, ...], cases: tuple[Workload, ...]
) -> Benchmark:
    return Benchmark(
        problem.name, title, problem, (*reversed(problem.twins), *others), cases, judges.single_answer
    )


_LEARNERS = (
    _learners("hill-climb", "Hill climbing on Gaussian BIC", peers.CLIMBERS, judge=judges.climber),
    _learners("pc", "PC-stable with Fisher's z at the level 0.05", peers.PC),
    _learners(
        "ges", "Greedy equivalence search on Gaussian BIC", (*peers.GES, _ours("xges")), judge=judges.climber
    ),
    _learners(
        "auto",
        "Our most accurate learner beside FLOP, with 20 restarts and twice BIC's penalty",
        (peers.FLOP,),
        workloads.GRID,
    ),
    replace(
        _learners(
            "auto", "Our most accurate learner beside the peers of other methods", peers.OTHER_LEARNERS
        ),
        name="gaussian-accuracy",
    ),
)
_ANY_LEARNER = overview(
    f"Gaussian learners of every kind, {_CLOCK}",
    _LEARNERS,
    ("auto", "hill-climb", "pc", "ges", "FLOP", "PyBNesian hill-climb", "PyBNesian pc"),
    workloads.SPARSE,
    judges.learner,
    tuple(map(_ours, LEARNERS)),
)

BENCHMARKS = (
    _ANY_LEARNER,
    *_LEARNERS,
    _single_answers(
        problems.GAUSSIAN_BIC, "One family's Gaussian BIC.", peers.GAUSSIAN_BIC, workloads.FAMILIES
    ),
    _single_answers(problems.FISHER_Z_TEST, "One Fisher's z test.", peers.FISHER_Z_TEST, workloads.QUESTIONS),
)
