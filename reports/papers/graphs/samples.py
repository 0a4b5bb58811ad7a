"""How the error of a count falls with the number of samples."""

import math
from collections.abc import Iterator
from functools import partial

from pandas import DataFrame, Series

from twinbench.reports.document import Block, Chart, Charts
from twinbench.reports.papers.claims import Check, claim, log_slope
from twinbench.reports.papers.curves import Axis, by, curves, percent
from twinbench.reports.papers.experiment import Experiment, Request, Row, Step
from twinbench.reports.papers.graphs.subjects import P, Subject, rms, subjects

_SAMPLES = range(1, 7)
_SLACK = 1.1
"""The claim is of a rate, and leaves the first few samples some room."""


def _errors(subject: Subject, trials: int) -> Iterator[Row]:
    for samples in _SAMPLES:
        error = rms(subject.errors(samples=samples, trials=trials))
        yield {"subject": subject.name, "samples": samples, "trials": trials, "error": error}


def _steps(request: Request) -> Iterator[Step]:
    trials = 200_000 if request.full else 20_000
    return (Step(subject.name, partial(_errors, subject, trials)) for subject in subjects())


@claim(
    "The error of a count from N samples falls at least as fast as p^N (§3.5.2, §3.6.2).",
    f"From 1 to {_SAMPLES[-1]} samples, each multiplies the error by at most {_SLACK} p = {_SLACK * P:g}, "
    "by least squares.",
)
def error_falls_as_p_to_the_n(rows: DataFrame) -> Iterator[Check]:
    for name, errors in by(rows, "subject", "samples", "error").items():
        factor = math.exp(log_slope(errors.index, errors))
        yield Check(f"{name}: {factor:.2f}", factor <= _SLACK * P)


def _exhibits(rows: DataFrame) -> Iterator[Block]:
    rate = {"p^N": Series({samples: P**samples for samples in _SAMPLES})}
    axes = Axis("samples, N"), Axis("relative RMSE", log=True, words=percent)
    yield Charts(
        [Chart("Error against samples", curves(by(rows, "subject", "samples", "error"), *axes, rate))]
    )


EXPERIMENT = Experiment(
    "Error against samples",
    f"The plain estimator on the union of N samples, at p = {P}, on graphs of about 1,000 vertices.",
    _steps,
    (error_falls_as_p_to_the_n,),
    _exhibits,
)
