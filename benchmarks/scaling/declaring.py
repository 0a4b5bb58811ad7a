"""The short form of a benchmark that is timed only over ranks, and ways to make its shares and its judge."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twinbench.benchmarks.benchmark import Benchmark, Judge, JudgeOnRanks, Scaling, Task
from twinbench.core.ranks import Ranks
from twinbench.verification.problem import Case, Contender, Problem, Role

BLOCK_ROWS = 1 << 14
"""Generated rows come in blocks with a seed each, so that a rank makes little more than its own."""


def on_ranks_only(
    name: str,
    title: str,
    problem: Problem,
    solve: Callable[..., Any],
    judge: JudgeOnRanks,
    from_data: Callable[[Any], Task],
    **scaling: Any,
) -> Benchmark:
    """A benchmark of the tuned `solve`, with no workloads but the data that the fields `scaling` describe."""
    return Benchmark(
        name,
        title,
        problem,
        (Contender("tuned", Role.TUNED, solve),),
        (),
        lambda task: judge(task.case, Ranks()),
        from_data=from_data,
        scaling=Scaling(judge=judge, hosted=True, **scaling),
    )


def own_rows(size: int, ranks: Ranks) -> slice:
    """This rank's even run of so many rows."""
    return slice(size * ranks.rank // ranks.size, size * (ranks.rank + 1) // ranks.size)


def in_blocks(generate: Callable[[int, int], NDArray[Any]], size: int, ranks: Ranks) -> NDArray[Any]:
    """This rank's run of `size` rows, which ``generate(rows, seed)`` draws independently."""
    own, share = own_rows(size, ranks), None
    for first in range(own.start - own.start % BLOCK_ROWS, own.stop + 1, BLOCK_ROWS):
        start = max(first, own.start)
        block = generate(BLOCK_ROWS, first // BLOCK_ROWS)[start - first : own.stop - first]
        if share is None:
            share = np.empty((own.stop - own.start, *block.shape[1:]), block.dtype)
        share[start - own.start :][: len(block)] = block
    assert share is not None
    return share


def cut_from_whole(
    generate: Callable[[int], Any], pose: Callable[[Any], Task]
) -> Callable[[int, Ranks], Case]:
    """Shares of an input that is small enough for every rank to make, as ``pose(generate(size))``."""

    def share(size: int, ranks: Ranks) -> Case:
        rows, *others = pose(generate(size)).case
        return rows[own_rows(len(rows), ranks)].copy(), *others

    return share


def gathering(judge: Callable[[Task], Judge]) -> JudgeOnRanks:
    """For such an input: `judge`, on the first rank, which gets all the shares."""

    def on_ranks(case: Case, ranks: Ranks) -> Judge:
        whole, _ = ranks.exchange(case[0], [len(case[0]), *[0] * (ranks.size - 1)])
        return (lambda _answer: {}) if ranks.rank else judge(Task((whole, *case[1:])))

    return on_ranks
