"""Graphs in any format, lists of vertices, and one numbering for the labels of several of them."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from twinbench.core.arrays import Ints
from twinbench.core.files.ends import (
    end_columns,
    evident_matrix,
    heads_edges,
    required_matrix,
)
from twinbench.core.files.formats import rough_head
from twinbench.core.files.graph_formats import Labelled, matrix_graph, read_whole_graph
from twinbench.core.files.layout import HEAD_ROWS, Row, is_word, undecided
from twinbench.core.files.loading import open_sources, read_sheet
from twinbench.core.files.neighbour_cells import SEPARATOR, lists_members, lists_vertices
from twinbench.core.files.numerals import EXACT_IN_FLOAT
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet
from twinbench.core.files.sides import may_have_two_sides, refuse_shared_labels, two_sided_matrix, two_sides
from twinbench.core.files.source import naming
from twinbench.core.files.spellings import both, meaning
from twinbench.core.files.totals import doubt_totals
from twinbench.core.files.weights import absent_edges
from twinbench.core.graphs.labels import PLAIN, Numbering, by_hashes
from twinbench.core.graphs.routing import by_hash
from twinbench.core.ranks import Ranks

_KONECT = re.compile(r"\s*% *(sym|asym|bip)\b")
_LIST_NAME = re.compile(r"(?i)(hidden)?[ _]?(nodes?|vertex|vertices)?[ _]?(ids?|name)?")
_OPENING, _CLOSING = r"^[(\[{][^)\]}]*$|:$", r"^[^(\[{]*[)\]}][,;]?$"
_NUMBERED_SHARE = 0.8  # With this share of numbers, a word is more likely a slip than a name.


def read_edges(paths: Sequence[Path], options: Options, ranks: Ranks) -> Labelled:
    """This rank's share of the edges in `paths`, with their loops and repeats."""
    sources = open_sources(paths, options, ranks)
    if konect := _KONECT.match(rough_head(sources[0])):
        two_sided = konect[1] == "bip" if options.two_sided is None else options.two_sided
        options = replace(options, columns=options.columns or ["1,2"], header=options.header or False)
        options = replace(options, two_sided=two_sided)
    for source in sources:
        with ranks.checking(), naming(source.path):
            graph = read_whole_graph(source, options)
            if graph and len(sources) > 1:
                raise ValueError("it holds a whole graph, and cannot be one part of many")
        if graph:
            return _share_of(graph, ranks)
    if options.adjacency == "lists":
        raise ValueError(
            f"{sources[0].path}: --adjacency lists reads every column of a text file or a spreadsheet. "
            + ("Leave out --columns" if options.columns else "Save the file as CSV")
        )
    sheet = read_sheet(sources, options, partial(_heads_chosen_edges, options.columns), ranks)
    names = sheet.choose(options)
    if options.adjacency == "ends":
        return _share_of(_from_two_rows(sheet, names), ranks)
    matrix = None if options.columns else evident_matrix(sheet, names)
    if options.two_sided and options.adjacency == "matrix":
        return _share_of(two_sided_matrix(sheet, names), ranks)
    if matrix := required_matrix(sheet, names) if options.adjacency == "matrix" else matrix:
        rows, columns = np.nonzero(matrix.entries)
        ends = pl.DataFrame({"a": pl.Series(matrix.rows)[rows], "b": pl.Series(matrix.columns)[columns]})
        return _share_of(matrix_graph(ends, len(matrix.rows), sheet.notes), ranks)
    chosen, names = names, end_columns(sheet, names, options)
    if not options.vertex_names:
        _refuse_lists_of_neighbours(sheet, names)
    _strip_punctuation(sheet, names)
    ends = _labels(sheet, names, options)
    if options.header is None and sheet.layout and not sheet.layout.headed:
        _refuse_doubtful_first_edge(sheet, ends, sheet.layout.first.line)
    if sheet.cells.columns[0] not in names:
        doubt_totals(sheet, ends, options, summable=False)
    if options.two_sided:
        ends = two_sides(sheet, ends)
    elif options.two_sided is None and may_have_two_sides(ends):
        refuse_shared_labels(sheet, ends)
    isolated = 0
    if (
        absent := absent_edges(sheet, ends, [name for name in chosen if name not in names], options)
    ) is not None:
        before, after = (
            sheet.distinct(pl.concat(each.get_columns())) for each in (ends, ends.filter(~absent))
        )
        ends, isolated = ends.filter(~absent), before.len() - after.len()
    note = f"Read {sheet.height():,} pairs of vertices from {names[0]!r} and {names[1]!r}."
    return Labelled(ends, [note, *sheet.notes], isolated)


def _heads_chosen_edges(columns: Sequence[str], rows: Sequence[Row]) -> bool:
    """A row is also the header if ``--columns`` names one of its cells."""
    wanted = {name.strip() for entry in columns for name in entry.split(",")}
    return any(is_word(cell) and cell in wanted for cell in rows[0].cells) or heads_edges(rows)


def _from_two_rows(sheet: Sheet, names: list[str]) -> Labelled:
    """The whole graph of a table that has a column for each edge."""
    cells = sheet.only(names[sheet.is_index(names[0]) :]).cast(pl.String)
    if sheet.height() != 2:
        raise ValueError(f"{sheet.name}: --adjacency ends needs two rows, and it has {sheet.height():,}")
    sheet.refuse(cells.select(pl.all().is_null()), lambda *_: "the end is missing")
    ends = sheet.gathered(cells).transpose(column_names=["a", "b"])
    return Labelled(ends, [f"Read {ends.height:,} pairs of vertices from two rows.", *sheet.notes])


def _share_of(graph: Labelled, ranks: Ranks) -> Labelled:
    return replace(graph, ends=graph.ends.gather_every(ranks.size, ranks.rank))


def read_vertices(path: Path, options: Options, ranks: Ranks) -> Labelled:
    """This rank's share of the vertices that `path` lists, one to a line. A blank file lists none."""
    plain = Options(encoding=options.encoding, vertex_names=options.vertex_names)
    sources = open_sources([path], plain, ranks)
    if not sources[0].head.strip():
        return Labelled(pl.DataFrame(schema={"vertex": pl.Int64}), ["Read no vertices."])
    sheet = read_sheet(sources, plain, _heads_vertices, ranks)
    names = sheet.choose(plain)
    if len(names) == 2 and names[0] == "column 1" and sheet.headed:  # An index, as pandas and R write it.
        names = names[1:]
    if len(names) != 1:
        raise ValueError(f"{path}: list one vertex to a line, not {len(names)}, and quote a name with spaces")
    vertices = _labels(sheet, names, plain)
    return Labelled(vertices, [f"Read {sheet.height():,} vertices.", *sheet.notes])


def _heads_vertices(rows: Sequence[Row]) -> bool:
    """A header has a usual name for vertices, or an index's blank."""
    return bool(_LIST_NAME.fullmatch(rows[0].cells[0]))


def as_arrays(
    lists: Sequence[Labelled],
    ranks: Ranks,
    twin: Numbering = PLAIN,
    *,
    spellings: str | None = None,
    keep_names: bool = False,
    in_order: bool = True,
) -> list[NDArray[Any]]:
    """`lists` as int64 arrays. If any has names, all labels are numbered in order, or stay names if asked.

    Without `in_order` the numbers are in any order, and no rank needs to hold all the names.
    """
    frames = [labelled.ends for labelled in lists]
    if not any(labelled.named for labelled in lists):
        return [frame.to_numpy(order="c", writable=True) for frame in frames]
    names, places = _distinct(pl.concat([ends.cast(pl.String) for frame in frames for ends in frame]), twin)
    labels = names.str.normalize("NFC").str.replace_all(r"\s+", " ")  # Names that look the same are the same.
    spellings = spellings or ("keep" if all(labelled.declared for labelled in lists) else None)
    if ranks.size > 1:
        labels = _numbered_by_owners(labels, spellings, ranks, keep_names, in_order)
    else:
        labels = _spelled_alike(labels, spellings)
        labels = labels if keep_names else labels.rank("dense").cast(pl.Int64) - 1
    known = labels.to_numpy()
    parts = np.split(places, np.cumsum([math.prod(frame.shape) for frame in frames]))
    return [known.take(part.reshape(frame.width, -1).T) for frame, part in zip(frames, parts, strict=False)]


def _numbered_by_owners(
    names: pl.Series, spellings: str | None, ranks: Ranks, keep_names: bool, in_order: bool
) -> pl.Series:
    """All spellings of a name meet on one rank, which numbers them."""
    route = by_hash(_meanings(names).hash().to_numpy(), ranks)
    received = pl.Series(route.send(names.to_numpy().astype(object)).tolist(), dtype=pl.String)
    with ranks.checking():
        owned = _spelled_alike(received, spellings)
    if not (in_order or keep_names):
        places = owned.rank("dense").cast(pl.Int64).to_numpy()
        return pl.Series(route.reply(places * ranks.size + ranks.rank))
    everyones = pl.concat(ranks.allgather(owned.unique())).sort()
    numbers = route.reply(everyones.search_sorted(owned).cast(pl.Int64).to_numpy())
    return everyones.gather(numbers) if keep_names else pl.Series(numbers)


def _meanings(names: pl.Series) -> pl.Series:
    unusual = names.str.contains(r"[^a-z0-9_-]").arg_true()  # Any other name is its own meaning.
    if unusual.is_empty():
        return names
    return names.clone().scatter(unusual, list(map(meaning, names.gather(unusual).to_list())))


def _spelled_alike(names: pl.Series, spellings: str | None) -> pl.Series:
    """`names`, with one spelling for those of one `meaning` if the user says to merge them."""
    meanings = names if spellings == "keep" else _meanings(names)
    if meanings is names or meanings.n_unique() == names.n_unique():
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


def _refuse_lists_of_neighbours(sheet: Sheet, names: list[str]) -> None:
    """Refuse a cell that lists several vertices. Read as one name, it would give another graph."""
    top = sheet.top(sheet.cells[names], HEAD_ROWS).cast(pl.String)
    for name, other in names, names[::-1]:
        if not top[name].str.contains(SEPARATOR).any():
            continue
        neighbours = lists_vertices(top[name], sheet.distinct(sheet.cells[other].cast(pl.String)))
        if neighbours or lists_members(top[name]):
            lists = "--adjacency lists" + " --header" * sheet.headed
            readable = neighbours and sheet.layout and sheet.cells.columns == [other, name]
            raise ValueError(
                f"{sheet.name}: the cells of {name!r} look like lists of vertices. If they are, "
                + (f"pass {lists}" if readable else "give each edge a row of its own")
                + ". If each cell is the name of one vertex, pass --vertex-names"
            )


def _strip_punctuation(sheet: Sheet, names: list[str]) -> None:
    """Take away what is left on the ends of edges that are written like ``(a, b)`` or ``a: b``."""
    first, second = sheet.top(sheet.cells[names], HEAD_ROWS).cast(pl.String)
    if first.str.contains(_OPENING).all(ignore_nulls=False) or second.str.contains(_CLOSING).all(
        ignore_nulls=False
    ):
        sheet.cells = sheet.cells.with_columns(pl.col(names).cast(pl.String).str.strip_chars("()[]{}:;,' "))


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
    whole = (value == value.floor()) & (value.abs() < EXACT_IN_FLOAT)
    numerals = sum(sheet.tally(cells.select(value.is_finite())).values())
    if numerals >= _NUMBERED_SHARE * cells.width * sheet.height():
        sheet.refuse(
            cells.select(~digits & ~whole.fill_null(False)),
            lambda _, cell, line: (
                f"{cell!r} is not an exact whole number. Correct it, pass {sheet.dropping([line])} "
                "if the line is not an edge, or pass --vertex-names to take every label as a name"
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
