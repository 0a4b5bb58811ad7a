"""Studies made up for tests of what reads them."""

from dataclasses import replace

from tests.runs import run
from twinbench.benchmarks.studies.records import TIME, Cell, Ending, Entrant, Quantity, Run, StudyResults
from twinbench.verification.problem import Role

ERROR = Quantity("error", "lower")


def study(errors, truths=1, seconds=None, measure=ERROR):
    """`errors` has each contender's value in each cell, or None for a failure. The first is the candidate."""
    entrants = [Entrant(name, Role.PEER if at else Role.CANDIDATE, name) for at, name in enumerate(errors)]
    cells = [
        Cell(f"truth {at % truths}", {"rows": 100}, at // truths, at, str(at))
        for at in range(len(next(iter(errors.values()))))
    ]
    for name, values in errors.items():
        for at, (cell, value) in enumerate(zip(cells, values, strict=True)):
            measures = {measure.name: value, TIME: seconds[name][at] if seconds else 0.1}
            cell.runs[name] = Run(Ending.FAILED, "it raised") if value is None else Run(measures=measures)
    return StudyResults("total", ["rows"], entrants, 5.0, 1, [], [measure, Quantity(TIME, "lower")], cells)


def results_of(made):
    return replace(run(), comparisons=[], verdicts=[], study=made)
