"""The races of the outliers family."""

from dataclasses import replace

from twinbench.benchmarks.calls import calls_race
from twinbench.benchmarks.outliers import judges, workloads
from twinbench.benchmarks.outliers.calls import CALLS
from twinbench.benchmarks.outliers.peers import PEERS, SOLVING_SET_PEER
from twinbench.benchmarks.race import Race
from twinbench.core.outliers.results import DISTRIBUTED
from twinbench.verification.outliers.contenders import twin
from twinbench.verification.outliers.problems import DISTRIBUTED_SOLVING_SET, SOLVING_SET, TOP_OUTLIERS
from twinbench.verification.problem import Role

REFERENCE_PAIRS = 2e9
"""The pairs times columns that the reference compares in a few seconds."""

_TOP = Race(
    name="top-outliers",
    title="The exact top 10 outliers by 50 neighbours, from the raw array, index building included.",
    problem=TOP_OUTLIERS,
    champion=twin(Role.TUNED, "auto"),
    others=(
        twin(Role.REFERENCE, "nested-loop", "reference", REFERENCE_PAIRS),
        replace(twin(Role.TUNED, "solving-set"), quick=False),
        *PEERS,
    ),
    workloads=workloads.TOP,
    judge=judges.exact,
    measures=("distances",),
    approximate=judges.approximate,
    from_data=workloads.task,
    main=True,
)

_SOLVING_SET = Race(
    name="solving-set",
    title="The top 10 outliers and a solving set, in rounds of 100 candidates.",
    problem=SOLVING_SET,
    champion=twin(Role.TUNED, "solving-set"),
    others=(twin(Role.REFERENCE, "solving-set", "reference", REFERENCE_PAIRS), SOLVING_SET_PEER),
    workloads=workloads.SOLVING_SET,
    judge=judges.solving_set,
    measures=("solving set", "distances", "iterations"),
    from_data=workloads.task,
)

_BY_NODES = (
    Race(
        name=method,
        title=f"A solving set by the {method} method, on 1 to 1,023 nodes hosted in one process.",
        problem=DISTRIBUTED_SOLVING_SET,
        champion=twin(Role.TUNED, method),
        others=(replace(twin(Role.REFERENCE, method, most=REFERENCE_PAIRS), quick=False),),
        workloads=workloads.BY_NODES,
        judge=judges.solving_set,
        measures=("numbers sent", "busiest node's numbers", "distances", "solving set"),
    )
    for method in DISTRIBUTED
)

RACES = _TOP, _SOLVING_SET, *_BY_NODES, calls_race("outliers", CALLS)
