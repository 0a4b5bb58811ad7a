"""The short form of a benchmark that is timed only over ranks."""

from collections.abc import Callable
from typing import Any

from twinbench.benchmarks.benchmark import Benchmark, Judge, Scaling, Task
from twinbench.verification.problem import Contender, Problem, Role


def on_ranks_only(
    name: str,
    title: str,
    problem: Problem,
    solve: Callable[..., Any],
    judge: Callable[[Task], Judge],
    from_data: Callable[[Any], Task],
    **scaling: Any,
) -> Benchmark:
    """A benchmark of the tuned `solve`, with no workloads but the data that the fields `scaling` describe."""
    tuned = Contender("tuned", Role.TUNED, solve)
    return Benchmark(
        name, title, problem, (tuned,), (), judge, from_data=from_data, scaling=Scaling(**scaling)
    )
