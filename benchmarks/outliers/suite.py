"""The suite of the outliers family."""

from dataclasses import replace

from twinbench.benchmarks.outliers import judges, workloads
from twinbench.benchmarks.outliers.calls import CALLS
from twinbench.benchmarks.outliers.peers import PEERS, SOLVING_SET_PEER
from twinbench.benchmarks.outliers.scaling import SCALING
from twinbench.benchmarks.outliers.study import STUDY
from twinbench.core.outliers.results import DISTRIBUTED
from twinbench.suite import Benchmark, Measure
from twinbench.verification.outliers import problems
from twinbench.verification.outliers.contenders import twin
from twinbench.verification.outliers.problems import DISTRIBUTED_SOLVING_SET, SOLVING_SET, TOP_OUTLIERS
from twinbench.verification.problem import Role

REFERENCE_PAIRS = 2e9
"""The pairs times columns that the reference compares in a few seconds."""

_COST_MARGIN = 0.1
"""Counts of work move by a few per cent with the order in which rows are met."""


def _costs(*names: str) -> tuple[Measure, ...]:
    return tuple(Measure(name, better="lower", margin=_COST_MARGIN) for name in names)


_TOP = Benchmark(
    name="top-outliers",
    title="Find the exact top 10 outliers with k = 50 neighbours. The time includes building any index.",
    problem=TOP_OUTLIERS,
    contenders=(
        twin(Role.TUNED, "auto"),
        twin(Role.REFERENCE, "nested-loop", "reference", REFERENCE_PAIRS),
        replace(twin(Role.TUNED, "solving-set"), quick=False),
        *PEERS,
    ),
    workloads=workloads.TOP,
    judge=judges.exact,
    measures=(
        *_costs("distances"),
        Measure("recall", better="higher", tracked=False),
        Measure("weight error", better="lower", margin=_COST_MARGIN, tracked=False),
    ),
    approximate=judges.approximate,
    from_data=workloads.task,
    main=True,
)

_SOLVING_SET = Benchmark(
    name="solving-set",
    title="Find the top 10 outliers and a solving set, with 100 candidate rows in each round.",
    problem=SOLVING_SET,
    contenders=(
        twin(Role.TUNED, "solving-set"),
        twin(Role.REFERENCE, "solving-set", "reference", REFERENCE_PAIRS),
        SOLVING_SET_PEER,
    ),
    workloads=workloads.SOLVING_SET,
    judge=judges.solving_set,
    measures=_costs("solving set", "distances", "iterations"),
    from_data=workloads.task,
)

_BY_NODES = (
    Benchmark(
        name=method,
        title=f"Find a solving set by the {method} method, on 1 to 1,023 nodes that are simulated in one "
        "process.",
        problem=DISTRIBUTED_SOLVING_SET,
        contenders=(
            twin(Role.TUNED, method),
            replace(twin(Role.REFERENCE, method, most=REFERENCE_PAIRS), quick=False),
        ),
        workloads=workloads.BY_NODES,
        judge=judges.solving_set,
        measures=_costs("numbers sent", "busiest node's numbers", "distances", "solving set"),
    )
    for method in DISTRIBUTED
)

__all__ = ["BENCHMARKS", "PROBLEMS", "STUDY"]

PROBLEMS = problems.PROBLEMS
BENCHMARKS = _TOP, _SOLVING_SET, *_BY_NODES, *CALLS, *SCALING
