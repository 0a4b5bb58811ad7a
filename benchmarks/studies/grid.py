"""The grid of a study: its truths, its cells with their seeds, and its contenders with their parameters."""

import hashlib
import inspect
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from twinbench.benchmarks.benchmark import Task, Workload
from twinbench.benchmarks.studies.declaring import Study
from twinbench.benchmarks.studies.records import Cell, Entrant, Value
from twinbench.verification.problem import Contender

MOST_RUNS = 1_000_000
"""Cells times contenders. Each run takes milliseconds to store and measure, and some 200 bytes of results."""


class Truth(NamedTuple):
    name: str
    source: Any
    """What the study's `make` gets."""
    from_file: bool = False
    """Whether `from_data` made it."""


class Place(NamedTuple):
    """A cell before it is run."""

    truth: Truth
    point: dict[str, Value]
    seed: int

    @property
    def cell_seed(self) -> int:
        """No two cells share one. With a common seed, a longer sample would hold a shorter one, and the tests
        would count one piece of luck several times. It has 31 bits, which any language's generator takes."""
        text = repr((self.truth.name, sorted(self.point.items()), self.seed))
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) >> 1

    def task(self, study: Study) -> Task:
        make = partial(study.make, self.truth.source, **self.point)
        return Workload(self.truth.name, make, seed=self.cell_seed).build()

    def cell(self, study: Study, digest: str) -> Cell:
        """Its record, where `digest` is that of its input."""
        shares_rows = self.truth.from_file and not study.independent_on_files
        return Cell(
            self.truth.name, self.point, self.seed, self.cell_seed, self.truth.name if shares_rows else digest
        )


class Entry(NamedTuple):
    """A contender at one setting of its parameters."""

    contender: Contender
    entrant: Entrant


def places(
    study: Study, truths: Sequence[Truth], given: Mapping[str, Sequence[Value]], seeds: Sequence[int]
) -> list[Place]:
    """Every cell. `given` has the values of the axes that are not left to their defaults."""

    def points(truth: Truth) -> Iterator[dict[str, Value]]:
        values = {
            axis.name: given.get(axis.name)
            or ([axis.of_file(truth.source)] if truth.from_file and axis.of_file else axis.values)
            for axis in study.axes
        }
        return combinations(values)

    return [
        Place(truth, point, seed)
        for truth in truths
        for point in points(truth)
        for seed in dict.fromkeys(seeds)
    ]


def combinations(values: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    """Every way to take one value for each name. A repeated value counts once."""
    distinct = ({repr(value): value for value in each}.values() for each in values.values())
    return (dict(zip(values, point, strict=True)) for point in itertools.product(*distinct))


def keywords(study: Study, contender: Contender) -> Sequence[str]:
    """The parameters that can be swept in one of a suite's contenders."""
    if contender.name in study.options:
        return study.options[contender.name]
    try:
        parameters = inspect.signature(contender.solve).parameters.values()
    except ValueError:  # Compiled functions may have no signature.
        return []
    swept = (
        each for each in parameters if each.default is not each.empty and each.kind > each.POSITIONAL_ONLY
    )
    return [each.name for each in swept if each.name != "seed"]


def entry(contender: Contender, method: str, options: Mapping[str, Any], baseline: bool = False) -> Entry:
    """`contender`, which is `method` and already has `options`."""
    shown = {
        name: value if type(value) in (int, float, str) else repr(value) for name, value in options.items()
    }
    entrant = Entrant(contender.name, contender.role, method, shown, baseline)
    return Entry(contender, entrant)


def swept(contender: Contender, values: Mapping[str, Sequence[Any]]) -> Iterator[Entry]:
    """One of a suite's contenders at each combination of `values`."""
    for options in combinations(values):
        name = contender.name + "".join(f" {key}={value!r}" for key, value in options.items())
        solve = partial(contender.solve, **options) if options else contender.solve
        yield entry(replace(contender, name=name, solve=solve), contender.name, options)
