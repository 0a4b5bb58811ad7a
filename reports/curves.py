"""The figures of a sweep. Measured series are solid, and modelled ones are hollow and broken."""

from collections.abc import Callable, Sequence
from functools import partial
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
    Basis.EXTRAPOLATED: {"color": style.GREY, "marker": "^", "linestyle": ":", **_HOLLOW},
    Basis.PROTOCOL: {"color": style.GREEN, "marker": "D", "linestyle": "-.", **_HOLLOW},
}
_IDEAL: dict[str, Any] = {"color": "#bbbbbb", "linewidth": 1, "zorder": 1}
_PARTS = {"compute": (style.BLUE, ""), "waiting": (style.ORANGE, "////"), "messages": (style.GREY, "....")}


def speed_up_figure(sweep: Sweep) -> Figure:
    with style.canvas(3.4) as (drawn, axes):
        handles = {
            str(basis): _series(axes, points, "ranks", partial(truediv, sweep.alone(basis)))
            for basis in Basis
            if (points := sweep.strong(basis))
        }
        axes.set(xscale="log", yscale="log", xlabel="nodes of one core each", ylabel="speed-up")
        axes.set_ylim(top=1.3 * axes.get_ylim()[1])
        most = max(point.ranks for point in sweep.points)
        (handles["ideal"],) = axes.plot([1, most], [1, most], **_IDEAL)
        _mark(axes, [4**power for power in range(most.bit_length() // 2)] + [most])
        log_ticks(axes.yaxis, lambda value: f"{figure(value)}×")
        style.legend(drawn, handles)
    return drawn


def shares_figure(sweep: Sweep) -> Figure:
    """The measured numbers of ranks, then the modelled ones."""
    measured, modelled = sweep.strong(), sweep.predicted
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


def weak_figure(sweep: Sweep) -> Figure:
    points = sweep.weak
    with style.canvas(3.4) as (drawn, axes):
        handles = {"measured": _series(axes, points, "ranks")}
        handles["ideal"] = axes.axhline(points[0].median.seconds, **_IDEAL)
        axes.set(xscale="log", xlabel=f"ranks, each with {sweep.weak_size(1):,} {sweep.unit}", ylabel="time")
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
        axes.yaxis.set_major_formatter(lambda value, _: duration(value) if value else "0")
        _mark(axes, [point.ranks for point in points])
        style.legend(drawn, handles)
    return drawn


def growth_figure(sweep: Sweep) -> Figure:
    points = sweep.growth
    sizes = np.array([point.size for point in points])
    with style.canvas(3.4) as (drawn, axes):
        handles = {"measured": _series(axes, points, "size")}
        (handles["linear"],) = axes.plot(sizes, points[-1].median.seconds * sizes / sweep.size, **_IDEAL)
        axes.set(xscale="log", yscale="log", xlabel=f"{sweep.unit}, on one rank", ylabel="time")
        _mark(axes, sizes.tolist(), EngFormatter(sep="").format_eng)
        log_ticks(axes.yaxis, duration)
        style.legend(drawn, handles)
    return drawn


ALL = {
    "speed-up, measured and modelled": speed_up_figure,
    "where the time goes": shares_figure,
    "weak scaling": weak_figure,
    "growth with size": growth_figure,
}


def _series(axes: Axes, points: Sequence[Point], by: str, value: Callable[[float], float] = float) -> Line2D:
    """The `value` of each point's median time against its attribute `by`, with the span of its runs."""
    places, looks = list(map(attrgetter(by), points)), _LOOKS[points[0].basis]
    least, most = ([value(pick(point.seconds)) for point in points] for pick in (min, max))
    axes.vlines(places, least, most, color=looks["color"], linewidth=1)
    return axes.plot(places, [value(point.median.seconds) for point in points], **looks)[0]


def _mark(axes: Axes, places: Sequence[int], words: Callable[[int], str] = "{:,}".format) -> None:
    axes.set_xticks(places, [words(place) for place in places])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid()
