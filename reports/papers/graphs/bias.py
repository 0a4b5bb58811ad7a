"""Which estimators are unbiased, and what it costs to choose queries in the sample that is counted."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
from pandas import DataFrame

from twinbench import graphs
from twinbench.core.arrays import Ints
from twinbench.reports.document import Block, Chart, Charts, Table
from twinbench.reports.papers.claims import Check, claim
from twinbench.reports.papers.curves import Axis, by, curves, percent
from twinbench.reports.papers.experiment import Experiment, Request, Row, Step
from twinbench.reports.papers.graphs.queries import GUARANTEE, keeps_the_guarantee
from twinbench.reports.papers.graphs.subjects import BUDGETS, SURE, P, Subject, rms, subjects
from twinbench.verification.graphs.contenders import with_queries
from twinbench.verification.graphs.means import every_sample
from twinbench.verification.graphs.properties import Oracle
from twinbench.verification.graphs.wrong import thesis_as_printed

_SMALL, _VERTICES = np.array([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (2, 4), (3, 4)]), 5
"""A strip of three triangles, whose samples are few enough to list."""

_ROUNDING = 1e-9

_ESTIMATORS: dict[str, tuple[str, Callable[..., float]]] = {
    "edges, no queries": ("edge", partial(with_queries, graphs, "edge", "plain")),
    "triangles, no queries": ("triangle", partial(with_queries, graphs, "triangle", "plain")),
    "edges, one query": ("edge", partial(with_queries, graphs, "edge", "thesis")),
    "triangles, one query, as printed": ("triangle", thesis_as_printed),
    "triangles, one query, mended": ("triangle", partial(with_queries, graphs, "triangle", "thesis")),
}


def _exact_mean(name: str) -> Iterator[Row]:
    pattern, estimate = _ESTIMATORS[name]
    outcomes = list(zip(*every_sample(_SMALL, _VERTICES, P), strict=True))
    mean = sum(
        chance * other * estimate(first, second, Oracle(_SMALL, _VERTICES), _VERTICES, P, 1)
        for (first, chance), (second, other) in product(outcomes, repeat=2)
    )
    yield {"estimator": name, "truth": graphs.count(_SMALL, pattern), "mean": float(mean)}


def _unbiased(rows: DataFrame, *names: str) -> Iterator[Check]:
    for name, truth, mean in rows[rows.estimator.isin(names)][["estimator", "truth", "mean"]].to_numpy():
        yield Check(f"{name}: {mean:.6g} for a true {truth}", abs(mean / truth - 1) <= _ROUNDING)


_EXACT = f"The mean over every pair of samples is the true count, within {_ROUNDING:g} of it."


@claim("The plain estimators, and that of edges with queries, are unbiased (§3.5, §3.6, §4.2).", _EXACT)
def the_simple_estimators_are_unbiased(rows: DataFrame) -> Iterator[Check]:
    return _unbiased(rows, "edges, no queries", "triangles, no queries", "edges, one query")


@claim("The estimator of triangles with queries is unbiased as printed (§4.3).", _EXACT)
def the_printed_estimator_is_unbiased(rows: DataFrame) -> Iterator[Check]:
    return _unbiased(rows, "triangles, one query, as printed")


def _mean_exhibits(rows: DataFrame) -> Iterator[Block]:
    cells = [[row.estimator, str(row.truth), f"{row.mean:.6g}"] for row in rows.itertuples()]
    yield Table("Exact means on a strip of three triangles", ["Estimator", "True count", "Mean"], cells)


MEANS = Experiment(
    "Exact means",
    f"Each estimate is summed over every pair of samples of a five-vertex graph, at p = {P}. As printed, "
    "§4.3 needs all of a triangle with one queried vertex in the sample; mended, only its far edge.",
    lambda _request: (Step(name, partial(_exact_mean, name)) for name in _ESTIMATORS),
    (the_simple_estimators_are_unbiased, the_printed_estimator_is_unbiased),
    _mean_exhibits,
)


def _shortcut_estimate(truth: Ints, sample: Ints, budget: int) -> float:
    """The edges at the sample's vertices of highest degree are known. `estimate` would refuse to do this."""
    degrees = np.bincount(sample.ravel(), minlength=truth.max() + 1)
    queried = np.zeros(len(degrees), bool)
    queried[np.argsort(-degrees, kind="stable")[: min(budget, np.count_nonzero(degrees))]] = True
    return float(queried[truth].any(axis=1).sum() + (~queried[sample].any(axis=1)).sum() / (1 - P**2))


def _shortcut(subject: Subject, trials: int) -> Iterator[Row]:
    samples = [graphs.hide(subject.edges, P, seed=seed) for seed in range(trials)]
    for budget in BUDGETS:
        found = [_shortcut_estimate(subject.edges, each, budget) for each in samples]
        errors = np.array(found) / len(subject.edges) - 1
        setting: Row = {"subject": subject.name, "budget": budget, "trials": trials}
        yield setting | {
            "bias": float(errors.mean()),
            "stderr": float(errors.std(ddof=1) / np.sqrt(trials)),
            "error": rms(errors),
        }


def _shortcut_steps(request: Request) -> Iterator[Step]:
    trials = 200 if request.full else 50
    return (
        Step(each.name, partial(_shortcut, each, trials)) for each in subjects() if each.pattern == "edge"
    )


@claim(
    "Choosing the queries and counting in one sample is biased, as on a regular graph (§4.2).",
    f"On the regular graph, at some budget, the mean is over {SURE:g} standard errors from the truth.",
)
def the_shortcut_is_biased(rows: DataFrame) -> Iterator[Check]:
    for name, group in rows[rows.subject.str.startswith("regular")].groupby("subject"):
        worst = group.loc[(group.bias.abs() / group.stderr).idxmax()]
        found = f"{name}: {worst.bias:+.2%} ± {worst.stderr:.2%} at {worst.budget} queries"
        yield Check(found, abs(worst.bias) > SURE * worst.stderr)


@claim(
    "One sample may do for both (§5.2, left open): so used, Theorem 4.1's estimator keeps its bound.",
    GUARANTEE,
)
def the_shortcut_keeps_the_guarantee(rows: DataFrame) -> Iterator[Check]:
    return keeps_the_guarantee(rows, "error")


def _shortcut_exhibits(rows: DataFrame) -> Iterator[Block]:
    axes = Axis("queries", log=True), Axis("bias", words=percent)
    yield Charts(
        [Chart("Bias of the one-sample shortcut", curves(by(rows, "subject", "budget", "bias"), *axes))]
    )


SHORTCUT = Experiment(
    "The one-sample shortcut",
    f"The thesis's estimator of edges, with the queries chosen in the sample that it counts in, at p = {P}.",
    _shortcut_steps,
    (the_shortcut_is_biased, the_shortcut_keeps_the_guarantee),
    _shortcut_exhibits,
)
