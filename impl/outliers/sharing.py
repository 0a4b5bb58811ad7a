"""Shares a loop out among the threads, if it is long enough to repay them."""

import threading
from collections.abc import Callable
from typing import TypeVar

from twinbench.impl.jit import threads

Result = TypeVar("Result")

GRAIN = 1 << 19
"""The work, in coordinates read, of the smallest part: about what it costs to wake an idle core."""

LONGEST = 1 << 31
"""The work of the largest part, a fraction of a second, so that the threads finish together."""


def per_thread(make: Callable[[int], Result]) -> Callable[[int], Result]:
    """`make`, which each thread calls once for each argument: scratch space that outlives a part."""
    made: dict[tuple[int, int], Result] = {}

    def own(argument: int) -> Result:
        key = threading.get_ident(), argument
        return made[key] if key in made else made.setdefault(key, make(argument))

    return own


def share_out(work: Callable[[slice], Result], length: int, cost: int, step: int = 1) -> list[Result]:
    """Call `work` on parts of ``range(length)``, cut at multiples of `step`. All of it takes `cost`."""
    steps = -(-length // step)
    if cost < 2 * GRAIN or steps < 2 or threads.count() == 1:
        return [work(slice(0, length))]
    spans = threads.spans(steps, max(1, steps * GRAIN // cost), per_thread=min(max(4, cost // LONGEST), 256))
    return threads.each(work, [slice(start * step, min(stop * step, length)) for start, stop in spans])
