"""The one kind of figure that the experiments need: measured curves, and the bounds around them."""

from collections.abc import Callable, Mapping
from itertools import cycle
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from pandas import DataFrame, Series

from twinbench.reports import style
from twinbench.reports.figures import log_ticks
from twinbench.reports.wording import figure

_DASHES = "--", ":", "-."


class Axis(NamedTuple):
    label: str
    log: bool = False
    words: Callable[[float], str] = figure


def percent(share: float) -> str:
    return f"{figure(100 * share)}%"


def by(rows: DataFrame, series: str, x: str, y: str) -> dict[str, Series]:
    """For each value of the column `series`, the mean of `y` at each `x`."""
    return {name: group.groupby(x)[y].mean() for name, group in rows.groupby(series, sort=False)}


def curves(
    measured: Mapping[str, Series], x: Axis, y: Axis, bounds: Mapping[str, Series] | None = None
) -> Figure:
    """Each series against its index, of whole numbers. The `bounds` are broken lines without markers."""
    bounds = bounds or {}
    with style.canvas(2.7 + 0.09 * (len(measured) + len(bounds))) as (drawn, axes):
        handles = {}
        for (name, values), look in zip(measured.items(), style.looks(), strict=False):
            (handles[name],) = axes.plot(values, markersize=4, **look)
        for (name, values), dashes in zip(bounds.items(), cycle(_DASHES)):
            (handles[name],) = axes.plot(values, color="black", linestyle=dashes, linewidth=1)
        for axis, scale, wanted in (axes.xaxis, axes.set_xscale, x), (axes.yaxis, axes.set_yscale, y):
            axis.set_label_text(wanted.label)
            if wanted.log:
                scale("log", nonpositive="mask")
                log_ticks(axis, wanted.words)
            else:
                axis.set_major_formatter(FuncFormatter(lambda value, _, words=wanted.words: words(value)))
        if not x.log:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid()
        style.legend(drawn, handles)
    return drawn
