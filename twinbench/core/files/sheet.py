"""Named columns of cells from any tabular file, each row knowing its place in the user's file.

Under MPI a sheet holds one rank's share. Its methods are collective, so what is decided about a column, and
what is refused, is the same on any number of ranks.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

import numpy as np
import polars as pl

from twinbench.core.arrays import Floats
from twinbench.core.files.layout import Layout
from twinbench.core.files.options import Options
from twinbench.core.files.source import listed
from twinbench.core.ranks import Ranks

UNNAMED = re.compile(r"column \d+")
"""The name of a column that the file does not name."""

_INDEX_NAME = re.compile(
    r"(?i:id|identifier|index|unnamed: 0(\.\d)?|__index_level_\d__|.*[_ .]id)|.*[a-z]I[Dd]"
)
_PLAIN_NAME = re.compile(r"\w[\w .()/%?#:+-]*")  # Between quotes, it means the same to Python and to a shell.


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
    labels: Collection[str] = ()
    """The columns that the file declares to be no measurements: an index, a partition or a category."""

    @property
    def name(self) -> str:
        """The file, or the first of many, for a message."""
        others = len(self.paths) - 1
        return f"{self.paths[0]} and {others} more" if others else str(self.paths[0])

    @property
    def headed(self) -> bool:
        """Whether the file names its columns."""
        return not all(UNNAMED.fullmatch(name) for name in self.cells.columns)

    def height(self) -> int:
        """The number of rows on all ranks."""
        return sum(self.ranks.allgather(self.cells.height))

    def only(self, names: Sequence[str]) -> pl.DataFrame:
        """The cells of these columns, of which there may be none."""
        return self.cells[list(names)] if names else pl.DataFrame()

    def tally(self, marks: pl.DataFrame) -> dict[str, int]:
        """The sum of each column of `marks`, or how many of its cells are true, on all ranks."""
        counts = np.array([column.sum() for column in marks], np.int64)
        return dict(zip(marks.columns, self.ranks.sum(counts).tolist(), strict=True))

    def any(self, marks: pl.DataFrame) -> bool:
        """Whether any cell of `marks` is true, on any rank."""
        return any(self.tally(marks).values())

    def extremes(self, numbers: pl.DataFrame) -> Floats:
        """The least and the largest of each column on any rank, in two rows. NaN stands for none."""
        mine = np.array([[column.min(), column.max()] for column in numbers], np.float64)
        least, largest = np.transpose(self.ranks.allgather(mine))
        return np.array([np.fmin.reduce(least, axis=1), np.fmax.reduce(largest, axis=1)])

    def distinct(self, column: pl.Series) -> pl.Series:
        """The values that `column` takes on any rank, in order."""
        return pl.concat(self.ranks.allgather(column.unique().drop_nulls())).unique().sort()

    def gathered(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The rows of `frame` from all ranks."""
        return pl.concat(self.ranks.allgather(frame))

    def top(self, frame: pl.DataFrame, rows: int = 1) -> pl.DataFrame:
        """The first `rows` rows of `frame`, whichever ranks hold them."""
        return self.gathered(frame.head(rows)).head(rows)

    def sample(self, frame: pl.DataFrame, rows: int) -> pl.DataFrame:
        """This rank's share of at most `rows` rows of `frame`, from all down the file."""
        return frame.filter(self.places["row"] % (self.height() // rows + 1) == 0)

    def where(self, file: int, line: int) -> str:
        """The place of a row, for a message."""
        return f"{self.paths[file]}: " + (f"line {line}" if self.layout else f"row {line} (from 0)")

    def dropping(self, lines: Sequence[int]) -> str:
        """The option that leaves out `lines`."""
        return f"--drop-lines {_joined(lines)}" + " (of every file)" * (len(self.paths) > 1)

    def refuse(self, marks: pl.DataFrame, complaint: Callable[[str, str, int], str]) -> None:
        """Raise about the first cell that is true in `marks`, with ``complaint(column, cell, line)``."""
        message = None
        if marked := [(column.arg_true()[0], column.name) for column in marks if column.any()]:
            row, name = min(marked, key=lambda found: found[0])
            file, line, cell = self.places["file"][row], self.places["line"][row], str(self.cells[row, name])
            message = f"{self.where(file, line)}, column {name!r}: {complaint(name, cell, line)}"
        for found in filter(None, self.ranks.allgather(message)):
            raise ValueError(found)

    def doubt_rows(self, places: pl.DataFrame, options: Options, doubt: str, otherwise: str = "") -> None:
        """Ask whether the rows at `places`, which all ranks know, are data, unless the user has said so."""
        places = places.filter(~pl.col("line").is_in(options.keep_lines))
        if places.height:
            lines = places["line"].unique().sort().to_list()
            if len(lines) > 1:
                doubt += f", and so for line {', '.join(map(str, lines[1:]))}"
            raise ValueError(
                f"{self.where(places['file'][0], places['line'][0])} {doubt}. Pass "
                f"{self.dropping(lines)} if such rows are not data, "
                f"or --keep-lines {_joined(lines)} if they are{otherwise}"
            )

    def option(self, flag: str, names: Sequence[str]) -> str:
        """`flag` with these columns, as it can be typed. An awkward name gives way to its number."""
        places = {name: str(place) for place, name in enumerate(self.cells.columns, 1)}
        return f"{flag} {','.join(name if _PLAIN_NAME.fullmatch(name) else places[name] for name in names)!r}"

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

    def named_one(self, option: str, wanted: str) -> str:
        """The one column that `option` names."""
        name, *others = self.named(option, [wanted])
        if others:
            raise ValueError(f"{self.name}: {option} takes one column, not {wanted!r}")
        return name

    def choose(self, options: Options) -> list[str]:
        """The columns that the options leave, less those of a text or a worksheet that are empty."""
        left_out = {*self.named("--ignore", options.ignore), *self.named("--labels", options.labels)}
        wanted = self.named("--columns", options.columns) or self.cells.columns
        chosen = [name for name in wanted if name not in left_out]
        if len(chosen) < self.cells.width:
            unwanted = self.cells.drop(chosen).columns
            self.notes.append(f"Left out as asked: {listed(unwanted)}.")
        if options.columns or not self.layout:
            return chosen
        filled = self.ranks.sum(np.array([column.count() for column in self.cells]))
        empty = set(compress(self.cells.columns, filled == 0))
        if named := [name for name in chosen if name in empty and not UNNAMED.fullmatch(name)]:
            self.notes.append(f"Left out as empty: {listed(named)}.")
        return [name for name in chosen if name not in empty]

    def is_index(self, name: str) -> bool:
        """Whether the column is headed as an index is: ``id`` or the like, or first and blank."""
        return bool(_INDEX_NAME.fullmatch(name)) or (name == "column 1" and self.headed)

    def complete_rows(
        self, missing: pl.DataFrame, options: Options, also: Callable[[], str] = str
    ) -> pl.Series | None:
        """Drop the rows with a cell true in `missing`, if allowed. Return those kept, or None for all.

        A refusal ends with ``also()``, so that the user can settle another matter in the same attempt.
        """
        gaps = self.tally(missing)
        if not any(gaps.values()):
            return None
        kept = missing.select(~pl.any_horizontal(pl.all())).to_series()
        sparse = [name for name, count in gaps.items() if 2 * count > self.height()]
        hint = (
            f". Pass {self.option('--ignore', sparse)} for columns that are mostly missing" if sparse else ""
        )
        if not options.drop_missing:
            lost = f"{sum(self.tally((~kept).to_frame()).values()):,} of {self.height():,}"
            advice = (
                f"the value is missing. Pass --drop-missing to leave out such rows ({lost}){hint}{also()}"
            )
            self.refuse(missing, lambda *_: advice)
        before, first = self.height(), self.top(self.places.filter(~kept), 5)["line"]
        self.cells, self.places = self.cells.filter(kept), self.places.filter(kept)
        if not self.height():
            raise ValueError(f"{self.name}: every row has a missing value{hint}")
        self.notes.append(
            f"Left out {before - self.height():,} of {before:,} rows because a value is missing: "
            f"{'line' if self.layout else 'row'}{'s' * (len(first) > 1)} {', '.join(map(str, first))}"
            f"{' and others' * (before - self.height() > len(first))}."
        )
        return kept


def _joined(lines: Sequence[int]) -> str:
    return ",".join(map(str, lines))
