"""The tables that are not delimited text: workbooks, Parquet, Feather, ARFF and arrays."""

import json
import re
from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs

from twinbench.core.files.arrays import Array, is_sparse
from twinbench.core.files.formats import Format
from twinbench.core.files.layout import HEAD_ROWS, Block, HeaderRule, Row, find_layout, trimmed
from twinbench.core.files.options import Options
from twinbench.core.files.source import Source, chosen, listed, require_room, zip_members
from twinbench.core.ranks import Ranks

_ARFF_TYPE = re.compile(
    r"""(?im)^([ \t]*@attribute\s+(?:'[^'\n]*'|"[^"\n]*"|\S+)[ \t]+)(?:date|integer)\b.*"""
)


def read_worksheet(source: Source, options: Options, is_header: HeaderRule, ranks: Ranks) -> Block:
    """The sheet that holds a table, with every cell as text."""
    name, cells = worksheet(source)
    skip = options.skip or 0
    head = cells.slice(skip, HEAD_ROWS).fill_null("").rows()
    rows = [Row(line, list(row)) for line, row in enumerate(head, skip + 1)]
    layout = find_layout(rows, "", options, is_header)
    cells = cells[layout.first.line - 1 :]
    share = _share(cells.height, ranks)
    return Block(cells[share], _numbers(share) + layout.first.line, layout, [f"Read the sheet {name!r}."])


def worksheet(source: Source) -> tuple[str, pl.DataFrame]:
    """The name of the sheet that holds a table, and its cells as text from line 1."""
    import fastexcel

    if source.head.startswith(b"PK"):
        require_room(sum(zip_members(source).values()))
    book = fastexcel.read_excel(source.read())
    names = [source.part] if source.part else book.sheet_names
    if len(names) > 1:  # Pass over blank sheets, covers and notes.
        sheets = (book.load_sheet(name, header_row=None, dtypes="string") for name in names)
        names = [sheet.name for sheet in sheets if sheet.width > 1 and sheet.height > 2]
    name = chosen("sheet", book.sheet_names, names)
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


def read_columnar(source: Source, kind: Format, ranks: Ranks) -> Block:
    """Parquet or Feather: numbers as they are stored, and all else as text."""
    with source.open() as stream:
        content = stream if source.is_plain else source.read()
        scan = pl.scan_parquet(content) if kind is Format.PARQUET else pl.scan_ipc(content)
        share = _share(scan.select(pl.len()).collect().item(), ranks)
        require_room(rows=share.stop - share.start, columns=scan.collect_schema().len())
        pandas = pl.read_parquet_metadata(content).get("pandas", "{}") if kind is Format.PARQUET else "{}"
        indexes = [name for name in json.loads(pandas).get("index_columns", ()) if isinstance(name, str)]
        return _stored(scan[share].collect(), share, [], indexes)


def read_arff(source: Source, options: Options, ranks: Ranks) -> Block:
    """Weka's format. SciPy's reader knows neither text attributes nor sparse rows, and this one no dates."""
    import arff

    text = _ARFF_TYPE.sub(r"\1string", source.text(options.encoding))  # It would round an integer in silence.
    try:
        relation = arff.loads(text)
    except arff.ArffException as error:
        raise ValueError(f"it is malformed ARFF at line {error.line} ({type(error).__name__})") from None
    types = dict(relation["attributes"])
    schema = {name: pl.Float64 if kind in ("NUMERIC", "REAL") else pl.String for name, kind in types.items()}
    share = _share(len(relation["data"]), ranks)
    block = _stored(pl.DataFrame(relation["data"][share], schema, orient="row"), share, [])
    return block._replace(labels=[name for name, kind in types.items() if isinstance(kind, list)])


def array_block(array: Array, notes: list[str], ranks: Ranks) -> Block:
    """An array's rows. Its columns are named by its fields, or else numbered from 1."""
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufUV":
        raise ValueError(f"it holds {array.dtype} in the shape {array.shape}, not rows of reals or text")
    share = _share(array.shape[0], ranks)
    require_room(rows=share.stop - share.start, columns=array.shape[1] if array.ndim == 2 else 1)
    rows = array.tocsr()[share].toarray() if is_sparse(array) else array[share]
    kind = {"b": "u1", "f": "f8"}.get(array.dtype.kind)
    rows = rows.astype(kind or array.dtype.newbyteorder("="), order="F")
    columns: dict[str, Any]
    if array.dtype.names:
        columns = {name: rows[name] for name in array.dtype.names}
    else:
        columns = {f"column {place}": column for place, column in enumerate(np.atleast_2d(rows.T), 1)}
    return _stored(pl.DataFrame(columns), share, notes)


def _stored(cells: pl.DataFrame, share: slice, notes: list[str], labels: Collection[str] = ()) -> Block:
    opaque = cs.nested() | cs.binary() | cs.object()
    if names := cells.select(opaque).columns:
        notes = [*notes, f"Left out as nested or binary: {listed(names)}."]
    if names := cells.select(cs.duration()).columns:
        notes = [*notes, f"Read as seconds: {listed(names)}."]
    cells = cells.drop(opaque).with_columns(cs.duration().dt.total_seconds(fractional=True))
    cells = cells.with_columns((~cs.numeric()).cast(pl.String), cs.float().fill_nan(None))
    return Block(trimmed(cells), _numbers(share), None, notes, labels)


def _share(rows: int, ranks: Ranks) -> slice:
    return slice(rows * ranks.rank // ranks.size, rows * (ranks.rank + 1) // ranks.size)


def _numbers(share: slice) -> pl.Series:
    return pl.int_range(share.start, share.stop, eager=True)
