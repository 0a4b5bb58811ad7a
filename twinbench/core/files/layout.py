"""Finds the table in the first rows of a text file or a worksheet: past titles, with or without a header."""

import re
from collections.abc import Callable, Collection, Sequence
from statistics import mode
from typing import NamedTuple

import polars as pl
import polars.selectors as cs

from twinbench.core.files.options import Options

HEAD_ROWS = 200
"""Rows that decide the layout. They never decide a type or a value."""

SPACES = " "
"""As a separator, any run of spaces and tabs."""

DIGITS = r"(?:\d+(?:[.,'’\s]\d{3})*(?:\.\d*|,\d+)?|[.,]\d+)(?:[eE][-+]?\d+|[dD][-+]\d+)?"
"""A number with no sign, under either decimal mark. Fortran marks its exponent with a D."""

NUMERAL = rf"(?i)^[<>≤≥~]?\s?[-+−(]?[$€£]?\s?({DIGITS}|inf|infinity)\s?[-)%$€£]?$"
"""What a person would take for a number. A column of these is never labels, even if we cannot read them."""

_NUMERAL = re.compile(NUMERAL)

NO_NUMBER = ("na", "n/a", "#n/a", "nan", "null", "none", "?", "-")
"""Words that stand for a missing number. As states and as vertices they are words like any other."""

RULES = "-----", "=====", "```"
"""How a line starts that only frames a table."""

COMMENT = rf"^([#%]([#%\s]|$)|{'|'.join(RULES)})"
"""A comment's mark stands apart, unlike those of ``#N/A`` and ``#hashtag``."""


class Row(NamedTuple):
    """Trimmed cells, and the line of the file that they start on."""

    line: int
    cells: list[str]
    opening: str = ""
    """The line's first character, which may be a quote."""
    commented: bool = False

    @property
    def width(self) -> int:
        """The number of cells up to the last that is filled."""
        return max((place for place, cell in enumerate(self.cells, 1) if cell), default=0)


class Layout(NamedTuple):
    """Where a table lies in its file."""

    first: Row
    headed: bool
    """Whether `first` names the columns."""
    titled: bool
    """Whether text stands above it."""
    separator: str
    """Empty in a worksheet."""


class Block(NamedTuple):
    """What a format's reader gives: one rank's trimmed cells, from the table's first row on."""

    cells: pl.DataFrame
    lines: pl.Series
    layout: Layout | None
    """None for a format that has no lines. There, `lines` number the rows from 0."""
    notes: Sequence[str] = ()
    labels: Collection[str] = ()


HeaderRule = Callable[[Sequence[Row]], bool]
"""Whether the first of a table's rows names its columns."""


def trimmed(cells: pl.DataFrame) -> pl.DataFrame:
    """`cells` with no space around their text, and null where that leaves nothing."""
    text = cs.string().str.strip_chars()
    return cells.with_columns(text).with_columns(pl.when(cs.string() != "").then(cs.string()))


def is_numeral(cell: str) -> bool:
    """Whether `cell` looks like a number."""
    return _NUMERAL.match(cell) is not None


def undecided(line: int, doubt: str) -> str:
    """The message for a first row that may be either a header or data."""
    return f"line {line} {doubt}. Pass --header if that line is a header, or --no-header if it is data"


def find_layout(head: Sequence[Row], separator: str, options: Options, is_header: HeaderRule) -> Layout:
    """Where the table starts among `head`, the first rows past ``--skip``."""
    rows = [row for row in head if row.width and not row.commented and row.line not in options.drop_lines]
    if not rows:
        raise ValueError("it holds no data")
    start = 0
    if options.skip is None:
        # Reversed, so that a tie between a title and a row goes to the row.
        width = mode(row.width for row in reversed(rows))
        length = mode(len(row.cells) for row in reversed(rows))
        start = next(
            place
            for place, row in enumerate(rows)
            if row.width == width or (row.width > width and len(row.cells) == length)
        )
        start += options.header is None and _are_groups(rows[start:], is_header)
    # Files that were joined end to end repeat their header, which must not look like data for that.
    body = [rows[start], *(row for row in rows[start + 1 :] if row.cells != rows[start].cells)]
    headed = is_header(body if len(body) > 1 else rows[start:]) if options.header is None else options.header
    above = [row for row in head if row.width and row.line < rows[start].line]
    if above and options.header is None and (header := _odd_header(above[-1], rows[start:], separator)):
        named_rows = len(above[-1].cells) < len(header.cells) and is_numeral(rows[start].cells[0])
        if (named_rows or not headed) and is_header([header, *body]):
            return Layout(header, True, any(not row.commented for row in above[:-1]), separator)
    for row in rows[:start]:
        if not _is_title(row, may_have_cells=headed or separator == SPACES):
            raise ValueError(
                f"the number of cells is {row.width} on line {row.line}, but {rows[start].width} on line "
                f"{rows[start].line}. If the first of them is no part of the table, pass --skip {row.line}"
            )
    return Layout(rows[start], headed, start > 0, separator)


def _are_groups(rows: Sequence[Row], is_header: HeaderRule) -> bool:
    """Whether the first of `rows` names groups of columns, with gaps between, above the header."""
    if len(rows) < 3 or all(rows[0].cells[1 : rows[0].width]) or any(map(is_numeral, rows[0].cells)):
        return False
    return all(map(is_word, rows[1].cells[: rows[0].width])) and is_header(rows[1:])


def _odd_header(row: Row, table: Sequence[Row], separator: str) -> Row | None:
    """`row` as a header, if it names each column of `table` and only looks like a comment or a title.

    NumPy writes its header as a comment, and R writes no name above the names of the rows.
    """
    cells, width = row.cells, len(table[0].cells)
    if row.commented and row.opening in "#%":
        bare = cells[0] if re.match(r"# of |% ", cells[0]) else cells[0].lstrip("#% ")
        cells = cells[1:] if separator == SPACES else [bare, *cells[1:]]
    elif (
        not row.commented
        and (separator != SPACES or row.opening == '"')
        and len({row.cells[0] for row in table}) == len(table)
    ):
        cells = ["", *cells] if len(cells) > 1 else []
    else:
        return None
    return row._replace(cells=cells) if len(cells) == width and any(map(is_word, cells)) else None


def _is_title(row: Row, *, may_have_cells: bool) -> bool:
    """Whether a row of the wrong width above the table can be neither its header nor a damaged row."""
    filled = [cell for cell in row.cells if cell]
    text = " ".join(filled)
    if re.search(r"\d", text) and not any(map(str.isalpha, re.sub(r"\d[eE]|\d[dD][-+]", "", text))):
        return len(row.cells) == 1 and text.isdigit()  # A count of what follows.
    return may_have_cells or len(filled) == 1


def numeric_places(rows: Sequence[Row]) -> list[int]:
    """The places of the first row that stand above numbers."""
    places = []
    for place in range(len(rows[0].cells)):
        below = [row.cells[place] for row in rows[1:] if place < len(row.cells)]
        known = [cell for cell in below if cell and cell.lower() not in NO_NUMBER]
        if known and 2 * sum(map(is_numeral, known)) >= len(known):
            places.append(place)
    return places


def is_word(cell: str) -> bool:
    """Whether `cell` is neither a number nor the lack of one."""
    return bool(cell) and not is_numeral(cell) and cell.lower() not in NO_NUMBER
