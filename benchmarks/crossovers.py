"""Shows where two fast paths cross, beside the threshold that chooses between them.

    python -m twinbench.benchmarks.crossovers [FAMILY [THRESHOLD]]

A family lists its thresholds as ``CROSSOVERS`` in ``benchmarks/FAMILY/crossovers.py``.
Each path is forced in turn on the same inputs. A time is the least of several runs, after one that compiles.
"""

import argparse
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import KW_ONLY, dataclass
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise
from types import ModuleType
from typing import NamedTuple

from twinbench.core.arguments import choice
from twinbench.core.cores import at_most
from twinbench.impl.jit.thresholds import overridden
from twinbench.verification.catalogue import suites

FEWEST_RUNS, MOST_RUNS = 3, 25
ENOUGH_SECONDS = 0.5
"""Between those two, the runs at a value end once they have taken this long."""


class Path:
    """A fast path's name, and the values of the module's constants that force it."""

    def __init__(self, name: str, /, **constants: object) -> None:
        self.name, self.constants = name, constants


@dataclass(frozen=True)
class Crossover:
    module: ModuleType
    threshold: str
    """The name of a constant in `module`."""
    _: KW_ONLY
    quantity: str
    """What decides between the paths, such as "columns"."""
    values: Sequence[float]
    """Of the quantity, rising."""
    prepare: Callable[[float], Callable[[], object]]
    """Makes the input for a value, off the clock and under a path's constants. Returns the call to time."""
    below: Path
    """The path that should win at low values."""
    above: Path
    at: float | None = None
    """Where the threshold lies on the quantity, if that is not the constant's own value."""
    threaded: bool = False
    """Whether to use all threads and the wall clock, in place of one thread and its CPU time."""


class Timing(NamedTuple):
    value: float
    below: float
    """In seconds."""
    above: float


def declared() -> dict[str, Sequence[Crossover]]:
    """The crossovers of each of our suites that has any."""
    beside = {
        suite.name: suite.source.removesuffix("suite") + "crossovers"
        for suite in suites()
        if suite.source.startswith("twinbench.")
    }
    return {name: import_module(module).CROSSOVERS for name, module in beside.items() if find_spec(module)}


def measure(crossover: Crossover, value: float) -> Timing:
    clock = time.perf_counter if crossover.threaded else time.process_time
    paths = crossover.below, crossover.above
    calls, times = [], [list[float]() for _ in paths]
    with nullcontext() if crossover.threaded else at_most(1):
        for path in paths:
            with overridden(crossover.module, **path.constants):
                calls.append(crossover.prepare(value))
                calls[-1]()
        for run in range(MOST_RUNS):
            if run >= FEWEST_RUNS and sum(map(sum, times)) >= ENOUGH_SECONDS:
                break
            for path, call, taken in zip(paths, calls, times, strict=True):
                with overridden(crossover.module, **path.constants):
                    start = clock()
                    call()
                    taken.append(clock() - start)
    return Timing(value, *map(min, times))


def crossings(timings: Sequence[Timing]) -> list[float]:
    """Each value at which the faster path changes, interpolated on logarithmic axes."""
    found = []
    for low, high in pairwise(timings):
        before, after = (math.log(each.below / each.above) for each in (low, high))
        if (before <= 0) != (after <= 0):
            share = before / (before - after)
            if low.value > 0:
                found.append(low.value * (high.value / low.value) ** share)
            else:
                found.append(low.value + (high.value - low.value) * share)
    return found


def report(crossover: Crossover) -> Iterator[str]:
    """The lines of a table, each as soon as it is measured."""
    below, above = crossover.below.name, crossover.above.name
    heads = crossover.quantity, f"{below} (ms)", f"{above} (ms)", "first / second"

    def row(*cells: str) -> str:
        return "  ".join(cell.rjust(max(10, len(head))) for cell, head in zip(cells, heads, strict=True))

    yield f"{crossover.module.__name__}.{crossover.threshold}"
    yield row(*heads)
    timings = []
    for value in crossover.values:
        timings.append(timing := measure(crossover, value))
        milliseconds = (f"{1000 * seconds:.3f}" for seconds in (timing.below, timing.above))
        yield row(f"{value:g}", *milliseconds, f"{timing.below / timing.above:.2f}")
    at = getattr(crossover.module, crossover.threshold) if crossover.at is None else crossover.at
    if found := crossings(timings):
        outcome = "The paths cross at " + " and ".join(f"{value:.3g}" for value in found)
    else:
        outcome = f"The paths do not cross: {below if timings[0].below <= timings[0].above else above} wins"
    yield f"The threshold is at {at:g}. {outcome}.\n"


def main(arguments: Sequence[str] | None = None) -> None:
    families = declared()
    parser = argparse.ArgumentParser(
        "python -m twinbench.benchmarks.crossovers", description=__doc__.partition("\n")[0]
    )
    parser.add_argument("family", nargs="?", choices=families)
    parser.add_argument("threshold", nargs="?", help="the name of its constant")
    asked = parser.parse_args(arguments)
    chosen = [each for name, listed in families.items() if asked.family in (None, name) for each in listed]
    if asked.threshold:
        try:
            choice("the threshold", asked.threshold, dict.fromkeys(each.threshold for each in chosen))
        except ValueError as error:
            parser.error(str(error))
    for crossover in chosen:
        if asked.threshold in (None, crossover.threshold):
            for line in report(crossover):
                print(line, flush=True)


if __name__ == "__main__":
    main()
