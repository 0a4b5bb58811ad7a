"""Draws the stored answers: outliers with their solving set, a learned network, and estimates."""

from collections.abc import Mapping, Sequence

import numpy as np

from twinbench.benchmarks.results import Answers
from twinbench.core.arrays import Bools
from twinbench.reference.bayesnet import cpdag, shd
from twinbench.reports.document import Chart, Charts, Section
from twinbench.reports.pictures import network_picture, outliers_picture, spread_picture


def answers_section(answers: Answers) -> Section:
    """One picture for each family."""
    charts = [_outliers(answers), _network(answers), _estimates(answers)]
    return Section("What the answers look like", [Charts(charts)])


def _outliers(answers: Answers) -> Chart:
    points = np.column_stack([answers.x, answers.y])
    return Chart(
        f"The top {len(answers.outliers)} outliers of {len(points):,} points, and the solving set "
        "that shows that no other point is an outlier",
        outliers_picture(points, np.array(answers.outliers), np.array(answers.solving_set)),
    )


def _network(answers: Answers) -> Chart:
    def matrix(parents: Mapping[str, Sequence[str]]) -> Bools:
        return np.array([[a in parents.get(b, ()) for b in answers.variables] for a in answers.variables])

    learned, true = matrix(answers.learned), matrix(answers.true)
    return Chart(
        f"A network learned from {answers.rows:,} rows, against the true one (SHD {shd(learned, true)})",
        network_picture(answers.variables, learned, cpdag(learned), cpdag(true)),
    )


def _estimates(answers: Answers) -> Chart:
    return Chart(
        f"Estimates of a graph's triangles when each vertex is hidden with probability {answers.p:g}. The "
        "ticks are "
        "evenly spaced quantiles of the trials.",
        spread_picture(answers.estimates, answers.triangles),
    )
