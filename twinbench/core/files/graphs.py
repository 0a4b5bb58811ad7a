"""Graphs: edge lists in any tabular format, Matrix Market and GraphML, and lists of vertices."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from twinbench.core.arrays import Ints
from twinbench.core.files import source
from twinbench.core.files.layout import Row, is_word, numeric_places, undecided
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet, listed, read_sheet
from twinbench.core.ranks import Ranks

MOST_GRAPHML_BYTES = 256 << 20
"""networkx takes about a minute and 3 GB over this much."""

_TAIL = r"source|src|from|start|head|origin"
_HEAD = r"target|dst|dest|destination|to|end|tail"
_END_NAME = re.compile(rf"[#%]?({_TAIL}|{_HEAD}|node|vertex)[ _]?(node|vertex)?[ _]?(id)?s?", re.IGNORECASE)
_MOST_UNNAMED_COLUMNS = 4  # Two ends, a weight and a time. More is a matrix, or lists of neighbours.
_NUMBERED_SHARE = 0.8  # With this share of numbers, a word is more likely a slip than a name.
_EXACT_IN_FLOAT = 2**53


@dataclass(frozen=True)
class Labelled:
    """This rank's edges (two columns) or vertices (one), as written in the file."""

    ends: pl.DataFrame
    notes: list[str]
    isolated: int = 0
    """Vertices that the file declares and no edge names."""


def read_edges(paths: Sequence[Path], options: Options, ranks: Ranks) -> Labelled:
    """This rank's share of the edges in `paths`, with their loops and repeats."""
    for path in paths:
        if (kind := source.format_of(path)) in (".mtx", ".graphml"):
            with ranks.checking(), source.naming(path):
                if len(paths) > 1:
                    raise ValueError("it holds a whole graph, and cannot be one part of many")
                graph = _read_matrix_market(path) if kind == ".mtx" else _read_graphml(path)
            return replace(graph, ends=graph.ends.gather_every(ranks.size, ranks.rank))
    sheet = read_sheet(paths, options, _is_header, ranks)
    names = _end_columns(sheet, options)
    ends = _labels(sheet, names, options)
    if options.header is None and sheet.layout and not sheet.layout.headed:
        _refuse_doubtful_first_edge(sheet, ends, sheet.layout.first.line)
    note = f"Read {sheet.height():,} pairs of vertices from {names[0]!r} and {names[1]!r}."
    return Labelled(ends, [note, *sheet.notes])


def read_vertices(path: Path, options: Options) -> Labelled:
    """The vertices that `path` lists, one to a line. A file with no bytes lists none."""
    if path.is_file() and not path.stat().st_size:
        return Labelled(pl.DataFrame(schema={"0": pl.Int64}), [])
    plain = Options(encoding=options.encoding, vertex_names=options.vertex_names, separator="\t")
    if source.format_of(path) == ".csv":
        plain = replace(plain, separator=",")
    sheet = read_sheet([path], plain, _is_header, Ranks())
    names = sheet.choose(plain)
    if len(names) != 1:
        raise ValueError(f"{path}: a list of vertices has one column, not {len(names)}")
    return Labelled(_labels(sheet, names, plain), sheet.notes)


def numbered(lists: Sequence[Labelled], ranks: Ranks) -> list[Ints]:
    """`lists` as int64 arrays. Numbers stay; if there is any name, all labels are numbered in order."""
    frames = [labelled.ends for labelled in lists]
    if any(frame.dtypes[0] == pl.String for frame in frames):
        frames = [frame.cast(pl.String) for frame in frames]
        mine = pl.concat([column.unique().rename("") for frame in frames for column in frame])
        names = pl.Enum(pl.concat(ranks.allgather(mine)).unique().sort())
        frames = [frame.select(pl.all().cast(names).to_physical().cast(pl.Int64)) for frame in frames]
    return [frame.to_numpy(order="c", writable=True) for frame in frames]


def _is_header(rows: Sequence[Row]) -> bool:
    """A header has the usual names of an edge's ends, or words above all the numbers."""
    first = rows[0].cells
    tops = [first[place] for place in numeric_places(rows)]
    if sum(bool(_END_NAME.fullmatch(cell)) for cell in first) >= min(2, len(first)):
        return True
    below = {cell for row in rows[1:] for cell in row.cells}
    unnamed_index = not first[0] and len(rows) > 1 and bool(rows[1].cells[0]) and len(first) > 2
    return unnamed_index or (any(tops) and all(is_word(top) and top not in below for top in tops if top))


def _end_columns(sheet: Sheet, options: Options) -> list[str]:
    """The two columns that the user or the header names as the ends, or else the first two."""
    names = sheet.choose(options)
    if len(names) < 2 or (options.columns and len(names) > 2):
        raise ValueError(f"{sheet.name}: an edge needs two columns, not {listed(names)}")
    is_square = len(names) - sheet.height() in (0, 1) and len(names) > 2
    matrix = is_square and set(sheet.distinct(sheet.cells[names[-1]].cast(pl.Float64, strict=False))) <= {
        0,
        1,
    }
    named = [name for name in names if _END_NAME.fullmatch(name)]
    if len(named) != 2 and (matrix or len(names) > _MOST_UNNAMED_COLUMNS):
        raise ValueError(
            f"{sheet.name}: with {len(names):,} columns it may be a matrix, not a list of edges. "
            "If two columns hold the ends, name them, as in --columns 1,2"
        )
    if len(named) != 2:
        indexed = len(names) > 2 and sheet.is_index(names[0]) and not sheet.is_index(names[1])
        named = names[indexed : indexed + 2]
    if others := [name for name in names if name not in named]:
        sheet.notes.append(f"Left out {listed(others)}; --columns picks the ends.")
    return named


def _labels(sheet: Sheet, names: list[str], options: Options) -> pl.DataFrame:
    """The columns as int64 if every label is a whole number, and otherwise as names."""
    sheet.complete_rows(sheet.cells[names].select(pl.all().is_null()), options)
    cells = sheet.cells[names]
    if not options.vertex_names and (numbers := _whole_numbers(sheet, cells)) is not None:
        return numbers
    sheet.notes.append("Read the vertices as names.")
    return cells.select(pl.all().cast(pl.String).str.normalize("NFC"))


def _whole_numbers(sheet: Sheet, cells: pl.DataFrame) -> pl.DataFrame | None:
    """`cells` as int64, or None if they are names. ``007`` is a name, and ``7.0`` is 7."""
    if any(kind.is_float() for kind in cells.dtypes) or len(set(cells.dtypes)) > 1:
        cells = cells.cast(pl.String)
    numbers = cells.cast(pl.Int64, strict=False)
    if cells.dtypes[0] == pl.String:
        text = pl.all()
        padded = cells.select(text.str.starts_with("0") & (text.str.len_bytes() > 1))
        if any(sheet.tally(padded).values()) and any(
            sheet.tally(cells.select(text.str.contains(r"^0\d"))).values()
        ):
            return None
    if not any(sheet.tally(numbers.select(pl.all().is_null())).values()):
        return numbers

    floats = pl.all().cast(pl.Float64, strict=False)
    whole = cells.select(pl.when(floats == floats.floor(), floats.abs() < _EXACT_IN_FLOAT).then(floats))
    numbers = pl.DataFrame([column.fill_null(whole[column.name].cast(pl.Int64)) for column in numbers])
    slips = numbers.select(pl.all().is_null())
    count = sum(sheet.tally(slips).values())
    if not count:
        return numbers
    # Digits past 64 bits are exact as names. A spreadsheet's 4.61E+18 has lost them.
    text = pl.all().cast(pl.String)
    sheet.refuse(
        cells.select(text.str.contains(r"^\d\.\d+[eE]\+?\d+$") & (floats >= _EXACT_IN_FLOAT)),
        lambda _, cell: f"{cell!r} is a rounded number, and may stand for several vertices",
    )
    digits = cells.select(text.str.contains(r"^\d+$"))
    if count <= (1 - _NUMBERED_SHARE) * cells.width * sheet.height():
        sheet.refuse(
            pl.DataFrame([column & ~digits[column.name] for column in slips]),
            lambda _, cell: (
                f"{cell!r} is no whole number, unlike most vertices. Correct it, pass --skip or --footer if "
                "the line is no edge, or pass --vertex-names to take every label as a name"
            ),
        )
    return None


def _refuse_doubtful_first_edge(sheet: Sheet, ends: pl.DataFrame, line: int) -> None:
    """Refuse a first pair that may be the counts of the vertices and edges, or the names of the columns."""
    first, second = sheet.ranks.broadcast(ends[:1].rows())[0]
    rest = ends[1:] if sheet.ranks.rank == 0 else ends
    pairs = sheet.height() - 1
    if isinstance(first, str):
        recurs = any(sheet.tally(rest.select(pl.all().is_in([first, second]))).values())
        doubt = None if recurs or not pairs else f"has {first!r} and {second!r}, which occur nowhere else"
    elif (
        first > 1 and 0 < pairs <= 3 * second and second <= 2 * pairs
    ):  # Spares nearly every file the sorting.
        ordered = rest.select(
            pl.min_horizontal(pl.all()).alias("low"), pl.max_horizontal(pl.all()).alias("high")
        )
        simple = pl.concat(sheet.ranks.allgather(ordered.unique())).unique()
        vertices = sheet.distinct(pl.concat([simple["low"], simple["high"]]))
        proper = (simple["low"] != simple["high"]).sum()
        counts = first in (vertices.len(), vertices[-1], vertices[-1] + 1)
        counts = counts and second in (pairs, simple.height, proper, 2 * pairs)
        doubt = f"may count the {first:,} vertices and {second:,} edges that follow" if counts else None
    else:
        doubt = None
    if doubt:
        raise ValueError(f"{sheet.name}: {undecided(line, doubt)}")


def _read_matrix_market(path: Path) -> Labelled:
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    text = source.read_bytes(path)
    rows, columns, entries, *_ = mminfo(io.BytesIO(text))
    if rows != columns:
        raise ValueError(f"a graph's matrix is square, and this one is {rows:,} by {columns:,}")
    source.require_room(len(text), entries, 2)
    matrix = coo_array(mmread(io.BytesIO(text)))
    ends = pl.DataFrame({"row": matrix.row, "column": matrix.col}).filter(matrix.data != 0).cast(pl.Int64) + 1
    named = pl.concat([ends["row"], ends["column"]]).n_unique()
    return Labelled(ends, [f"Read the nonzero entries of a matrix of order {rows:,}."], rows - named)


def _read_graphml(path: Path) -> Labelled:
    import networkx as nx

    graph = nx.read_graphml(io.BytesIO(source.read_bytes(path, MOST_GRAPHML_BYTES)))
    ends = pl.DataFrame(list(graph.edges()), {"source": pl.String, "target": pl.String}, orient="row")
    return Labelled(ends, [f"Read {ends.height:,} pairs of vertices."], nx.number_of_isolates(graph))
