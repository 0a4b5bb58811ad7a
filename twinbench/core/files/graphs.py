"""Graphs: edge lists in any tabular format, Matrix Market and GraphML, and lists of vertices."""

import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from twinbench.core.arrays import Ints
from twinbench.core.files import source
from twinbench.core.files.layout import HEAD_ROWS, Row, is_word, numeric_places, undecided
from twinbench.core.files.loading import read_sheet
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet, listed
from twinbench.core.files.spellings import both, meaning
from twinbench.core.graphs.labels import PLAIN, Numbering, by_hashes
from twinbench.core.ranks import Ranks

MOST_GRAPHML_BYTES = 256 << 20
"""Less than for other formats, since networkx builds Python objects for every element."""

_END_NAME = re.compile(
    r"(?i)#?(source|target|src|dst|from|to|start|end|tail|head|origin|dest|destination|node|vertex)"
    r"[ _]?(node|vertex)?[ _]?(id)?"
)
_LIST_NAME = re.compile(r"(?i)(hidden)?[ _]?(nodes?|vertex|vertices)?[ _]?(ids?|name)?")
_MOST_COLUMNS = 4  # Two ends, a weight and a time. More is a matrix, or lists of neighbours.
_NUMBERED_SHARE = 0.8  # With this share of numbers, a word is more likely a slip than a name.
_EXACT_IN_FLOAT = 2**53


@dataclass(frozen=True)
class Labelled:
    """This rank's edges (two columns) or vertices (one), as written in the file."""

    ends: pl.DataFrame
    notes: list[str]
    isolated: int = 0
    """Vertices that the file declares and no edge names."""

    @property
    def named(self) -> bool:
        """Whether the labels are names, and not numbers."""
        return self.ends.dtypes[0] == pl.String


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


def read_vertices(path: Path, options: Options, ranks: Ranks) -> Labelled:
    """This rank's share of the vertices that `path` lists, one to a line. A file with no bytes lists none."""
    if path.is_file() and not path.stat().st_size:
        return Labelled(pl.DataFrame(schema={"vertex": pl.Int64}), ["Read no vertices."])
    plain = Options(encoding=options.encoding, vertex_names=options.vertex_names)
    sheet = read_sheet([path], plain, lambda rows: bool(_LIST_NAME.fullmatch(rows[0].cells[0])), ranks)
    names = sheet.choose(plain)
    if len(names) != 1:
        raise ValueError(f"{path}: list one vertex to a line, not {len(names)}, and quote a name with spaces")
    vertices = _labels(sheet, names, plain)
    return Labelled(vertices, [f"Read {sheet.height():,} vertices.", *sheet.notes])


def as_arrays(
    lists: Sequence[Labelled],
    ranks: Ranks,
    twin: Numbering = PLAIN,
    *,
    spellings: str | None = None,
    keep_names: bool = False,
) -> list[NDArray[Any]]:
    """`lists` as int64 arrays. If any has names, all labels are numbered in order, or stay names if asked."""
    frames = [labelled.ends for labelled in lists]
    if not any(labelled.named for labelled in lists):
        return [frame.to_numpy(order="c", writable=True) for frame in frames]
    names, places = _distinct(pl.concat([ends.cast(pl.String) for frame in frames for ends in frame]), twin)
    labels = names.str.normalize("NFC").str.replace_all(r"\s+", " ")  # Names that look the same are the same.
    shares = ranks.allgather(labels)
    everyones = _spelled_alike(pl.concat(shares), spellings)
    everyones = everyones if keep_names else everyones.rank("dense").cast(pl.Int64) - 1
    labels = everyones.slice(sum(map(len, shares[: ranks.rank])), labels.len())
    known = labels.to_numpy()
    parts = np.split(places, np.cumsum([math.prod(frame.shape) for frame in frames]))
    return [known.take(part.reshape(frame.width, -1).T) for frame, part in zip(frames, parts, strict=False)]


def _spelled_alike(names: pl.Series, spellings: str | None) -> pl.Series:
    """`names`, with one spelling for those of one `meaning` if the user says to merge them."""
    unusual = names.str.contains(r"[^a-z0-9_-]").arg_true()  # Any other name is its own meaning.
    if spellings == "keep" or unusual.is_empty():
        return names
    meanings = names.clone().scatter(unusual, list(map(meaning, names.gather(unusual).to_list())))
    if meanings.n_unique() == names.n_unique():
        return names
    words = pl.DataFrame({"name": names, "meaning": meanings})
    firsts = words.select(pl.col("name").min().over("meaning")).to_series()
    if spellings is None:
        place = (firsts != names).arg_true()[0]
        raise ValueError(f"the vertices include {both(names[place], firsts[place], 'vertex')}")
    return firsts


def _distinct(names: pl.Series, twin: Numbering, seed: int = 0) -> tuple[pl.Series, Ints]:
    """The `names` that occur, and each as a place among them. Their hashes are numbered 3 times as fast."""
    examples, places = by_hashes(names.hash(seed).to_numpy(), twin)
    found = names.gather(examples)
    return (found, places) if found.gather(places).equals(names) else _distinct(names, twin, seed + 1)


def _is_header(rows: Sequence[Row]) -> bool:
    """A header has the usual names of an edge's ends, or words above the numbers, or an index's blank."""
    first = rows[0].cells
    below = {cell for row in rows[1:] for cell in row.cells}
    words = {cell for cell in first if is_word(cell) and cell not in below}
    tops = {first[place] for place in numeric_places(rows)}
    if len(first) > 2 and not first[0] and "" in tops:
        return True
    usual = [word for word in words if _END_NAME.fullmatch(word)]
    return len(usual) >= 2 or (bool(tops) and tops <= words)


def _end_columns(sheet: Sheet, options: Options) -> list[str]:
    """The two columns that the user or the header names as the ends, or else the first two past an index."""
    names = sheet.choose(options)
    if len(names) < 2 or (options.columns and len(names) > 2):
        raise ValueError(f"{sheet.name}: an edge needs two columns, and it has {len(names)}: {listed(names)}")
    ends = [name for name in names if _END_NAME.fullmatch(name)]
    if len(ends) != 2:
        indexed = len(names) > 2 and sheet.is_index(names[0]) and not sheet.is_index(names[1])
        ends = names[indexed:][:2]
        weighed = not options.columns and "weight" in map(str.lower, ends)
        if weighed or (len(names) > 2 and _hides_its_ends(sheet, names[indexed:])):
            raise ValueError(
                f"{sheet.name}: with the columns {listed(names, 5)} it may be no list of edges. "
                "If two of them hold the ends, name those, as in --columns 2,3"
            )
    if others := [name for name in names if name not in ends]:
        sheet.notes.append(f"Left out {listed(others)}; --columns picks the ends.")
    return ends


def _hides_its_ends(sheet: Sheet, names: list[str]) -> bool:
    """Whether the columns are many, or make an adjacency matrix, or start with a tag or a row's number."""
    if len(names) > _MOST_COLUMNS:
        return True
    top = sheet.top(sheet.cells[names], HEAD_ROWS).cast(pl.Float64, strict=False).to_numpy()
    matrix = len(names) - len(top) in (0, 1) and np.isin(top[1:, 1:], (0, 1)).all()
    tagged = np.isnan(top[:, 0]).all() and not np.isnan(top[:, 1:3]).any()
    counting = (np.diff(top[:, :2], axis=0) == 1).all(axis=0).tolist() == [True, False] and len(top) > 2
    return bool(matrix or tagged or counting)


def _labels(sheet: Sheet, names: list[str], options: Options) -> pl.DataFrame:
    """The columns as int64 if every label is a whole number, and otherwise as names."""
    sheet.complete_rows(sheet.cells[names].select(pl.all().is_null()), options)
    cells = sheet.cells[names]
    if not options.vertex_names and (numbers := _whole_numbers(sheet, cells)) is not None:
        return numbers
    sheet.notes.append("Read the vertices as names.")
    return cells.cast(pl.String)


def _whole_numbers(sheet: Sheet, cells: pl.DataFrame) -> pl.DataFrame | None:
    """`cells` as int64, or None if they are names. ``007`` is a name, and ``7.0`` is 7."""
    if not all(kind.is_integer() for kind in cells.dtypes):
        cells = cells.cast(pl.String)
        zeros = (column.filter(column.str.starts_with("0")) for column in cells)
        if any(sheet.ranks.allgather(any(some.str.contains(r"^0\d").any() for some in zeros))):
            return None
    numbers = cells.cast(pl.Int64, strict=False)
    if not sheet.any(numbers.select(pl.all().is_null())):
        return numbers

    cells = cells.cast(pl.String)
    value = pl.all().cast(pl.Float64, strict=False)
    digits = pl.all().str.contains(r"^-?\d+$")  # Past 64 bits, these are exact as names.
    whole = (value == value.floor()) & (value.abs() < _EXACT_IN_FLOAT)
    numerals = sum(sheet.tally(cells.select(value.is_finite())).values())
    if numerals >= _NUMBERED_SHARE * cells.width * sheet.height():
        sheet.refuse(
            cells.select(~digits & ~whole.fill_null(False)),
            lambda _, cell: (
                f"{cell!r} is no exact whole number. Correct it, pass --skip or --footer if the line is "
                "no edge, or pass --vertex-names to take every label as a name"
            ),
        )
    exact = pl.all().cast(pl.Int64, strict=False)
    numbers = cells.select(exact.fill_null(pl.when(whole).then(value).cast(pl.Int64)))
    return None if sheet.any(numbers.select(pl.all().is_null())) else numbers


def _refuse_doubtful_first_edge(sheet: Sheet, ends: pl.DataFrame, line: int) -> None:
    """Refuse a first pair that may be the counts of the vertices and edges, or the names of the columns."""
    first, second = sheet.top(ends).row(0)
    holds_first = sheet.top(sheet.places)["row"].first() == sheet.places["row"].first()
    rest = ends[1:] if holds_first else ends
    if isinstance(first, str):
        if not sheet.any(rest.select(pl.all().is_in([first, second]))):
            doubt = f"has {first!r} and {second!r}, which occur nowhere else"
            raise ValueError(f"{sheet.name}: {undecided(line, doubt)}")
    elif _are_counts(first, second, rest, sheet):
        doubt = f"may count the {first:,} vertices and {second:,} edges that follow"
        raise ValueError(f"{sheet.name}: {undecided(line, doubt)}")


def _are_counts(vertices: int, edges: int, rest: pl.DataFrame, sheet: Sheet) -> bool:
    """Whether `rest` has so many vertices and edges, by any usual way of counting."""
    pairs = sheet.height() - 1
    if not (vertices > 1 and 0 < pairs <= 3 * edges <= 6 * pairs):  # Spares most files the sorting.
        return False
    labels = sheet.distinct(pl.concat(rest.get_columns()))
    if vertices not in (labels.len(), labels[-1], labels[-1] + 1):
        return False
    ordered = rest.select(low=pl.min_horizontal(pl.all()), high=pl.max_horizontal(pl.all())).unique()
    simple = pl.concat(sheet.ranks.allgather(ordered)).unique()
    return edges in (pairs, 2 * pairs, simple.height, (simple["low"] != simple["high"]).sum())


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
