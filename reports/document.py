"""A report as plain parts, which every format renders. All their text is literal: none holds markup."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Tone(StrEnum):
    """How a piece of text is set off. The words must carry the meaning without it."""

    PLAIN = "plain"
    GOOD = "good"
    BAD = "bad"
    FAINT = "faint"
    STRONG = "strong"


class Cell(NamedTuple):
    text: str
    tone: Tone = Tone.PLAIN


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    keys: int = 1
    """How many of its first columns say what a row is. They are repeated if the table has to be split."""

    @property
    def cells(self) -> list[list[Cell]]:
        return [[Cell(each) if isinstance(each, str) else each for each in row] for row in self.rows]


@dataclass(frozen=True)
class Chart:
    caption: str
    drawing: "Figure | Callable[[], Figure]"
    """Drawing is most of the cost of a report. A function is called only if the format shows figures."""
    name: str = ""
    """For its file, which is otherwise numbered and named after the caption."""

    @cached_property
    def figure(self) -> "Figure":
        return self.drawing() if callable(self.drawing) else self.drawing


@dataclass(frozen=True)
class Charts:
    """Figures that stand side by side where there is room."""

    charts: Sequence[Chart]


@dataclass(frozen=True)
class Listing:
    """Text whose lines and spaces matter."""

    text: str


@dataclass(frozen=True)
class Section:
    title: str
    blocks: "Sequence[Block]"
    folded: bool = False
    """Whether a reader has to open it."""


Block = str | Table | Charts | Listing | Section
"""A string is a paragraph."""


class Headline(NamedTuple):
    """One of the few figures at the top."""

    subject: str
    figure: str
    meaning: str


@dataclass(frozen=True)
class Document:
    title: str
    verdict: Cell
    about: str
    headlines: Sequence[Headline] = ()
    blocks: Sequence[Block] = field(default_factory=list)

    def walk(self) -> Iterator[Block]:
        """Every block at any depth, in reading order."""
        pending = list(reversed(self.blocks))
        while pending:
            yield (block := pending.pop())
            if isinstance(block, Section):
                pending += reversed(block.blocks)
