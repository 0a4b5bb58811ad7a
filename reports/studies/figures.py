"""The figures of a study. Each is drawn at the width of one column of a paper."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from twinbench.benchmarks.studies.means import Mean, grouped, mean_of
from twinbench.benchmarks.studies.records import TIME, Cell, Entrant, Quantity, StudyResults
from twinbench.benchmarks.studies.significance import ALPHA, Ranking
from twinbench.reports import style
from twinbench.reports.figures import log_ticks
from twinbench.reports.wording import duration, figure

_PLOT, _LEGEND_ROW, _ROW = 2.0, 0.17, 0.22
"""Inches."""
_HALF_A_LEGEND, _LABEL = 20, 24
"""The characters of a name that leave room for a second column of a legend, and of a line beside a row."""
_BASELINE: dict[str, Any] = {"color": "black", "marker": "x", "linestyle": ":"}
_WIDE_RANGE = 8
"""Positive values that span this factor get a logarithmic axis."""
_MARGIN = 1.6
"""The factor by which an axis of time goes beyond its data."""
_MOST_TICKS = 6
_MOST_LABELLED = 12
"""Points of a figure that have their parameters written beside them."""


def against_axis(study: StudyResults, cells: Sequence[Cell], measure: Quantity, axis: str) -> Figure:
    """Each contender's mean at each value of `axis`, in the band of its interval."""
    groups = dict(sorted(grouped(cells, lambda cell: cell.point[axis]).items()))
    places: list[Any] = list(groups)
    names, looks, handles = study.giving(measure), _looks(study), {}
    with style.column(_PLOT + _legend_height(names)) as (drawn, axes):
        for name in names:
            found = [mean_of(each, name, measure) for each in groups.values()]
            means, lows, highs = np.array([(each.mean, each.low, each.high) for each in found], float).T
            (handles[_label(name, found)],) = axes.plot(places, means, **looks[name])
            lows = (
                np.maximum(lows, means / 4) if measure.name == TIME else lows
            )  # A logarithmic axis has no 0.
            axes.fill_between(places, lows, highs, color=looks[name]["color"], alpha=0.18, linewidth=0)
        if measure.target is not None:
            axes.axhline(measure.target, color=style.GREY, linewidth=0.8, linestyle="--")
        if not isinstance(places[0], str):
            if isinstance(places[0], int) and 0 < _WIDE_RANGE * places[0] <= places[-1]:
                axes.set_xscale("log")
            if len(places) <= _MOST_TICKS:
                axes.set_xticks(places, [f"{each:,}" for each in places])
                axes.xaxis.set_minor_locator(NullLocator())
        axes.set(xlabel=axis, ylabel=_axis_label(measure))
        _time_axis(axes, "y", measure)
        _finish(drawn, axes, handles)
    return drawn


def boxes(study: StudyResults, measure: Quantity) -> Figure:
    """The values of all cells, for each contender."""
    names, looks = study.giving(measure), _looks(study)
    values = [
        np.array([cell.runs[name].measures.get(measure.name, np.nan) for cell in study.cells])
        for name in names
    ]
    values = [each[np.isfinite(each)] for each in values]
    labels = [
        _wrapped(name + f" ({len(each)} of {len(study.cells)} cells)" * (len(each) < len(study.cells)))
        for name, each in zip(names, values, strict=True)
    ]
    with style.column(0.55 + _row_height(labels) * len(names)) as (drawn, axes):
        parts = axes.boxplot(
            values,
            orientation="horizontal",
            tick_labels=labels,
            widths=0.6,
            patch_artist=True,
            medianprops={"color": "black"},
            flierprops={"markersize": 2},
        )
        for name, box in zip(names, parts["boxes"], strict=True):
            box.set(facecolor=(looks[name]["color"], 0.45), linewidth=0.8)
        axes.invert_yaxis()
        axes.set_xlabel(_axis_label(measure) + " of one cell" * (measure.average == "rms"))
        _time_axis(axes, "x", measure)
        axes.grid(axis="x")
    return drawn


def against_time(study: StudyResults, measure: Quantity) -> Figure:
    """Each contender's means, with the Pareto front: those that no faster one equals."""
    time = next(each for each in study.measures if each.name == TIME)
    names = [name for name in study.giving(measure) if name in study.ranked]
    with style.column(_PLOT + 0.2 + _legend_height([*_methods(study, names), ""])) as (drawn, axes):
        handles, points = _scatter(axes, study, names, time, measure)
        if front := pareto_front(points, measure.better == "lower"):
            front.append((max(points)[0], front[-1][1]))  # Or a front of one point would not show.
            (handles["Pareto front"],) = axes.step(
                *zip(*front, strict=True), where="post", color=style.GREY, lw=0.8, ls="--", zorder=1
            )
        _time_axis(axes, "x", time)
        _finish(drawn, axes, handles)
    return drawn


def pareto_front(points: Iterable[tuple[float, float]], lower_is_better: bool) -> list[tuple[float, float]]:
    """Of pairs (time, quality), those that are better than every faster one, from the fastest."""
    sign, front = 1 if lower_is_better else -1, list[tuple[float, float]]()
    for time, quality in sorted(points, key=lambda each: (each[0], sign * each[1])):
        if not front or sign * quality < sign * front[-1][1]:
            front.append((time, quality))
    return front


def precision_against_recall(study: StudyResults, precision: Quantity, recall: Quantity) -> Figure:
    """The settings of one method are joined, in the order that they were given."""
    names = [name for name in study.giving(precision) if name in study.ranked]
    with style.column(_PLOT + 0.2 + _legend_height(_methods(study, names))) as (drawn, axes):
        _finish(drawn, axes, _scatter(axes, study, names, recall, precision)[0])
    return drawn


def critical_differences(ranking: Ranking) -> Figure:
    """Demšar's diagram, with a row for each contender. A bar joins those that do not differ significantly."""
    ranks, difference = list(ranking.ranks.values()), ranking.critical_difference
    assert difference is not None
    assert ranking.friedman is not None
    reach = difference if ranking.friedman < ALPHA else np.inf
    ends = [max(at for at, other in enumerate(ranks) if other - rank <= reach) for rank in ranks]
    groups = [
        (first, last)
        for first, last in enumerate(ends)
        if last > first and (not first or last > ends[first - 1])
    ]
    labels = [f"{_wrapped(name)} ({rank:.2f})" for name, rank in ranking.ranks.items()]
    top = 0.5 + 0.35 * len(groups)
    with style.column(0.75 + _row_height(labels) * (len(ranks) + top)) as (drawn, axes):
        for row, rank in enumerate(ranks):
            axes.plot([0.8, rank, rank], [row, row, -top], color=style.GREY, linewidth=0.7)
        for level, (first, last) in enumerate(groups):
            axes.plot(
                [ranks[first], ranks[last]], [0.35 * (level + 1) - top] * 2, color="black", linewidth=2.5
            )
        axes.plot([1, 1 + difference], [len(ranks)] * 2, "|-", color="black", linewidth=1)
        axes.set_yticks(range(len(ranks) + 1), [*labels, f"CD = {difference:.2f}"])
        axes.set(xlim=(0.8, max(len(ranks), 1 + difference) + 0.2), ylim=(len(ranks) + 0.4, -top))
        axes.set_xlabel(_wrapped(f"average rank by {ranking.measure.name}"))
        axes.xaxis.set(ticks_position="top", label_position="top")
        axes.locator_params(axis="x", integer=True, nbins=8)
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
        axes.tick_params(axis="y", length=0)
    return drawn


def _scatter(
    axes: Axes, study: StudyResults, names: Sequence[str], across: Quantity, up: Quantity
) -> tuple[dict[str, Artist], list[tuple[float, float]]]:
    """A point for each contender that has both means. Returns the legend's entries and the points."""
    looks, points = _looks(study), list[tuple[float, float]]()
    handles: dict[str, Artist] = {}
    labelled = sum(bool(each.options) for each in study.entrants) <= _MOST_LABELLED
    for method, entrants in _methods(study, names).items():
        look: dict[str, Any] = looks[entrants[0].name] | {"linewidth": 0.8, "markersize": 5}
        look["linestyle"] = "-" if len(entrants) > 1 else ""
        xs, ys = ([mean_of(study.cells, each.name, measure) for each in entrants] for measure in (across, up))
        line = np.array([(x.mean, y.mean) for x, y in zip(xs, ys, strict=True)], float)
        keys = ", ".join(entrants[0].options)
        (handles[_label(method + f" ({keys})" * bool(keys), ys)],) = axes.plot(
            *line.T,
            **look,
        )
        for entrant, (x, y), found in zip(entrants, line, ys, strict=True):
            if np.isfinite([x, y]).all():
                points.append((x, y))
                if found.low is not None and found.high is not None:
                    axes.vlines(x, found.low, found.high, color=look["color"], linewidth=0.8)
                if labelled and entrant.options:
                    text = ", ".join(map(str, entrant.options.values()))
                    axes.annotate(text, (x, y), (4, 3), textcoords="offset points", fontsize=7)
    axes.set(xlabel=_axis_label(across), ylabel=_axis_label(up))
    axes.margins(0.1)
    return handles, points


def _methods(study: StudyResults, names: Sequence[str]) -> dict[str, list[Entrant]]:
    found: dict[str, list[Entrant]] = {}
    for entrant in (each for each in study.entrants if each.name in names):
        found.setdefault(entrant.method, []).append(entrant)
    return found


def _looks(study: StudyResults) -> dict[str, dict[str, Any]]:
    """A contender looks the same in every figure, and a subject stands out."""
    return {
        each.name: (_BASELINE if each.baseline else look)
        | {"markersize": 3.5, "linewidth": 1.8 if each.name in study.subjects else 1.0}
        for each, look in zip(study.entrants, style.looks(), strict=False)
    }


def _label(name: str, means: Sequence[Mean]) -> str:
    """A point that is missing must not pass unnoticed."""
    return name + "*" * any(each.unfinished for each in means)


def _axis_label(measure: Quantity) -> str:
    return "time" if measure.name == TIME else _wrapped(measure.name)


def _time_axis(axes: Axes, which: str, measure: Quantity) -> None:
    axis = axes.xaxis if which == "x" else axes.yaxis
    if measure.name != TIME:
        axis.set_major_formatter(lambda value, _: f"{value:,.6g}" if abs(value) < 1e6 else figure(value))
    elif 0 < axis.get_data_interval()[1] < np.inf:
        axes.set(**{f"{which}lim": (axis.get_minpos() / _MARGIN, axis.get_data_interval()[1] * _MARGIN)})
        axes.set(**{f"{which}scale": "log"})
        log_ticks(axis, duration)


def _finish(drawn: Figure, axes: Axes, handles: Mapping[str, Artist]) -> None:
    axes.grid()
    named = {textwrap.fill(name, 2 * _LABEL): each for name, each in handles.items()}
    style.legend(drawn, named, _legend_columns(handles))


def _legend_columns(names: Iterable[str]) -> int:
    return 2 if max(map(len, names), default=0) <= _HALF_A_LEGEND + 1 else 1


def _legend_height(names: Iterable[str]) -> float:
    names = list(names)
    return _LEGEND_ROW * -(-len(names) // _legend_columns(f"{name}*" for name in names))


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _LABEL)


def _row_height(labels: Sequence[str]) -> float:
    return _ROW + 0.1 * max((label.count("\n") for label in labels), default=0)
