"""Makes a sheet of one file or of many, whatever their format."""

import os
import re
import signal
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from twinbench.core.files import containers
from twinbench.core.files.arrays import read_array
from twinbench.core.files.delimited import read_delimited
from twinbench.core.files.formats import ARRAYS, Format, recognise
from twinbench.core.files.layout import Block, HeaderRule, Layout, is_word
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet
from twinbench.core.files.source import Source, listed, naming, open_source, require_distinct
from twinbench.core.ranks import Ranks

# polars installs a handler under which a blocked read restarts, so Ctrl-C could not end a wait on a pipe.
signal.siginterrupt(signal.SIGINT, True)

_SELECTOR = re.compile(r"(?s)\A(\*|\^.*\$)\Z")  # Names that polars takes for patterns, unless quoted.
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_ROWS_PER_HEADER = 5  # A first row that recurs more often than this is data, and no header of a joined file.
_USUAL_ROWS = 40  # Wide data, such as spectra or genes, seldom have fewer cases than this.
_COLUMNS_PER_ROW = 20  # A table that was saved sideways seldom has fewer cases for each variable.


def open_sources(paths: Sequence[Path], options: Options, ranks: Ranks) -> list[Source]:
    """The content of each of `paths`. A folder stands for the Parquet files in it."""
    files = [file for path in paths for file in _parquet_files(path) or [path]]
    with ranks.checking():
        require_distinct(files)
    return [open_source(file, options.part, ranks) for file in files]


def _parquet_files(folder: Path) -> list[Path]:
    """At any depth, but for those that Spark and Delta hide."""
    files = (file for file in folder.rglob("*") if file.suffix in (".parquet", ".pq") and file.is_file())
    return sorted(
        file for file in files if not any(part[0] in "._" for part in file.relative_to(folder).parts)
    )


def read_sheet(sources: Sequence[Source], options: Options, is_header: HeaderRule, ranks: Ranks) -> Sheet:
    """This rank's share of the rows of `sources`: a part of one file, or whole files of many."""
    if len(sources) == 1:
        sheet = _read_file(sources[0], options, is_header, ranks)
    else:
        sheet = _read_files(sources, options, is_header, ranks)
    if not sheet.height():
        raise ValueError(f"{sheet.name}: it holds no rows of data")
    _doubt_repeated_header(sheet, options)
    before = sum(ranks.allgather(sheet.cells.height)[: ranks.rank])
    return replace(sheet, places=sheet.places.with_columns(row=pl.int_range(before, before + pl.len())))


def doubt_transposed(sheet: Sheet, options: Options) -> None:
    """Ask about a bare array of few rows and far more columns."""
    rows, columns = sheet.height(), sheet.cells.width
    bare = not sheet.layout and not sheet.headed
    if bare and options.transpose is None and rows < _USUAL_ROWS and columns >= _COLUMNS_PER_ROW * rows:
        raise ValueError(
            f"{sheet.name}: its array has only {rows} rows, and {columns:,} columns. "
            "Pass --transpose if each column is a case, or --no-transpose if each row is"
        )


def _read_files(sources: Sequence[Source], options: Options, is_header: HeaderRule, ranks: Ranks) -> Sheet:
    paths = [source.path for source in sources]
    mine = [file for file in range(len(paths)) if file * ranks.size // len(paths) == ranks.rank]
    with ranks.checking():
        sheets = [_read_file(sources[file], options, is_header, Ranks()) for file in mine]
    partitions = _partitions(paths)
    for file, sheet in zip(mine, sheets, strict=True):
        keys = {key: value for key, value in partitions[file].items() if key not in sheet.cells}
        sheet.cells = sheet.cells.with_columns(pl.lit(keys[key], pl.String).alias(key) for key in keys)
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
    labels = [*first.labels, *partitions[0]]
    return Sheet(cells, pl.concat([first.places, *places]), paths, ranks, first.layout, notes, labels)


def _partitions(paths: Sequence[Path]) -> list[dict[str, str | None]]:
    """For each Parquet file, the columns that its folders give, as ``site=north`` does, below their root."""
    root = os.path.commonpath([path.absolute().parent for path in paths])
    found = []
    for path in paths:
        folders = path.absolute().parent.relative_to(root).parts if path.suffix in (".parquet", ".pq") else ()
        pairs = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder)
        found.append({key: None if value == _NO_PARTITION else value for key, value in pairs})
    return found


def _read_file(source: Source, options: Options, is_header: HeaderRule, ranks: Ranks) -> Sheet:
    cells, lines, layout, said, labels = _read_block(source, options, is_header, ranks)
    notes = list(said)
    if layout:
        cells.columns = _names(source.path, layout, cells.width, options)
        cells, lines = _body(cells, lines, layout)
        if layout.titled:
            notes.append(f"Left out the text above line {layout.first.line}.")
    cells.columns = [_SELECTOR.sub(r"'\g<0>'", name) for name in cells.columns]
    if options.drop_lines:
        kept = ~lines.is_in(options.drop_lines)
        cells, lines = cells.filter(kept), lines.filter(kept)
        notes.append(f"Left out as asked: line {', '.join(map(str, options.drop_lines))}.")
    if options.footer:
        rows = max(0, sum(ranks.allgather(cells.height)[ranks.rank :]) - options.footer)
        cells, lines = cells.head(rows), lines.head(rows)
        notes.append(f"Left out the last {options.footer:,} of the rows.")
    if options.missing:
        values = pl.Series(options.missing).cast(pl.Float64, strict=False).drop_nulls().to_list()
        by_word = pl.all().cast(pl.String).is_in(options.missing)
        by_value = pl.all().cast(pl.Float64, strict=False).is_in(values).fill_null(False)
        # As two arguments of `when`, the conditions would be combined across all the columns of a row.
        cells = cells.select(pl.when(~by_word & ~by_value).then(pl.all()))
    places = lines.to_frame("line").with_columns(file=pl.lit(0))
    return Sheet(cells, places, [source.path], ranks, layout, notes, labels)


def _read_block(source: Source, options: Options, is_header: HeaderRule, ranks: Ranks) -> Block:
    with ranks.checking(), naming(source.path):
        kind = recognise(source)
        if kind in ARRAYS:
            array, notes = read_array(source, kind, options)
            return containers.array_block(array.T if options.transpose else array, notes, ranks)
        if options.transpose:
            raise ValueError(f"it holds {kind.value}, and --transpose is only for an array")
        if kind in (Format.PARQUET, Format.FEATHER):
            return containers.read_columnar(source, kind, ranks)
        if kind is Format.WORKBOOK:
            return containers.read_worksheet(source, options, is_header, ranks)
        if kind is Format.ARFF:
            return containers.read_arff(source, options, ranks)
        if kind is not Format.TEXT:
            raise ValueError(f"it holds {kind.value}, where a table is needed")
    return read_delimited(source, options, is_header, ranks)


def _names(path: Path, layout: Layout, width: int, options: Options) -> list[str]:
    """The names of the columns. A second ``x`` is ``x (2)``, once the row is known to be the header."""
    header = layout.first.cells if layout.headed else [""] * width
    names: list[str] = []
    seen = Counter[str]()
    for place, written in enumerate(header, 1):
        name = written = written or f"column {place}"
        if name in seen and not (options.header or options.columns or options.ignore):
            raise ValueError(
                f"{path}: line {layout.first.line} names two columns {name!r}. "
                "Pass --header if it names the columns all the same, or --no-header if it is data"
            )
        while name in seen:
            seen[written] += 1
            name = f"{written} ({seen[written]})"
        seen[name] = 1
        names.append(name)
    return names


def _body(cells: pl.DataFrame, lines: pl.Series, layout: Layout) -> tuple[pl.DataFrame, pl.Series]:
    """The rows of data: neither the header nor blank rows."""
    if layout.headed and lines.first() == layout.first.line:
        cells, lines = cells[1:], lines[1:]
    if all(column.has_nulls() for column in cells):
        filled = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        cells, lines = cells.filter(filled), lines.filter(filled)
    return cells, lines


def _doubt_repeated_header(sheet: Sheet, options: Options) -> None:
    """Ask about rows that repeat the header, as files do that were joined end to end."""
    header = sheet.layout.first.cells if sheet.layout and sheet.layout.headed else []
    words = [(place, cell) for place, cell in enumerate(header) if is_word(cell)]
    if len(words) < 2:
        return
    repeats = pl.repeat(True, sheet.cells.height, eager=True)
    for place, word in words:
        repeats &= sheet.cells.to_series(place).eq_missing(word)
        if not sheet.any(repeats.to_frame()):
            return
    if _ROWS_PER_HEADER * sum(sheet.tally(repeats.to_frame()).values()) <= sheet.height():
        sheet.doubt_rows(sheet.gathered(sheet.places.filter(repeats)), options, "repeats the header")
