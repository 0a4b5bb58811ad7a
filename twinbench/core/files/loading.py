"""Makes a sheet of one file or of many, whatever their format."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from twinbench.core.files import containers, source
from twinbench.core.files.delimited import read_delimited
from twinbench.core.files.layout import Block, HeaderRule, Layout
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet, listed
from twinbench.core.ranks import Ranks

_SELECTOR = re.compile(r"(?s)\A(\*|\^.*\$)\Z")  # Names that polars takes for patterns, unless quoted.


def read_sheet(paths: Sequence[Path], options: Options, is_header: HeaderRule, ranks: Ranks) -> Sheet:
    """This rank's share of the rows of `paths`: a part of one file, or whole files of many."""
    with ranks.checking():
        source.require_distinct(paths)
    if len(paths) == 1:
        sheet = _read_file(paths[0], options, is_header, ranks)
    else:
        sheet = _read_files(paths, options, is_header, ranks)
    if not sheet.height():
        raise ValueError(f"{sheet.name}: it holds no rows of data")
    before = sum(ranks.allgather(sheet.cells.height)[: ranks.rank])
    return replace(sheet, places=sheet.places.with_columns(row=pl.int_range(before, before + pl.len())))


def _read_files(paths: Sequence[Path], options: Options, is_header: HeaderRule, ranks: Ranks) -> Sheet:
    mine = [file for file in range(len(paths)) if file * ranks.size // len(paths) == ranks.rank]
    with ranks.checking():
        sheets = [_read_file(paths[file], options, is_header, Ranks()) for file in mine]
    # Every rank sees every file with no rows, and so comes to the same columns and types.
    emptied = [replace(sheet, cells=sheet.cells.clear(), places=sheet.places.clear()) for sheet in sheets]
    outlines = [outline for some in ranks.allgather(emptied) for outline in some]
    first = outlines[0]
    for other in outlines:
        if other.cells.columns != first.cells.columns:
            raise ValueError(
                f"{other.name} has the columns {listed(other.cells.columns)}, "
                f"but {first.name} has {listed(first.cells.columns)}"
            )
    cells = pl.concat([sheet.cells for sheet in outlines + sheets], how="vertical_relaxed")
    places = [sheet.places.with_columns(file=pl.lit(file)) for file, sheet in zip(mine, sheets, strict=True)]
    notes = list(dict.fromkeys(note for outline in outlines for note in outline.notes))
    return Sheet(cells, pl.concat([first.places, *places]), paths, ranks, first.layout, notes)


def _read_file(path: Path, options: Options, is_header: HeaderRule, ranks: Ranks) -> Sheet:
    cells, lines, layout, said = _read_block(path, options, is_header, ranks)
    notes = list(said)
    if layout:
        cells, lines = _body(path, cells, lines, layout)
        if layout.titled:
            notes.append(f"Left out the text above line {layout.first.line}.")
    cells.columns = [_SELECTOR.sub(r"'\g<0>'", name) for name in cells.columns]
    if options.footer:
        kept = max(0, sum(ranks.allgather(cells.height)[ranks.rank :]) - options.footer)
        cells, lines = cells.head(kept), lines.head(kept)
        notes.append(f"Left out the last {options.footer:,} of the rows.")
    if options.missing:
        values = pl.Series(options.missing).cast(pl.Float64, strict=False).drop_nulls().to_list()
        by_word = pl.all().cast(pl.String).is_in(options.missing)
        by_value = pl.all().cast(pl.Float64, strict=False).is_in(values).fill_null(False)
        cells = cells.select(pl.when(~by_word, ~by_value).then(pl.all()))
    return Sheet(cells, lines.to_frame("line").with_columns(file=pl.lit(0)), [path], ranks, layout, notes)


def _read_block(path: Path, options: Options, is_header: HeaderRule, ranks: Ranks) -> Block:
    kind = source.format_of(path)
    if kind not in containers.PARQUET + containers.ARRAYS + containers.WORKBOOKS:
        return read_delimited(path, options, is_header, ranks)
    with ranks.checking(), source.naming(path):
        if kind in containers.PARQUET:
            return containers.read_parquet(path, ranks)
        if kind in containers.ARRAYS:
            return containers.read_array(path, options.part, ranks)
        return containers.read_worksheet(path, options, is_header, ranks)


def _body(
    path: Path, cells: pl.DataFrame, lines: pl.Series, layout: Layout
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
    if layout.headed and lines.first() == layout.first.line:
        cells, lines = cells[1:], lines[1:]
    if all(column.has_nulls() for column in cells):
        filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        cells, lines = cells.filter(filled), lines.filter(filled)
    return cells, lines
