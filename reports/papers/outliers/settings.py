"""How the iterations follow n, k and m."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from pandas import DataFrame

from twinbench.reports.document import Block, Cell, Table
from twinbench.reports.papers.claims import Check, claim, log_slope
from twinbench.reports.papers.experiment import Experiment, Request, Step
from twinbench.reports.papers.outliers import sets
from twinbench.reports.papers.outliers.searches import Beside, as_published, search
from twinbench.reports.papers.outliers.sets import NEAR, SETS, SWEEPS, USUAL


def _steps(request: Request) -> Iterator[Step]:
    for data in sets.chosen(request):
        if data in sets.QUICK or (request.full and not data.make):
            run = partial(search, data, request, data.sweep_nodes)
            yield Step(f"{data.name} as usual", run)
            for name, values in SWEEPS.items():
                for value in sorted(set(values) - {USUAL[name]}):
                    yield Step(f"{data.name} at {name} = {value}", partial(run, **{name: value}))


def _sweeps(rows: DataFrame, setting: str) -> Iterator[tuple[str, list[Beside]]]:
    """For each set whose sweep of `setting` is whole, its iterations."""
    others = [name for name in USUAL if name != setting]
    swept = rows[(rows[others] == [USUAL[name] for name in others]).all(axis=1)]
    for name, group in swept.sort_values(setting, kind="stable").groupby("set"):
        if len(group) == len(SWEEPS[setting]):
            figures = zip(SWEEPS[setting], group.iterations, SETS[name].iterations[setting], strict=True)
            yield name, [Beside(f"{name} at {setting} = {value}", *both) for value, *both in figures]


@claim(
    "The iterations at other n, k and m are as published.",
    f"Each figure is within {NEAR:.0%} of the published one.",
)
def the_iterations_are_as_published(rows: DataFrame) -> Iterator[Check]:
    figures: dict[str, list[Beside]] = {}
    for setting in SWEEPS:
        for name, sweep in _sweeps(as_published(rows), setting):
            figures.setdefault(name, []).extend(sweep)
    for found in figures.values():
        worst = max(found, key=lambda each: abs(each.ours / each.published - 1)).check
        yield worst._replace(found=f"the farthest is {worst.found}")


@claim("The iterations rise with n and fall with m.", "They do so at every step of both sweeps.")
def iterations_rise_with_n_and_fall_with_m(rows: DataFrame) -> Iterator[Check]:
    for setting, sign in ("n", 1), ("m", -1):
        for name, sweep in _sweeps(rows, setting):
            ours = [each.ours for each in sweep]
            yield Check(f"{name} by {setting}: {', '.join(map(str, ours))}", all(sign * np.diff(ours) > 0))


def _follow_a_power(rows: DataFrame, setting: str, power: int) -> Iterator[Check]:
    for name, sweep in _sweeps(rows, setting):
        _, ours, published = zip(*sweep, strict=True)
        found, theirs = (log_slope(np.log(SWEEPS[setting]), each) for each in (ours, published))
        yield Check(f"{name}: {found:.2f}, and {theirs:.2f} in the thesis's table", sets.near(found, power))


@claim("The iterations are proportional to n.", f"The power of n that fits them is within {NEAR} of 1.")
def iterations_are_proportional_to_n(rows: DataFrame) -> Iterator[Check]:
    return _follow_a_power(rows, "n", 1)


@claim("They are inversely proportional to m.", f"The power of m that fits them is within {NEAR} of −1.")
def iterations_are_inverse_to_m(rows: DataFrame) -> Iterator[Check]:
    return _follow_a_power(rows, "m", -1)


def _exhibits(rows: DataFrame) -> Iterator[Block]:
    for setting, values in SWEEPS.items():
        cells: list[list[Cell | str]] = [
            [name, *(each.cell for each in sweep)] for name, sweep in _sweeps(rows, setting)
        ]
        header = ["Set", *(f"{setting} = {value}" for value in values)]
        yield Table(f"Iterations by {setting}: ours (published)", header, cells)


EXPERIMENT = Experiment(
    "Searches by n, k and m",
    "The lazy method, on the nodes that the thesis takes for each set, with one setting changed at a time.",
    _steps,
    (
        the_iterations_are_as_published,
        iterations_rise_with_n_and_fall_with_m,
        iterations_are_proportional_to_n,
        iterations_are_inverse_to_m,
    ),
    _exhibits,
)
