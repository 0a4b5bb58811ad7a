"""What is true of the trials of a simulation."""

import math

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs.labels import numbered
from twinbench.core.graphs.patterns import TRIANGLE
from twinbench.reference.graphs.copies import Walker
from twinbench.verification.expect import Inconclusive, expect, expect_close
from twinbench.verification.graphs.mean_test import FALSE_ALARM
from twinbench.verification.graphs.means import seed_of
from twinbench.verification.graphs.properties import tolerance_at
from twinbench.verification.solver import Solver

_LOG = math.log(2 / FALSE_ALARM)
_FEWEST_TO_COMPARE = 20
_TAILS = np.array([1e-4, 1e-3, 0.01, 0.03, 0.1, 0.25, 0.5])
_BLOCK = 1 << 22
"""Triangles times trials that are held at once."""


def draws_the_estimates_with_their_chances(
    solve: Solver, edges: Ints, vertices: int, p: float, trials: int
) -> float:
    """Each trial gives a possible value of the plain estimate, and the mean and the spread are right."""
    triangles, seed = _triangles(edges), seed_of(edges, p, trials)
    total, chance = triangles.shape[1], TRIANGLE.whole_chance(p)
    drawn = solve(edges, vertices, p, trials, seed=seed) * chance
    counts = np.round(drawn).clip(0, total) if p else np.full(trials, float(total))
    expect_close("the visible triangles of a trial", drawn, counts, tolerance_at(solve, chance))
    if not p or not total:
        return solve.tolerance
    # No vertex lies in more than `load` triangles, so they behave as that many times fewer independent ones
    # (Gavinsky, Lovett, Saks and Srinivasan 2015).
    independent, share = trials * total / np.bincount(triangles.ravel()).max(), counts.mean() / total
    lost = p**2 * (3 - 2 * p)
    divergence = sum(
        seen * math.log(seen / due) for seen, due in ((share, chance), (1 - share, lost)) if seen > 0
    )
    expect(
        independent * divergence <= _LOG,
        f"mean estimate: got {share * total / chance:.6g} in {trials:,} trials, expected {total}",
    )
    if trials >= _FEWEST_TO_COMPARE:
        _expect_alike(counts, _visible_counts(triangles, p, 2 * trials, seed))
    limit = (math.sqrt(_LOG) + math.sqrt(math.log(20))) ** 2 / independent
    detectable = (math.sqrt(2 * chance * lost * limit) + 2 * limit / 3) / chance
    if detectable >= 1:
        raise Inconclusive
    return float(detectable)


def hides_each_vertex_with_chance_p(
    solve: Solver, edges: Ints, vertices: int, p: float, trials: int
) -> float:
    """On disjoint triangles, the mean and the spread are those of the binomial distribution."""
    return draws_the_estimates_with_their_chances(solve, edges, vertices, p, trials)


def trials_are_independent(solve: Solver, edges: Ints, vertices: int, p: float, trials: int) -> None:
    """No trial is correlated with an earlier one, and another seed gives other trials."""
    seed = seed_of(edges, p, trials)
    drawn = solve(edges, vertices, p, trials, seed=seed)
    limit = _LOG + math.log(2 * trials)
    if trials < 3 * limit or not np.ptp(drawn):
        raise Inconclusive
    _, ranks, repeats = np.unique(drawn, return_inverse=True, return_counts=True)
    in_the_upper_half = (2 * np.cumsum(repeats) - repeats > trials)[ranks]
    _expect_no_correlation(in_the_upper_half - in_the_upper_half.mean(), limit)
    if solve.random and trials * math.log(trials / repeats.max()) > 4 * limit:
        again = solve(edges, vertices, p, trials, seed=seed + 1)
        expect(
            not np.array_equal(drawn, again), f"the seeds {seed} and {seed + 1} give the same {trials} trials"
        )


def _expect_no_correlation(centred: Floats, limit: float) -> None:
    """The products at one lag add up as a martingale, so Freedman's inequality bounds their sum."""
    trials, variance, largest = len(centred), centred.var(), np.abs(centred).max()
    spectrum = np.fft.rfft(centred, 2 ** (2 * trials).bit_length())
    sums, pairs = np.fft.irfft(spectrum * spectrum.conj())[1:trials], np.arange(trials - 1, 0, -1)
    energy = variance * np.cumsum(centred**2)[pairs - 1]
    # The added 1 allows for centring on the mean that was seen.
    bounds = np.sqrt(2 * energy * limit) + 2 * largest**2 * limit / 3 + 1
    lag = int(np.argmax(np.abs(sums) / bounds))
    correlation = sums[lag] / pairs[lag] / (variance or 1)
    expect(
        abs(sums[lag]) <= bounds[lag],
        f"trials that are {lag + 1:,} apart have a correlation of {correlation:.2f}",
    )


def _expect_alike(theirs: Floats, ours: Ints) -> None:
    """Fisher's exact test of how often each sample lies in the lower tail, the upper one, or either."""
    from scipy.stats import hypergeom

    pooled = np.concatenate([theirs, ours])
    for low, high in zip(np.quantile(pooled, _TAILS), np.quantile(pooled, 1 - _TAILS), strict=True):
        below, above = pooled <= low, pooled >= high
        for words, inside in (
            (f"at most {low:g}", below),
            (f"at least {high:g}", above),
            (f"at most {low:g} or at least {high:g}", below | above),
        ):
            hits, due = inside[: len(theirs)].sum(), inside.mean() * len(theirs)
            if (hits - due) ** 2 > 8 * min(due, len(theirs) - due):  # Only to save time.
                law = len(pooled), inside.sum(), len(theirs)
                expect(
                    min(hypergeom.cdf(hits, *law), hypergeom.sf(hits - 1, *law)) > FALSE_ALARM / 50,
                    f"{words} triangles are visible in {hits / len(theirs):.3%} of its trials, and in "
                    f"{inside[len(theirs) :].mean():.3%} of {len(ours):,} plain ones",
                )


def _triangles(edges: Ints) -> Ints:
    """``[3, triangles]``."""
    return np.hstack([np.empty((3, 0), np.int64), *Walker(numbered(edges)[1]).copies(TRIANGLE)])


def _visible_counts(triangles: Ints, p: float, trials: int, seed: int) -> Ints:
    """A triangle is visible unless two of its corners hide."""
    rng, counts = np.random.default_rng([seed, 1]), []
    corners, (a, b, c) = np.unique(triangles, return_inverse=True)
    step = _BLOCK // len(a) + 1
    for start in range(0, trials, step):
        hidden = (rng.random((len(corners), min(step, trials - start))) < p).view(np.uint8)
        counts.append(np.count_nonzero(hidden[a] + hidden[b] + hidden[c] < 2, axis=0))
    return np.concatenate(counts)
