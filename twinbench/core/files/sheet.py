"""Named columns of cells from any tabular file, each row knowing its place in the user's file.

Under MPI a sheet holds one rank's share. Its methods are collective, so what is decided about a column, and
what is refused, is the same on any number of ranks.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs

from twinbench.core.files import containers, source
from twinbench.core.files.delimited import read_delimited
from twinbench.core.files.layout import HEAD_ROWS, HeaderRule, Layout, Row, find_layout, trimmed
from twinbench.core.files.options import Options
from twinbench.core.ranks import Ranks

_INDEX_NAME = re.compile(r"(?i:id|index|unnamed: 0|__index_level_0__|.*[_ ]id)|.*[a-z]I[Dd]")
_SELECTOR = re.compile(r"(?s)\A(\*|\^.*\$)\Z")  # Names that polars takes for patterns, unless quoted.
_UNNAMED = re.compile(r"column \d+")


@dataclass
class Sheet:
    """Cells, null where empty: text from a text file or a workbook, else text or numbers as stored."""

    cells: pl.DataFrame
    places: pl.DataFrame
    """For each row its ``file`` (an index into `paths`), its ``line`` there, and its data ``row`` from 0."""
    paths: Sequence[Path]
    ranks: Ranks
    layout: Layout | None
    """None for a format that has no lines. There, a row's ``line`` is its number from 0."""
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The file, or the first of many, for a message."""
        others = len(self.paths) - 1
        return f"{self.paths[0]} and {others} more" if others else str(self.paths[0])

    @property
    def headed(self) -> bool:
        """Whether the file names its columns."""
        return not all(_UNNAMED.fullmatch(name) for name in self.cells.columns)

    def height(self) -> int:
        """The number of rows on all ranks."""
        return sum(self.ranks.allgather(self.cells.height))

    def only(self, names: Sequence[str]) -> pl.DataFrame:
        """The cells of these columns, of which there may be none."""
        return self.cells[list(names)] if names else pl.DataFrame()

    def tally(self, marks: pl.DataFrame) -> dict[str, int]:
        """How many cells of each column of `marks` are true, on all ranks."""
        counts = np.array([column.sum() for column in marks], np.int64)
        return dict(zip(marks.columns, self.ranks.sum(counts).tolist(), strict=True))

    def any(self, marks: pl.DataFrame) -> bool:
        """Whether any cell of `marks` is true, on any rank."""
        return any(self.tally(marks).values())

    def distinct(self, column: pl.Series) -> pl.Series:
        """The values that `column` takes on any rank, in order."""
        return pl.concat(self.ranks.allgather(column.unique().drop_nulls())).unique().sort()

    def top(self, frame: pl.DataFrame, rows: int = 1) -> pl.DataFrame:
        """The first `rows` rows of `frame`, whichever ranks hold them."""
        return pl.concat(self.ranks.allgather(frame.head(rows))).head(rows)

    def where(self, row: int) -> str:
        """The place of this rank's `row`, for a message."""
        path, line = self.paths[self.places["file"][row]], self.places["line"][row]
        return f"{path}: line {line}" if self.layout else f"{path}: row {line} (from 0)"

    def refuse(self, marks: pl.DataFrame, complaint: Callable[[str, str], str]) -> None:
        """Raise about the first cell that is true in `marks`, with ``complaint(column, cell)``."""
        message = None
        if marked := [(column.arg_true()[0], column.name) for column in marks if column.any()]:
            row, name = min(marked, key=lambda found: found[0])
            message = f"{self.where(row)}, column {name!r}: {complaint(name, str(self.cells[row, name]))}"
        for found in filter(None, self.ranks.allgather(message)):
            raise ValueError(found)

    def named(self, option: str, wanted: Sequence[str]) -> list[str]:
        """The columns that `option` lists, by name or by number from 1, singly or between commas."""
        names = self.cells.columns
        found = []
        for entry in wanted:
            for name in [entry] if entry in names else map(str.strip, entry.split(",")):
                if name not in names and not (name.isdecimal() and 1 <= int(name) <= len(names)):
                    raise ValueError(f"{self.name}: {option} names {name!r}; the columns are {listed(names)}")
                found.append(name if name in names else names[int(name) - 1])
        return list(dict.fromkeys(found))

    def choose(self, options: Options) -> list[str]:
        """The columns that the options leave, less those of a text or a worksheet that are empty."""
        left_out = {*self.named("--ignore", options.ignore), *self.named("--labels", options.labels)}
        wanted = self.named("--columns", options.columns) or self.cells.columns
        chosen = [name for name in wanted if name not in left_out]
        if unwanted := set(self.cells.columns).difference(chosen):
            self.notes.append(
                f"Left out as asked: {listed([n for n in self.cells.columns if n in unwanted])}."
            )
        if options.columns or not self.layout:
            return chosen
        filled = self.tally(self.cells.select(pl.all().is_not_null()))
        if empty := [name for name in chosen if not filled[name] and not _UNNAMED.fullmatch(name)]:
            self.notes.append(f"Left out as empty: {listed(empty)}.")
        return [name for name in chosen if filled[name]]

    def is_index(self, name: str) -> bool:
        """Whether the column is headed as an index is: ``id`` or the like, or first and blank."""
        return bool(_INDEX_NAME.fullmatch(name)) or (name == "column 1" and self.headed)

    def complete_rows(self, missing: pl.DataFrame, options: Options) -> pl.Series | None:
        """Drop the rows with a cell true in `missing`, if allowed. Return those kept, or None for all."""
        if not self.any(missing):
            return None
        if not options.drop_missing:
            self.refuse(
                missing, lambda *_: "the value is missing. Pass --drop-missing to leave out such rows"
            )
        kept = missing.select(~pl.any_horizontal(pl.all())).to_series()
        before, first = self.height(), self.top(self.places.filter(~kept), 5)["line"]
        self.cells, self.places = self.cells.filter(kept), self.places.filter(kept)
        if not self.height():
            raise ValueError(f"{self.name}: every row has a missing value")
        self.notes.append(
            f"Left out {before - self.height():,} of {before:,} rows for a missing value, starting with "
            f"{'line' if self.layout else 'row'} {', '.join(map(str, first))}."
        )
        return kept


def listed(names: Sequence[str], most: int = 12) -> str:
    """`names` for a message, cut short if they are many."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest


def require_distinct(paths: Sequence[Path]) -> None:
    """Refuse a file that is missing, or given twice under any name."""
    seen: dict[tuple[int, int], Path] = {}
    for path in paths:
        with source.naming(path):
            status = path.stat()
            if (identity := (status.st_dev, status.st_ino)) in seen:
                raise ValueError(f"it is the same file as {seen[identity]}, and would count twice")
        seen[identity] = path


def read_sheet(paths: Sequence[Path], options: Options, is_header: HeaderRule, ranks: Ranks) -> Sheet:
    """This rank's share of the rows of `paths`: a part of one file, or whole files of many."""
    with ranks.checking():
        require_distinct(paths)
    sheet = _read_file(paths[0], options, is_header, ranks) if len(paths) == 1 else None
    sheet = sheet or _read_files(paths, options, is_header, ranks)
    heights = ranks.allgather(sheet.cells.height)
    before = sum(heights[: ranks.rank])
    sheet.places = sheet.places.with_columns(row=pl.int_range(before, before + pl.len()))
    if not sum(heights):
        raise ValueError(f"{sheet.name}: it holds no rows of data")
    return sheet


def _read_files(paths: Sequence[Path], options: Options, is_header: HeaderRule, ranks: Ranks) -> Sheet:
    mine = [file for file in range(len(paths)) if file * ranks.size // len(paths) == ranks.rank]
    with ranks.checking():
        sheets = {file: _read_file(paths[file], options, is_header, Ranks()) for file in mine}
    outlines = [replace(s, cells=s.cells.clear(), places=s.places.clear()) for s in sheets.values()]
    first, *others = outlines = [outline for some in ranks.allgather(outlines) for outline in some]
    for other in others:
        if other.cells.columns != first.cells.columns:
            raise ValueError(
                f"{other.name} has the columns {listed(other.cells.columns)}, "
                f"but {first.name} has {listed(first.cells.columns)}"
            )
    cells = pl.concat([sheet.cells for sheet in [*outlines, *sheets.values()]], how="vertical_relaxed")
    places = [sheet.places.with_columns(file=pl.lit(file)) for file, sheet in sheets.items()]
    notes = list(dict.fromkeys(note for outline in outlines for note in outline.notes))
    return Sheet(cells, pl.concat([first.places, *places]), paths, ranks, first.layout, notes)


def _read_file(path: Path, options: Options, is_header: HeaderRule, ranks: Ranks) -> Sheet:
    layout, kind = None, source.format_of(path)
    notes: list[str] = []
    if kind in containers.ARRAYS + containers.PARQUET:
        with ranks.checking(), source.naming(path):
            if kind in containers.PARQUET:
                cells, start = containers.read_parquet(path, ranks.rank, ranks.size)
            else:
                cells, start, notes = containers.read_array(path, options.part, ranks.rank, ranks.size)
            cells = cells.with_columns(
                (~cs.numeric() & ~cs.nested()).cast(pl.String), cs.float().fill_nan(None)
            )
            if nested := cells.select(cs.nested()).columns:
                cells, notes = cells.drop(cs.nested()), [*notes, f"Left out as nested: {listed(nested)}."]
        cells, lines = trimmed(cells), pl.int_range(start, start + cells.height, eager=True)
    elif kind in containers.WORKBOOKS:
        with ranks.checking(), source.naming(path):
            cells, notes = containers.read_worksheet(path, options.part)
            layout, cells, lines = _worksheet_table(cells, options, is_header)
        if ranks.rank:
            cells, lines = cells.clear(), lines.clear()
    else:
        layout, cells, lines = read_delimited(path, options, is_header, ranks)

    if options.missing:
        values = pl.Series(options.missing).cast(pl.Float64, strict=False).drop_nulls().to_list()
        by_word = pl.all().cast(pl.String).is_in(options.missing)
        by_value = pl.all().cast(pl.Float64, strict=False).is_in(values).fill_null(False)
        cells = cells.with_columns(pl.when(~by_word, ~by_value).then(pl.all()))
    if layout:
        cells, lines = _body(path, layout, cells, lines)
        if layout.titled:
            notes.append(f"Left out the text above line {layout.first.line}.")
    cells.columns = [_SELECTOR.sub(r"'\g<0>'", name) for name in cells.columns]
    if options.footer:
        heights = ranks.allgather(cells.height)
        kept = max(0, sum(heights[ranks.rank :]) - options.footer)
        cells, lines = cells.head(kept), lines.head(kept)
        notes.append(f"Left out the last {options.footer:,} of the rows.")
    places = pl.DataFrame({"line": lines}).with_columns(file=pl.lit(0))
    return Sheet(cells, places, [path], ranks, layout, notes)


def _worksheet_table(
    cells: pl.DataFrame, options: Options, is_header: HeaderRule
) -> tuple[Layout, pl.DataFrame, pl.Series]:
    skip = options.skip or 0
    cells = trimmed(cells)
    head = cells.slice(skip, HEAD_ROWS).fill_null("").rows()
    rows = [Row(line, list(row)) for line, row in enumerate(head, skip + 1)]
    layout = find_layout(rows, "", options, is_header)
    start = layout.first.line
    return layout, cells[start - 1 :], pl.int_range(start, cells.height + 1, eager=True)


def _body(
    path: Path, layout: Layout, cells: pl.DataFrame, lines: pl.Series
) -> tuple[pl.DataFrame, pl.Series]:
    """The rows of data under the names of their columns: neither the header nor blank rows."""
    header = layout.first.cells if layout.headed else [""] * cells.width
    names = [name or f"column {place}" for place, name in enumerate(header, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(
            f"{path}: line {layout.first.line} names two columns {repeated[0]!r}. "
            "Rename one, or pass --no-header if that line is data"
        )
    cells.columns = names
    if layout.headed and lines[:1].to_list() == [layout.first.line]:
        cells, lines = cells[1:], lines[1:]
    if all(column.has_nulls() for column in cells):
        filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        cells, lines = cells.filter(filled), lines.filter(filled)
    return cells, lines
