"""The asv benchmarks of each family's first job on ranks.

asv times and watches only its own process, so these start the ranks themselves and track what those report.
"""

from collections.abc import Callable
from typing import Any

from twinbench.benchmarks.benchmark import Benchmark
from twinbench.benchmarks.catalogue import scalable
from twinbench.benchmarks.history.trials import identifier
from twinbench.benchmarks.scaling.records import Link, Traffic
from twinbench.core.cores import physical_cores
from twinbench.core.families import FAMILIES

REAL_RANKS = [1, 2, 4, 8, 16, 32, 64]
HOSTED_RANKS = [4, 16, 64]
"""asv files a result by its index in these lists, so they may only grow at the end."""

_REPEATS = 5
_SMALLER_FOR_COUNTS = 8
"""Exact counts need no large input, and one process does the work of all hosted ranks and of their judge."""
_TIMEOUT = 1200.0
_ANY_LINK = Link(1e-6, 1e9)
"""The counts do not depend on it."""


def rank_benchmarks() -> dict[str, type]:
    """Two classes for each family, by their names."""
    jobs = [scalable(family)[0] for family in FAMILIES]
    return {each.__name__: each for job in jobs for each in (on_real_ranks(job), on_hosted_ranks(job))}


def on_real_ranks(job: Benchmark) -> type:
    """Its time at a fixed size, and a rank's peak memory beyond a fixed share, where each rank has a core."""
    assert job.scaling
    size = job.scaling.size

    def setup(_self: object, ranks: int) -> None:
        if ranks > len(physical_cores()):
            raise NotImplementedError  # This is how asv is told to skip it.

    def track_time(_self: object, ranks: int) -> float:
        from twinbench.benchmarks.scaling import targets  # Every process of the suite imports this module.

        return targets.on_real_ranks("time", job.name, size, ranks, _REPEATS)["seconds"]

    def track_peak_memory(_self: object, ranks: int) -> float:
        from twinbench.benchmarks.scaling import targets

        whole = size // targets.SHARES_IN_A_JOB * ranks
        return targets.on_real_ranks("memory", job.name, whole, ranks)["extra bytes"]

    methods = {"seconds": track_time, "bytes": track_peak_memory}
    return _class(job, "ranks", REAL_RANKS, methods, setup=setup)


def on_hosted_ranks(job: Benchmark) -> type:
    """The busiest rank's exact counts, which are the same on every machine."""
    assert job.scaling
    size = job.scaling.size // _SMALLER_FOR_COUNTS

    def tracking(count: str) -> Callable[..., float]:
        def track(_self: object, ranks: int) -> float:
            from twinbench.benchmarks.scaling import targets

            return targets.on_hosted_ranks(job, size, ranks, _ANY_LINK, 1)[count]

        track.__name__ = f"track_{count}"
        return track

    units = "messages", "bytes", job.scaling.work or "work"
    methods = dict(zip(units, map(tracking, Traffic._fields), strict=True))
    return _class(job, "hosted_ranks", HOSTED_RANKS, methods)


def _class(job: Benchmark, kind: str, ranks: list[int], by_unit: dict[str, Any], **others: Any) -> type:
    assert job.scaling
    for unit, method in by_unit.items():
        vars(method).update(unit=unit, version=f"{job.scaling.size} {job.scaling.source}")
    members = {method.__name__: method for method in by_unit.values()} | others
    settings = {"params": [ranks], "param_names": ["ranks"], "timeout": _TIMEOUT}
    return type(identifier(job.name, kind), (), members | settings)
