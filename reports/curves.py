"""The figures of a sweep. Measured series are solid, and modelled ones are hollow and broken."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle
from operator import attrgetter, truediv
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, NullLocator, PercentFormatter

from twinbench.benchmarks.scaling.records import Basis, Point, Sweep
from twinbench.reports import style
from twinbench.reports.figures import log_ticks
from twinbench.reports.wording import duration, figure

_HOLLOW = {"markerfacecolor": "white", "markersize": 5, "linewidth": 1.2}
_LOOKS: dict[Basis, dict[str, Any]] = {
    Basis.MEASURED: {"color": style.BLUE, "marker": "o", "zorder": 3},
    Basis.MODELLED: {"color": style.RED, "marker": "s", "linestyle": "--", **_HOLLOW},
    Basis.PROTOCOL: {"color": style.GREEN, "marker": "D", "linestyle": "-.", **_HOLLOW},
}
_CANDIDATES = (style.ORANGE, "^"), (style.PURPLE, "v"), (style.SKY, "P"), (style.GREY, "X")
_IDEAL: dict[str, Any] = {"color": "#bbbbbb", "linewidth": 1, "zorder": 1}
_PARTS = {"compute": (style.BLUE, ""), "waiting": (style.ORANGE, "////"), "messages": (style.GREY, "....")}


def of(sweep: Sweep) -> Iterator[tuple[str, Figure]]:
    """Each figure that the sweep has the points for, with its name."""
    first = next(iter(sweep.contenders.values()))
    yield "speed-up, measured" + " and modelled" * bool(sweep.strong(Basis.MODELLED)), speed_up_figure(sweep)
    if sweep.candidates:
        yield "strong scaling", time_figure(sweep, Sweep.strong, "ranks", "ranks")
    if sweep.timed:
        yield "where the time goes", shares_figure(sweep)
    if first.weak:
        label = f"ranks, each with {sweep.weak_size(1):,} {sweep.unit}"
        yield "weak scaling", time_figure(sweep, attrgetter("weak"), "ranks", label, power=0)
    if first.growth:
        label = f"{sweep.unit}, on one rank"
        yield "growth with size", time_figure(sweep, attrgetter("growth"), "size", label, power=1)


def speed_up_figure(sweep: Sweep) -> Figure:
    with style.canvas(3.4) as (drawn, axes):
        handles, counts = {}, set()
        for name, view, looks in _measured(sweep):
            for basis in _LOOKS:
                if points := view.strong(basis):
                    label, look = (name, looks) if basis is Basis.MEASURED else (str(basis), _LOOKS[basis])
                    handles[label] = _series(axes, points, "ranks", look, partial(truediv, view.alone(basis)))
                    counts |= {point.ranks for point in points}
        axes.set(xscale="log", yscale="log", xlabel="nodes of one core each", ylabel="speed-up")
        axes.set_ylim(top=1.3 * axes.get_ylim()[1])
        least, most = min(counts), max(counts)
        (handles["ideal"],) = axes.plot([least, most], [1, most / least], **_IDEAL)
        _mark(axes, [least * 4**power for power in range((most // least).bit_length() // 2)] + [most])
        log_ticks(axes.yaxis, lambda value: f"{figure(value)}×")
        style.legend(drawn, handles)
    return drawn


def shares_figure(sweep: Sweep) -> Figure:
    """The measured numbers of ranks, then the modelled ones."""
    measured, modelled = sweep.strong(), sweep.strong(Basis.MODELLED)
    places = [*range(len(measured)), *(len(measured) + 0.8 + np.arange(len(modelled)))]
    shares = np.array([point.median.shares for point in measured + modelled]).T
    with style.canvas(3.4) as (drawn, axes):
        handles = {
            name: axes.bar(places, part, bottom=below, color=colour, hatch=hatch, ec="white", lw=0)[0]
            for (name, (colour, hatch)), part, below in zip(
                _PARTS.items(), shares, shares.cumsum(axis=0) - shares, strict=True
            )
        }
        for name, group in ("measured", places[: len(measured)]), ("modelled", places[len(measured) :]):
            if group:
                axes.text(float(np.mean(group)), 1.02, name, ha="center", va="bottom", fontsize=8)
        axes.set_xticks(places, [str(point.ranks) for point in measured + modelled], fontsize=7)
        axes.set(ylim=(0, 1), xlabel="nodes", ylabel="share of a rank's time")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        style.legend(drawn, handles)
    return drawn


def time_figure(
    sweep: Sweep, chosen: Callable[[Sweep], Sequence[Point]], by: str, label: str, power: int = -1
) -> Figure:
    """Each contender's `chosen` points. Ideally their times go as this `power` of the attribute `by`."""
    with style.canvas(3.4) as (drawn, axes):
        measured = list(_measured(sweep))
        handles = {name: _series(axes, chosen(view), by, looks) for name, view, looks in measured}
        places = np.array([getattr(point, by) for point in chosen(measured[0][1])])
        for _, view, _ in measured:
            ideal = chosen(view)[0].median.seconds * (places / places[0]) ** power
            (handles["linear" if power > 0 else "ideal"],) = axes.plot(places, ideal, **_IDEAL)
        axes.set(xscale="log", yscale="log", xlabel=label, ylabel="time")
        low, high = axes.get_ylim()
        axes.set_ylim(low / 1.3, high * 1.3)
        _mark(axes, places.tolist(), EngFormatter(sep="").format_eng if by == "size" else "{:,}".format)
        log_ticks(axes.yaxis, duration)
        style.legend(drawn, handles)
    return drawn


def _measured(sweep: Sweep) -> Iterator[tuple[str, Sweep, dict[str, Any]]]:
    """Each contender's name in a legend, its part of the sweep, and its looks."""
    others = cycle(_CANDIDATES)
    for name, view in sweep.contenders.items():
        looks = _LOOKS[Basis.MEASURED] | (
            dict(zip(("color", "marker"), next(others), strict=True)) if name else {}
        )
        yield f"{name or 'tuned'}, measured" if sweep.candidates else "measured", view, looks


def _series(
    axes: Axes,
    points: Sequence[Point],
    by: str,
    looks: dict[str, Any],
    value: Callable[[float], float] = float,
) -> Line2D:
    """The `value` of each point's median time against its attribute `by`, with the span of its runs."""
    places = list(map(attrgetter(by), points))
    least, most = ([value(pick(point.seconds)) for point in points] for pick in (min, max))
    axes.vlines(places, least, most, color=looks["color"], linewidth=1)
    return axes.plot(places, [value(point.median.seconds) for point in points], **looks)[0]


def _mark(axes: Axes, places: Sequence[int], words: Callable[[int], str] = "{:,}".format) -> None:
    axes.set_xticks(places, [words(place) for place in places])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid()
