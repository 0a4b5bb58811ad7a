"""Ranks and tests of significance, after Demšar (2006).

Contenders are paired on **units**, which are independent of each other. A unit is a cell, but for cells that
have the same input or share the rows of a file. Such tests speak of the truths at hand. With whole truths as
the units they speak of truths in general, and need many of them.
"""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import scipy  # It loads scipy.stats on first use. That takes half a second, and many commands never need it.

from twinbench.benchmarks.studies.means import grouped, mean_of
from twinbench.benchmarks.studies.records import MEMORY, ROUNDING, TIME, Cell, Quantity, StudyResults
from twinbench.core.arrays import Floats

ALPHA = 0.05
COST_FACTOR = 1.2
COST_FLOORS = {TIME: 1e-3, MEMORY: 5.0}
"""Costs are tied if, with these added, they are within that factor. Two processes that run the same code
differ by a steady few per cent, which enough cells would make significant."""
_WORST, _UNFINISHED = 1e300, 1e301
"""The losses of an infinite value, and of a run with no answer. That is ranked last, tied with its like."""
LEAST_UNITS = 6
"""No paired test of fewer can reach `ALPHA`, and Friedman's χ² would be a poor approximation."""


class Finding(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    NO_DIFFERENCE = "not significant"
    TOO_FEW = "too few units"


class Pair(NamedTuple):
    """Wilcoxon's signed-rank test of one contender against another."""

    contender: str
    against: str
    wins: int
    ties: int
    losses: int
    p_value: float
    holm: float
    finding: Finding


@dataclass(frozen=True)
class Ranking:
    """The contenders of a study on one measure."""

    measure: Quantity
    units: int
    ranks: dict[str, float]
    """The average rank of each, from the best."""
    friedman: float | None
    """The p-value, given three contenders and enough units."""
    pairs: list[Pair]
    """Each of the study's subjects against every other contender. Holm's correction is over all of these."""

    @property
    def units_needed(self) -> int:
        """The fewest with which a pair could be significant."""
        return _units_needed(len(self.pairs))

    @property
    def critical_difference(self) -> float | None:
        """Nemenyi's: average ranks that lie further apart differ significantly."""
        if self.friedman is None:
            return None
        count = len(self.ranks)
        q = scipy.stats.studentized_range.ppf(1 - ALPHA, count, np.inf)
        return float(q * math.sqrt(count * (count + 1) / (12 * self.units)))

    def of(self, contender: str) -> list[Pair]:
        """The pairs that have `contender`, from its side."""
        other_way = {Finding.BETTER: Finding.WORSE, Finding.WORSE: Finding.BETTER}
        return [each for each in self.pairs if each.contender == contender] + [
            Pair(contender, first, losses, ties, wins, p_value, holm, other_way.get(finding, finding))
            for first, second, wins, ties, losses, p_value, holm, finding in self.pairs
            if second == contender
        ]


def rankings(study: StudyResults) -> dict[str, Ranking]:
    """By the name of each measure that has a direction."""
    return {each.name: ranking(study, each) for each in study.measures if each.better}


def ranking(
    study: StudyResults, measure: Quantity, unit: Callable[[Cell], str] = attrgetter("unit")
) -> Ranking:
    """For a measure that has a direction."""
    units = list(grouped(study.cells, unit).values())
    losses = _losses(units, study.giving(measure), measure)
    names = [name for name in losses if name in study.ranked or mean_of(study.cells, name, measure).n]
    ranked = [name for name in names if name in study.ranked]
    others = np.array([losses[name] for name in ranked])
    ranks = {
        name: 0.5 + (0.5 - np.sign(_gains(losses[name], others, measure)) / 2).sum(axis=0) for name in ranked
    }
    subjects = [name for name in study.subjects if name in names]
    tested = [
        (name, other)
        for at, name in enumerate(subjects)
        for other in names
        if other not in subjects[: at + 1]
    ]
    return Ranking(
        measure,
        len(units),
        dict(
            sorted(((name, float(np.mean(each))) for name, each in ranks.items()), key=lambda each: each[1])
        ),
        _friedman(np.array(list(ranks.values()))) if len(ranks) > 2 and len(units) >= LEAST_UNITS else None,
        _pairs(tested, [_gains(losses[name], losses[other], measure) for name, other in tested]),
    )


def gain(cells: Sequence[Cell], contender: str, other: str, measure: Quantity) -> float:
    """Above 0 if the mean of `contender` over `cells` is better than that of `other`, and 0 if it is tied."""
    own, theirs = _losses([cells], [contender, other], measure).values()
    return float(_gains(own, theirs, measure)[0])


def _losses(units: Sequence[Sequence[Cell]], names: Sequence[str], measure: Quantity) -> dict[str, Floats]:
    return {name: np.array([_loss(cells, name, measure) for cells in units]) for name in names}


def _loss(cells: Sequence[Cell], contender: str, measure: Quantity) -> float:
    """Lower is better. Costs are compared by their ratios. An undefined value, such as the precision of an
    empty answer, counts as the worst that the measure allows, so that it pays no contender to abstain."""
    found, lower = mean_of(cells, contender, measure), measure.better == "lower"
    if found.unfinished:
        return _UNFINISHED
    value = measure.bounds[1 if lower else 0] if found.mean is None else found.mean
    if value is None:
        return _WORST
    if measure.is_cost:
        return math.log(value + COST_FLOORS[measure.name])
    return float(min(max(value if lower else -value, -_WORST), _WORST))


def _gains(own: Floats, other: Floats, measure: Quantity) -> Floats:
    """By how much `own` is better in each unit, and 0 where they are tied."""
    rounding = np.maximum(ROUNDING * np.maximum(abs(own), abs(other)), measure.resolution)
    tied = math.log(COST_FACTOR) if measure.is_cost else rounding
    return np.where(abs(other - own) <= tied, 0.0, other - own)


def _signed_ranks(gains: Floats) -> Floats:
    """Of the gains that are not 0. Those that differ by rounding, as 0.3 - 0.2 and 0.1 do, share a rank."""
    gains = np.array(sorted(gains[gains != 0], key=abs))
    larger = np.diff(abs(gains), prepend=0) > ROUNDING * abs(gains)
    return np.sort(scipy.stats.rankdata(np.cumsum(larger)) * np.sign(gains))


def _friedman(ranks: Floats) -> float:
    return 1.0 if (ranks == ranks[0]).all() else float(scipy.stats.friedmanchisquare(*ranks).pvalue)


def _pairs(tested: Sequence[tuple[str, str]], gains: Sequence[Floats]) -> list[Pair]:
    signed = [_signed_ranks(each) for each in gains]
    p_values = [_wilcoxon(tuple(each)) for each in signed]
    pairs = []
    for names, own, ranks, p_value, corrected in zip(
        tested, gains, signed, p_values, holm(p_values), strict=True
    ):
        finding = Finding.TOO_FEW if len(own) < _units_needed(len(tested)) else Finding.NO_DIFFERENCE
        if corrected < ALPHA:
            finding = Finding.BETTER if ranks.sum() > 0 else Finding.WORSE
        wins, ties, losses = (int(each.sum()) for each in (own > 0, own == 0, own < 0))
        pairs.append(Pair(*names, wins, ties, losses, p_value, corrected, finding))
    return pairs


@functools.cache
def _wilcoxon(signed_ranks: tuple[float, ...]) -> float:
    """Units that are tied must be left out. Given them, SciPy would take a few differences among many for a
    large sample, and find four equal ones significant. No p-value may lie below the chance of like signs."""
    count = len(signed_ranks)
    return max(float(scipy.stats.wilcoxon(signed_ranks).pvalue), 2.0 ** (1 - count)) if count > 1 else 1.0


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) corrected p-values, which SciPy lacks."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [float(each) for each in np.minimum(corrected, 1)]


def _units_needed(pairs: int) -> int:
    return math.floor(math.log2(2 * max(pairs, 1) / ALPHA)) + 1
