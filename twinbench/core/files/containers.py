"""The tabular formats that are not text: workbooks, Parquet and NumPy's. Each gives one rank's share."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from twinbench.core.files import source

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
ARRAYS = (".npy", ".npz")
PARQUET = (".parquet", ".pq")


def read_worksheet(path: Path, part: str | None) -> tuple[pl.DataFrame, list[str]]:
    """Every cell of a sheet as text, from its first row, and a note on which sheet it is."""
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
        .alias(column.name)
        for column in exact
    )
    return cells, [f"Read the sheet {name!r}."]


def read_parquet(path: Path, rank: int, ranks: int) -> tuple[pl.DataFrame, int]:
    """This rank's run of the rows, and the number of the first."""
    with path.open("rb") as stream:
        scan = pl.scan_parquet(stream)
        share = _share(scan.select(pl.len()).collect().item(), rank, ranks)
        source.require_room(rows=share.stop - share.start, columns=scan.collect_schema().len())
        return scan[share].collect(), share.start


def read_array(path: Path, part: str | None, rank: int, ranks: int) -> tuple[pl.DataFrame, int, list[str]]:
    """This rank's run of the rows, the number of the first, and a note on which array it is."""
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
        raise ValueError(
            f"it holds {array.dtype} in the shape {array.shape}, not rows of real numbers or text"
        )
    share = _share(len(array), rank, ranks)
    source.require_room(rows=share.stop - share.start, columns=array[:1].size)
    kind = {"b": "u1", "f": "f8"}.get(array.dtype.kind)
    rows = array[share].astype(kind or array.dtype.newbyteorder("="), order="F")
    if array.dtype.names:
        return pl.DataFrame({name: rows[name] for name in array.dtype.names}), share.start, notes
    columns = [rows] if rows.ndim == 1 else rows.T
    return pl.DataFrame({f"column {place}": x for place, x in enumerate(columns, 1)}), share.start, notes


def _share(rows: int, rank: int, ranks: int) -> slice:
    return slice(rows * rank // ranks, rows * (rank + 1) // ranks)


def _chosen(names: Sequence[str], fitting: Sequence[str], kind: str) -> str:
    if len(fitting) != 1 or fitting[0] not in names:
        raise ValueError(f"pick its {kind} by passing --part with one of: {', '.join(map(repr, names))}")
    return fitting[0]


def _require_room_unzipped(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        source.require_room(sum(member.file_size for member in archive.infolist()))
