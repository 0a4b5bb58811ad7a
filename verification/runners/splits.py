"""How an input is shared among ranks."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from twinbench.verification.problem import Case

Split = tuple[int, ...]
"""The ranks' shares, in proportion. A rank with 0 gets no rows."""
Sharing = Callable[..., Sequence[Case]]
"""``sharing(split, *arguments)`` gives each rank's arguments."""

GATE_RANKS = 1, 2, 3
ONE_RANK = (1,)


def splits_on(counts: Iterable[int]) -> list[Split]:
    """For each number of ranks: an uneven split, an even one, and those in which some ranks get nothing."""
    found: list[Split] = []
    for count in sorted(counts):
        even, others = (1,) * count, count - 1
        found += [tuple((1, 5, 2)[rank % 3] for rank in range(count)), even, (0,) * others + (1,)]
        found += [(*even[:rank], 0, *even[rank + 1 :]) for rank in (0, count // 2, others) if others]
    return list(dict.fromkeys(found))


def in_words(split: Split) -> str:
    if len(split) == 1:
        return "on 1 rank"
    return f"on {len(split)} ranks that share the input in the ratio {':'.join(map(str, split))}"


def runs_of(places: Sequence[int], split: Split, *case: Any) -> list[Case]:
    """The arguments at `places` are cut into runs along their first axis, in the order of the ranks."""

    def run(value: Any, start: int, stop: int) -> Any:
        return value[len(value) * start // sum(split) : len(value) * stop // sum(split)]

    return [
        tuple(run(value, start, stop) if at in places else value for at, value in enumerate(case))
        for start, stop in itertools.pairwise([0, *itertools.accumulate(split)])
    ]
