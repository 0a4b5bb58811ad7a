"""Numbers as reports and terminals print them."""

import math
from collections.abc import Sequence
from statistics import median

from twinbench.benchmarks.results import Comparison, Ratio, Results
from twinbench.reports.document import Cell, Tone
from twinbench.verification.verdict import Traits


def figure(value: float) -> str:
    """Three significant digits, and never an exponent for an everyday size."""
    if math.isnan(value):
        return "undefined"
    return f"{value:,.0f}" if 99.95 <= abs(value) < 1e15 else f"{value:.3g}"


def duration(seconds: float) -> str:
    for unit, size in ("s", 1.0), ("ms", 1e-3):
        if seconds >= 0.9995 * size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds / 1e-6)} µs"


def times(ratio: Ratio) -> str:
    return f"{'over ' if ratio.at_least else ''}{figure(ratio.value)}×"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def when(results: Results) -> str:
    return f"{results.started[:16].replace('T', ' ')} UTC"


def busy(who: str, share: float) -> str:
    return (
        f"The machine was busy, so the measured times are unreliable: {who} had a core for only {share:.0%} "
        "of the time."
    )


def if_busy(comparisons: Sequence[Comparison]) -> str:
    """For the end of a caption, since a table may be copied without the report's warning."""
    return " The machine was busy, so these times are unreliable." * any(
        each.share_when_busy for each in comparisons
    )


def run_cells(seconds: Sequence[float]) -> list[Cell | str]:
    """The median of some runs, their span and their number."""
    span = f"{duration(min(seconds))} to {duration(max(seconds))}"
    return [Cell(duration(median(seconds)), Tone.STRONG), span, str(len(seconds))]


def manner(*traits: Traits) -> list[str]:
    """What a reader of a contender's times must know of how it ran, on one workload or on several."""
    counts = sorted({count for each in traits for count in each.ranks})
    return [f"on {counted(count, 'rank')}" for count in counts] + untimed_work(*traits)


def untimed_work(*traits: Traits) -> list[str]:
    remarks = {
        "uses an untimed prepare step": any(each.prepares for each in traits),
        "spends more time outside the timed step than in it": any(each.mostly_untimed for each in traits),
    }
    return [remark for remark, applies in remarks.items() if applies]
