"""An experiment: steps that measure, claims that the measurements decide, and what shows them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pandas import DataFrame

from twinbench.benchmarks.results import Results
from twinbench.core.arrays import Floats
from twinbench.reports.document import Block
from twinbench.reports.papers.claims import Check, Claim, Finding
from twinbench.verification.problem import missing

Row = dict[str, str | int | float]


@dataclass(frozen=True)
class Request:
    full: bool = False
    """Whether to run the papers' sizes."""
    points: Mapping[str, Floats] = field(default_factory=dict)
    """The data sets that the user has brought, by their names in the paper."""


class Step(NamedTuple):
    """Work that is stored as soon as it is done."""

    name: str
    measure: Callable[[], Iterable[Row]]


@dataclass(frozen=True)
class Experiment:
    title: str
    method: str
    steps: Callable[[Request], Iterable[Step]]
    claims: Sequence[Claim]
    exhibits: Callable[[DataFrame], Iterable[Block]]
    packages: Sequence[str] = ()
    """The distributions that it needs beyond our own dependencies."""

    def named_steps(self, request: Request) -> list[Step]:
        """Its steps, under the names by which results store them. It has none if a package is missing."""
        steps = () if missing(tuple(self.packages)) else self.steps(request)
        return [Step(f"{self.title}: {name}", measure) for name, measure in steps]

    def rows(self, results: Results) -> DataFrame:
        own = (rows for name, rows in results.readings.items() if name.startswith(f"{self.title}: "))
        return DataFrame([row for rows in own for row in rows])

    def findings(self, results: Results) -> list[Finding]:
        rows = self.rows(results)
        lacking = [Check(f"it needs {name}") for name in self.packages if name not in results.versions]
        return [Finding(each, lacking if rows.empty else list(each.checks(rows))) for each in self.claims]


class Paper(NamedTuple):
    source: str
    experiments: Sequence[Experiment]

    def findings(self, results: Results) -> list[Finding]:
        return [finding for experiment in self.experiments for finding in experiment.findings(results)]
