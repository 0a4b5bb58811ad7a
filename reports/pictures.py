"""Pictures of answers: outliers among their points, a network, counts and estimates."""

from collections.abc import Mapping, Sequence
from functools import partial
from statistics import fmean

import networkx as nx
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import EngFormatter

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.reports import style

_MOST_DOTS = 20_000  # More points behind the outliers only hide each other.
_MOST_NAMED = 20
_LONGEST_NAME = 22
_MOST_INCHES = 80

_EDGE_LOOKS = {
    "as in the truth": (style.BLUE, "-"),
    "directed otherwise": (style.ORANGE, "-."),
    "extra": (style.RED, "--"),
    "missing": (style.GREY, ":"),
}


def background_rows(total: int) -> Ints:
    """Those of so many rows that a picture of outliers shows behind them."""
    return np.random.default_rng(0).choice(total, min(total, _MOST_DOTS), replace=False)


def outliers_picture(
    points: Floats,
    rows: Ints,
    solving_set: Ints | None = None,
    *,
    columns: Sequence[str] = (),
    labels: Sequence[str] = (),
    part: tuple[Ints, int] | None = None,
) -> Figure:
    """The outliers `rows` among `points`, each with its label or else its row, and their solving set.

    If `points` are only the rows that are drawn, `part` has their rising numbers and the count of all rows.
    """
    numbers, total = part or (np.arange(len(points)), len(points))
    labels = labels or list(map(str, rows))
    sample, rows = np.searchsorted(numbers, background_rows(total)), np.searchsorted(numbers, rows)
    solving_set = None if solving_set is None else np.searchsorted(numbers, solving_set)
    plane, axis_names = _plane(points, numbers, np.union1d(sample, rows), columns)
    behind = "rows" if len(sample) == total else f"{len(sample):,} of {total:,} rows"
    with style.canvas(4.2) as (figure, axes):
        size = 4 if len(sample) < 500 else 2
        axes.plot(*plane[sample].T, "o", color="#b0b0b0", ms=size, mew=0, rasterized=True, label=behind)
        if solving_set is not None:
            name = f"solving set ({len(solving_set):,})"
            axes.plot(
                *plane[solving_set].T, "+", c=style.BLUE, ms=2 * size, mew=0.6, rasterized=True, label=name
            )
        axes.plot(*plane[rows].T, "D", color=style.ORANGE, ms=5, mec="black", mew=0.5, label="outliers")
        for label, place in zip(labels, plane[rows[:_MOST_NAMED]], strict=False):
            axes.annotate(_short(label), place, (4, 4), textcoords="offset points", fontsize=7)
        axes.set(xlabel=_short(axis_names[0]), ylabel=_short(axis_names[1]))
        axes.margins(0.08)
        figure.legend(loc="outside upper center", ncols=3, columnspacing=0.8, handletextpad=0.2)
    return figure


def _plane(
    points: Floats, numbers: Ints, shown: Ints, columns: Sequence[str]
) -> tuple[Floats, Sequence[str]]:
    """Two coordinates for each point: its own, or the principal components of the rows `shown`."""
    names = columns or ["column 1", "column 2"]
    if points.shape[1] == 1:
        return np.column_stack([numbers, points]), ["place in the data", names[0]]
    if points.shape[1] == 2:
        return points, names
    centre = points[shown].mean(axis=0)
    axes = np.linalg.svd(points[shown] - centre, full_matrices=False).Vh[:2].T
    return points @ axes - centre @ axes, ["principal component 1", "principal component 2"]


def network_picture(names: Sequence[str], dag: Bools, cpdag: Bools, truth: Bools | None = None) -> Figure:
    """`cpdag`, laid out by its member `dag`, and how it differs from the CPDAG `truth`."""
    layers = _layers(dag)
    names = [_short(name) for name in names]
    width = max(style.WIDTH, len(layers) * (0.55 + 0.07 * max(map(len, names))))
    height = 0.7 + 0.45 * max(map(len, layers))
    with style.canvas(min(height, _MOST_INCHES), min(width, _MOST_INCHES)) as (figure, axes):
        box = {"boxstyle": "round", "facecolor": "white", "edgecolor": style.GREY, "linewidth": 0.6}
        nodes = {}
        for x, layer in enumerate(layers):
            for y, node in enumerate(layer):
                # A box finds its size when it is drawn. So arrows stop at a blank one below them, and pass
                # behind the one that shows.
                write = partial(axes.text, x, (y + 0.5) / len(layer), names[node], ha="center", va="center")
                nodes[node] = write(size=8, bbox=box | {"alpha": 0}, alpha=0, zorder=0)
                write(size=8, bbox=box)
        expected = cpdag if truth is None else truth
        kinds = set()
        for a, b in np.argwhere(np.triu(cpdag | cpdag.T | expected | expected.T)):
            kind = _edge_kind((cpdag[a, b], cpdag[b, a]), (expected[a, b], expected[b, a]))
            marks = expected if kind == "missing" else cpdag
            tail, head = (a, b) if marks[a, b] else (b, a)
            arrow = FancyArrowPatch(
                nodes[tail].get_position(),
                nodes[head].get_position(),
                patchA=nodes[tail].get_bbox_patch(),
                patchB=nodes[head].get_bbox_patch(),
                arrowstyle="-" if marks[head, tail] else "-|>",
                connectionstyle="arc3,rad=0.12",  # A straight edge would pass behind the nodes between.
                color=_EDGE_LOOKS[kind][0],
                linestyle=_EDGE_LOOKS[kind][1],
                mutation_scale=9,
            )
            axes.add_artist(arrow).set_in_layout(False)
            kinds.add(kind)
        axes.set(xlim=(-0.5, len(layers) - 0.5), ylim=(1, 0))
        axes.set_axis_off()
        if truth is not None and kinds:
            keys = [Line2D([], [], c=c, ls=ls, label=k) for k, (c, ls) in _EDGE_LOOKS.items() if k in kinds]
            figure.legend(handles=keys, loc="outside upper center", ncols=4, columnspacing=0.8)
    return figure


def _edge_kind(found: tuple[bool, bool], true: tuple[bool, bool]) -> str:
    if found == true:
        return "as in the truth"
    if any(found) and any(true):
        return "directed otherwise"
    return "extra" if any(found) else "missing"


def _layers(dag: Bools) -> list[list[int]]:
    """The nodes by depth, each as late as its children allow and ordered to lie near its neighbours."""
    graph = nx.from_numpy_array(dag, create_using=nx.DiGraph)
    depth = {node: x for x, layer in enumerate(nx.topological_generations(graph)) for node in layer}
    for node in reversed(list(depth)):
        depth[node] = min((depth[child] - 1 for child in graph[node]), default=depth[node])
    layers = [[node for node in graph if depth[node] == x] for x in range(max(depth.values()) + 1)]
    height = dict.fromkeys(graph, 0.5)
    for layer in [*layers, *reversed(layers)] * 4:
        layer.sort(key=lambda node: fmean([height[near] for near in nx.all_neighbors(graph, node)] or [1]))
        height.update({node: (y + 0.5) / len(layer) for y, node in enumerate(layer)})
    return layers


def counts_picture(counts: Mapping[str, int]) -> Figure:
    """Each of the named `counts` as a dot on a logarithmic scale."""
    with style.canvas(0.6 + 0.3 * len(counts)) as (figure, axes):
        axes.plot([float(count) for count in counts.values()], list(counts), "o", color=style.BLUE)
        for row, count in enumerate(counts.values()):
            axes.annotate(f"{count:,}", (float(count), row), (6, 0), textcoords="offset points", va="center")
        axes.set_xscale("symlog", linthresh=1)
        axes.set(xlim=(-0.2, 2.0 * max(2, *counts.values()) ** 1.25), ylim=(len(counts) - 0.5, -0.5))
    return figure


def estimates_picture(estimates: Mapping[str, tuple[float, tuple[float, float] | None]]) -> Figure:
    """Each named value with its interval, if it has one. Counts differ in size, so each has its own axis."""
    with style.canvas(0.2 + 0.9 * len(estimates)) as (figure, whole):
        whole.remove()
        panels = figure.subplots(len(estimates), squeeze=False)[:, 0]
        for axes, (name, (value, interval)) in zip(panels, estimates.items(), strict=True):
            axes.plot(interval or [], [0] * len(interval or []), "|-", color=style.BLUE, markersize=10)
            axes.plot(value, 0, "o", color=style.BLUE)
            span = f" ({interval[0]:,.0f} to {interval[1]:,.0f})" if interval else ""
            axes.set_title(f"{name}: {value:,.0f}{span}", loc="left", fontsize=9)
            axes.set(yticks=[], xlim=(0, 1.1 * max(1, value, *(interval or ()))))
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.spines["left"].set_visible(False)
    return figure


def spread_picture(estimates: Mapping[str, Sequence[float]], truth: int) -> Figure:
    """A row of ticks for each estimator, around the truth."""
    with style.canvas(4.2) as (figure, axes):
        handles = {f"the truth: {truth:,}": axes.axvline(truth, color=style.RED, linestyle="--", linewidth=1)}
        for row, (name, values) in enumerate(estimates.items()):
            (handles["estimates"],) = axes.plot(values, [row] * len(values), "|", color=style.BLUE, ms=18)
            axes.text(0.01, row - 0.3, name, transform=axes.get_yaxis_transform(), backgroundcolor="white")
        axes.set(yticks=[], ylim=(len(estimates) - 0.5, -0.6), xlim=(0, None), xlabel="triangles")
        axes.spines["left"].set_visible(False)
        style.legend(figure, handles)
    return figure


def _short(name: str) -> str:
    """`name` on one line, cut to a length that leaves room for the picture."""
    line = "".join(letter if letter.isprintable() else " " for letter in name)
    return line if len(line) <= _LONGEST_NAME else line[: _LONGEST_NAME - 1] + "…"
