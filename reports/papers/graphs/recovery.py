"""How many samples recover a graph exactly: the thesis's guarantee, and its bounds by Fano and Le Cam."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from pandas import DataFrame, Series
from scipy.stats import binom

from twinbench import graphs
from twinbench.core.arrays import Floats
from twinbench.core.graphs.generators import disjoint_triangles, matching
from twinbench.core.graphs.patterns import COUNTED
from twinbench.reports.document import Block, Chart, Charts, Table
from twinbench.reports.papers.claims import Check, claim
from twinbench.reports.papers.curves import Axis, curves, percent
from twinbench.reports.papers.experiment import Experiment, Request, Row, Step
from twinbench.reports.papers.graphs.subjects import SURE, P

_GADGETS = {"edge": matching, "triangle": disjoint_triangles}
_SIZES = 16, 256, 4096, 65_536
_SHOWN = 4096
_SAMPLES = range(1, 21)
_LIKELY = 2 / 3
"""The chance of success at which the thesis states its lower bounds."""


def fano(gadgets: int, vanishes: float) -> float:
    """The most that any estimator's chance can be of telling which gadget a graph lacks (eq. 3.6)."""
    others = np.arange(gadgets)
    information = binom.pmf(others, gadgets - 1, vanishes) @ np.log(gadgets / (others + 1))
    return min(1.0, float(information + math.log(2)) / math.log(gadgets))


def le_cam(gadgets: int, vanishes: float) -> float:
    """The most that any test's chance can be of telling whether a graph lacks a gadget (eq. 3.8)."""
    others = np.arange(gadgets)
    divergence = binom.pmf(others, gadgets - 1, vanishes) @ np.log((others + 1) / (gadgets * vanishes))
    return min(1.0, (1 + math.sqrt(divergence / 2)) / 2)


def _visible(gadget: str, gadgets: int, samples: int, trials: int, seed: int) -> tuple[Floats, Floats]:
    """In each trial's union, the gadgets that are whole, and those of which any edge shows."""

    def copies(pattern: str) -> Floats:
        graph, chance = _GADGETS[gadget](gadgets), COUNTED[pattern].whole_chance(P**samples)
        estimates = graphs.simulate(graph, P, pattern=pattern, samples=samples, trials=trials, seed=seed)
        return np.rint(chance * estimates)

    whole = copies(gadget)
    # A triangle that is not whole shows two edges or none.
    return whole, whole if gadget == "edge" else whole + (copies("edge") - 3 * whole) / 2


def _chances(gadget: str, gadgets: int, trials: int) -> Iterator[Row]:
    """The truth lacks one of the gadgets. The best answers rest on how many the union lacks."""
    size = COUNTED[gadget].size
    for samples in _SAMPLES:
        vanishes = P ** (size * samples)
        whole, seen = _visible(gadget, gadgets - 1, samples, trials, seed=0)
        _, seen_of_all = _visible(gadget, gadgets, samples, trials, seed=1)
        usual = gadgets * (1 - vanishes)
        setting: Row = {"gadget": gadget, "gadgets": gadgets, "samples": samples, "trials": trials}
        yield setting | {
            "recovered": float(np.mean(whole == gadgets - 1)),
            "told which": float(np.mean(1 / (gadgets - seen))),
            "told whether": float(np.mean(seen < usual) + np.mean(seen_of_all >= usual)) / 2,
            "guarantee": max(0.0, 1 - size * (gadgets - 1) * P**samples),
            "Fano": fano(gadgets, vanishes),
            "Le Cam": le_cam(gadgets, vanishes),
        }


def _steps(request: Request) -> Iterator[Step]:
    trials = 10_000 if request.full else 2_000
    for gadget in _GADGETS:
        for gadgets in _SIZES if gadget == "edge" else [_SHOWN]:
            yield Step(f"{gadgets:,} {gadget}s", partial(_chances, gadget, gadgets, trials))


def _stays_below(rows: DataFrame, lower: str, upper: str) -> Iterator[Check]:
    for gadget, group in rows.groupby("gadget"):
        excess = group[lower] - group[upper]
        crossed = (excess > SURE * 0.5 / np.sqrt(group.trials)).sum()
        yield Check(f"{gadget}s: crossed in {crossed} of {len(group)} settings", not crossed)


_NOISE = f"by more than {SURE:g} standard errors"


@claim(
    "The union of N samples is the true graph with a chance of at least 1 − n p^N (Proposition 3.2).",
    f"The measured chance is never below that {_NOISE}.",
)
def the_union_recovers_the_graph(rows: DataFrame) -> Iterator[Check]:
    return _stays_below(rows, "guarantee", "recovered")


@claim(
    "No estimator recovers the graph more often than Fano's bound allows (Theorem 3.1).",
    f"The best guess of the lacking gadget never beats the bound {_NOISE}.",
)
def fanos_bound_holds(rows: DataFrame) -> Iterator[Check]:
    return _stays_below(rows, "told which", "Fano")


@claim(
    "No estimator counts edges or triangles exactly more often than Le Cam's bound allows (§3.4).",
    f"The likelihood-ratio test for a lacking gadget never beats the bound {_NOISE}.",
)
def le_cams_bound_holds(rows: DataFrame) -> Iterator[Check]:
    return _stays_below(rows, "told whether", "Le Cam")


def _samples_needed(rows: DataFrame, chance: str) -> Series:
    """For each size of matching, the fewest samples at which the column `chance` makes success likely."""
    matchings = rows[rows.gadget == "edge"]
    return matchings.samples.where(matchings[chance] >= _LIKELY, math.inf).groupby(matchings.gadgets).min()


@claim(
    "The samples needed for exact recovery grow as log n (Theorem 3.1).",
    f"From {_SIZES[0]} to {_SIZES[-1]:,} edges, those for a chance of 2/3, over log n, vary by under 2×.",
)
def samples_grow_as_the_logarithm(rows: DataFrame) -> Iterator[Check]:
    needed = _samples_needed(rows, "recovered")
    if len(needed) == len(_SIZES):
        scaled = needed / np.log(needed.index)
        yield Check(", ".join(f"{each:g}" for each in needed) + " samples", scaled.max() < 2 * scaled.min())


def _exhibits(rows: DataFrame) -> Iterator[Block]:
    charts = []
    for gadget, group in rows[rows.gadgets == _SHOWN].set_index("samples").groupby("gadget"):
        measured = {"the union is the graph": group.recovered}
        measured |= {
            "best guess of which": group["told which"],
            "best test of whether": group["told whether"],
        }
        bounds = {"guarantee for the union": group.guarantee}
        bounds |= {"Fano's limit on which": group.Fano, "Le Cam's limit on whether": group["Le Cam"]}
        drawn = curves(measured, Axis("samples"), Axis("chance of success", words=percent), bounds)
        charts.append(Chart(f"{_SHOWN:,} disjoint {gadget}s, less one", drawn))
    yield Charts(charts)
    needed = DataFrame(
        {chance: _samples_needed(rows, chance) for chance in ("Fano", "recovered", "guarantee")}
    )
    cells = [
        [f"{edges:,}", *(f"{each:g}" if each < math.inf else f"over {_SAMPLES[-1]}" for each in samples)]
        for edges, *samples in needed.itertuples()
    ]
    header = ["Edges", "Fano: at least", "Measured", "Guarantee: at most"]
    yield Table("Samples that recover a matching with a chance of 2/3", header, cells)


EXPERIMENT = Experiment(
    "Exact recovery",
    f"The graph is a set of disjoint edges or triangles, the gadgets, of which it lacks one; p = {P}. We "
    "measure how often the union of the samples is the graph, and how often the best possible rules tell "
    "which gadget is lacking and whether one is.",
    _steps,
    (the_union_recovers_the_graph, fanos_bound_holds, le_cams_bound_holds, samples_grow_as_the_logarithm),
    _exhibits,
)
