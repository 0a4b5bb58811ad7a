"""The tabular formats that are not text: workbooks, Parquet and NumPy's. Each gives one rank's share."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs
from numpy.typing import NDArray

from twinbench.core.files import source
from twinbench.core.files.layout import HEAD_ROWS, Block, HeaderRule, Row, find_layout, trimmed
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import listed
from twinbench.core.ranks import Ranks

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
ARRAYS = (".npy", ".npz")
PARQUET = (".parquet", ".pq")


def read_worksheet(path: Path, options: Options, is_header: HeaderRule, ranks: Ranks) -> Block:
    """The sheet that holds a table, with every cell as text."""
    name, cells = _worksheet(path, options.part)
    skip = options.skip or 0
    head = cells.slice(skip, HEAD_ROWS).fill_null("").rows()
    rows = [Row(line, list(row)) for line, row in enumerate(head, skip + 1)]
    layout = find_layout(rows, "", options, is_header)
    cells = cells[layout.first.line - 1 :]
    share = _share(cells.height, ranks)
    return Block(cells[share], _numbers(share) + layout.first.line, layout, [f"Read the sheet {name!r}."])


def _worksheet(path: Path, part: str | None) -> tuple[str, pl.DataFrame]:
    import fastexcel

    if zipfile.is_zipfile(path):
        _require_room_unzipped(path)
    book = fastexcel.read_excel(source.read_bytes(path))
    names = [part] if part else book.sheet_names
    if len(names) > 1:  # Pass over blank sheets, covers and notes.
        sheets = (book.load_sheet(name, header_row=None, dtypes="string") for name in names)
        names = [sheet.name for sheet in sheets if sheet.width > 1 and sheet.height > 2]
    name = _chosen(book.sheet_names, names, "sheet")
    shown, exact = (
        pl.DataFrame(book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind))
        for kind in ("string", "float")
    )
    # As text, a number comes rounded to nine decimals.
    cells = shown.with_columns(
        pl.when(pl.col(column.name).cast(pl.Float64, strict=False) != column)
        .then(column.cast(pl.String))
        .otherwise(pl.col(column.name))
        for column in exact
    )
    return name, trimmed(cells)


def read_parquet(path: Path, ranks: Ranks) -> Block:
    """Numbers as they are stored, and all else as text."""
    with path.open("rb") as stream:
        scan = pl.scan_parquet(stream)
        share = _share(scan.select(pl.len()).collect().item(), ranks)
        source.require_room(rows=share.stop - share.start, columns=scan.collect_schema().len())
        return _stored(scan[share].collect(), share, [])


def read_array(path: Path, part: str | None, ranks: Ranks) -> Block:
    """An array's rows. Its columns are named by its fields, or else numbered from 1."""
    notes = []
    if source.format_of(path) == ".npy":
        array: NDArray[Any] = np.lib.format.open_memmap(path, mode="r")
    else:
        _require_room_unzipped(path)
        with np.load(io.BytesIO(source.read_bytes(path))) as archive:
            names = [part] if part else ["X"] if "X" in archive else archive.files
            name = _chosen(archive.files, names, "array")
            array, notes = archive[name], [f"Read the array {name!r}."]
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufUV":
        raise ValueError(f"it holds {array.dtype} in the shape {array.shape}, not rows of reals or text")
    share = _share(len(array), ranks)
    source.require_room(rows=share.stop - share.start, columns=array[:1].size)
    kind = {"b": "u1", "f": "f8"}.get(array.dtype.kind)
    rows = array[share].astype(kind or array.dtype.newbyteorder("="), order="F")
    if array.dtype.names:
        columns = {name: rows[name] for name in array.dtype.names}
    else:
        columns = {f"column {place}": column for place, column in enumerate(np.atleast_2d(rows.T), 1)}
    return _stored(pl.DataFrame(columns), share, notes)


def _stored(cells: pl.DataFrame, share: slice, notes: list[str]) -> Block:
    if nested := cells.select(cs.nested()).columns:
        notes = [*notes, f"Left out as nested: {listed(nested)}."]
    cells = cells.drop(cs.nested()).with_columns((~cs.numeric()).cast(pl.String), cs.float().fill_nan(None))
    return Block(trimmed(cells), _numbers(share), None, notes)


def _share(rows: int, ranks: Ranks) -> slice:
    return slice(rows * ranks.rank // ranks.size, rows * (ranks.rank + 1) // ranks.size)


def _numbers(share: slice) -> pl.Series:
    return pl.int_range(share.start, share.stop, eager=True)


def _chosen(names: Sequence[str], fitting: Sequence[str], kind: str) -> str:
    if len(fitting) != 1 or fitting[0] not in names:
        raise ValueError(f"pick its {kind} by passing --part with one of: {listed(names)}")
    return fitting[0]


def _require_room_unzipped(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        source.require_room(sum(member.file_size for member in archive.infolist()))
