"""The look that all figures share."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import cycle
from typing import IO, Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, PURPLE, SKY, RED, GREY = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#666666",
)  # fmt: skip
"""Okabe and Ito's colours, which colour-blind readers can tell apart, and a grey."""
COLOURS = BLUE, ORANGE, GREEN, PURPLE, SKY, RED, GREY
_MARKERS = "o", "s", "^", "D", "v", "P"
"""One fewer than the colours, so that 42 series pass before a pair comes again."""

WIDTH = 4.4
"""Inches. Text is still legible when a figure this wide fills a phone's screen."""
COLUMN = 3.3
"""Inches: one column of a paper that has two."""

_SETTINGS: Any = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "svg.fonttype": "none",
    "svg.hashsalt": "twinbench",
}


@contextmanager
def canvas(height: float = 3.0, width: float = WIDTH) -> Iterator[tuple[Figure, Axes]]:
    """A figure and its axes, to draw on within this block. Its text is never read as mathematics."""
    with matplotlib.rc_context(_SETTINGS):
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure, figure.subplots()


@contextmanager
def column(height: float) -> Iterator[tuple[Figure, Axes]]:
    """As `canvas`, to be printed unscaled in one column, with text of 7.5 to 8 points."""
    smaller: Any = {
        "font.size": 8,
        "legend.fontsize": 7.5,
        "legend.columnspacing": 1,
        "legend.handlelength": 1.6,
    }
    with matplotlib.rc_context(_SETTINGS | smaller):
        figure = Figure(figsize=(COLUMN, height), layout="constrained")
        yield figure, figure.subplots()


def looks() -> Iterator[dict[str, Any]]:
    """A colour and a marker for each series in turn, without end."""
    for colour, marker in zip(cycle(COLOURS), cycle(_MARKERS)):
        yield {"color": colour, "marker": marker}


def legend(figure: Figure, handles: Mapping[str, Artist], columns: int = 2) -> None:
    """A legend below the axes. Names are given outright, or one that starts with _ would be left out."""
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=columns)


def svg(figure: Figure) -> str:
    """The figure as one ``<svg>`` element, which can stand in a page beside others."""
    text = io.StringIO()
    _save(figure, text, "svg", "Creator", "Date", "Format", "Type")
    element = text.getvalue()[text.getvalue().index("<svg") :]
    return re.sub(r'<g id="[^"]*"', "<g", element)


def pdf(figure: Figure) -> bytes:
    data = io.BytesIO()
    _save(figure, data, "pdf", "Creator", "Producer", "CreationDate")
    return data.getvalue()


def _save(figure: Figure, file: IO[Any], kind: str, *unwanted: str) -> None:
    with matplotlib.rc_context(_SETTINGS):
        figure.savefig(file, format=kind, metadata=dict.fromkeys(unwanted))
    figure.set_layout_engine("none")  # Laying it out is most of the work, and need not be done twice.
