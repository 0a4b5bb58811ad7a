"""Figures of times: each workload, a benchmark's ratios, time against quality, and a history of runs."""

import math
from collections.abc import Callable, Mapping, Sequence
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from twinbench.benchmarks.results import Comparison, Ratio, Status, Timing
from twinbench.reports import style
from twinbench.reports.wording import duration, figure, times
from twinbench.verification.problem import Role

_LOOKS = {
    Role.TUNED: (style.BLUE, "o"),
    Role.PEER: (style.ORANGE, "s"),
    Role.CANDIDATE: (style.GREEN, "D"),
    Role.REFERENCE: (style.GREY, "^"),
}
_ROW, _LINE = 0.24, 0.14
"""Inches for each row of a dot plot, and for a further line of its label."""
_MOST_NAMED_RUNS = 10
"""On the axis of a history. More would overlap."""
_LABEL = 26
"""Characters of a name beside a row. Tables have the whole of it."""


def comparison_figure(comparison: Comparison) -> Figure:
    """Each contender's median, with every run as a tick behind it."""
    shown = sorted((each for each in comparison.timings if each.timed), key=lambda each: each.median)
    shown += [each for each in comparison.timings if each.status is Status.OUT_OF_TIME]
    with style.column(0.5 + _ROW * len(shown)) as (drawn, axes):
        for row, timing in enumerate(shown):
            colour, marker = _LOOKS[timing.role]
            if timing.timed:
                axes.plot(
                    timing.seconds, [row] * len(timing.seconds), "|-", color=colour, markersize=11, lw=1
                )
                face = colour if timing.whole_job else "white"
                axes.plot(timing.median, row, marker, color=colour, markerfacecolor=face)
                _beside(axes, duration(timing.median), max(timing.seconds), row)
            else:
                axes.plot(comparison.limit, row, ">", color=colour, markerfacecolor="white")
                _beside(axes, f"over {duration(comparison.limit)}", comparison.limit, row)
        _rows(axes, [each.contender for each in shown], duration)
    return drawn


def ratios_figure(ratios: Mapping[str, Ratio], against: str, notes: Mapping[str, str]) -> Figure:
    """Speed over the baseline, which is called `against`, on each workload, with its range and its note."""
    notes = {name: "\n".join(fill(line, _LABEL) for line in notes[name].splitlines()) for name in ratios}
    lines = max(len(notes[name].splitlines()) for name in ratios)
    with style.column(0.7 + (_ROW + _LINE * lines) * len(ratios)) as (drawn, axes):
        axes.axvline(1, color=style.ORANGE, linewidth=1.5)
        for row, ratio in enumerate(ratios.values()):
            axes.plot([ratio.low, ratio.high], [row, row], "|-", color=style.BLUE, linewidth=1)
            axes.plot(ratio.value, row, ">" if ratio.at_least else "o", color=style.BLUE)
            _beside(axes, times(ratio), ratio.high, row)
        _rows(axes, list(ratios), lambda value: f"{figure(value)}×")
        axes.set_yticks(range(len(ratios)), [f"{_short(name)}\n{notes[name]}".strip() for name in ratios])
        axes.set_xlabel(f"times as fast as {against}")
    return drawn


def quality_figure(timings: Sequence[Timing], measure: str) -> Figure:
    """Each contender's time against one measure of its answer."""
    with style.column(2.2 + 0.09 * len(timings)) as (drawn, axes):
        handles = {}
        for timing, look in zip(timings, style.looks(), strict=False):
            spread = [[timing.median - min(timing.seconds)], [max(timing.seconds) - timing.median]]
            value, label = timing.quality[measure], _short(timing.contender)
            axes.errorbar(timing.median, value, xerr=spread, fmt="none", color=look["color"])
            (handles[label],) = axes.plot(timing.median, value, linestyle="", **look)
        axes.set(xscale="log", ylabel=measure)
        values = [timing.quality[measure] for timing in timings]
        if min(values) >= 0:  # From zero, or a small difference would fill the figure.
            axes.set_ylim(-0.04 * max(values), 1.08 * max(values))
        log_ticks(axes.xaxis, duration)
        axes.grid()
        style.legend(drawn, handles)
    return drawn


def history_figure(runs: Sequence[str], series: Mapping[str, Mapping[int, Timing]]) -> Figure:
    """For each named series, its times by the number of the run."""
    with style.canvas(2.8 + 0.09 * len(series)) as (drawn, axes):
        handles = {}
        for (name, timings), look in zip(series.items(), style.looks(), strict=False):
            places, found = list(timings), timings.values()
            (handles[_short(name)],) = axes.plot(places, [each.median for each in found], **look)
            least, most = ([pick(each.seconds) for each in found] for pick in (min, max))
            axes.vlines(places, least, most, color=look["color"])
        axes.set_yscale("log")
        named = range(len(runs) - 1, -1, -math.ceil(len(runs) / _MOST_NAMED_RUNS))[::-1]
        axes.set_xticks(named, [runs[number] for number in named], rotation=30, ha="right")
        log_ticks(axes.yaxis, duration)
        axes.grid(axis="y")
        style.legend(drawn, handles)
    return drawn


def log_ticks(axis: Axis, words: Callable[[float], str] = figure, narrow: bool = False) -> None:
    """Label a logarithmic axis in plain words. Call it once the data is drawn."""
    low, high = sorted(axis.get_view_interval())
    steps: tuple[float, ...] = (1.0,) if high > 60 * low else (1.0, 2.0, 5.0)
    if narrow and 15 * low < high <= 60 * low:  # It has room for four labels.
        steps = 1.0, 3.0
    axis.set_major_locator(LogLocator(subs=steps, numticks=5 - narrow if len(steps) == 1 else 9))
    axis.set_major_formatter(FuncFormatter(lambda value, _: words(value)))
    axis.set_minor_formatter(NullFormatter())


def _rows(axes: Axes, names: Sequence[str], words: Callable[[float], str]) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    room = max(2.0, (high / low) ** 0.33)  # For the figure beside the last dot.
    axes.set_xlim(low / 1.2, high * room)
    axes.set_yticks(range(len(names)), [_short(name) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.tick_params(axis="x", which="minor", length=0)
    axes.grid(axis="x")
    log_ticks(axes.xaxis, words, narrow=True)


def _beside(axes: Axes, text: str, place: float, row: int) -> None:
    axes.annotate(text, (place, row), (7, 0), textcoords="offset points", va="center", fontsize=8)


def _short(name: str) -> str:
    """Long names of candidates tend to differ at their ends."""
    return name if len(name) <= _LABEL else f"{name[: _LABEL // 3]}…{name[-2 * _LABEL // 3 :]}"
