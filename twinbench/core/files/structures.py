"""A structure without probabilities: arcs, an adjacency matrix, Tetrad's text, GraphML or GML."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from twinbench.core.arrays import Bools
from twinbench.core.files.ends import required_matrix, role_pairs
from twinbench.core.files.formats import Format, recognise
from twinbench.core.files.graph_formats import MOST_MARKUP_BYTES, parse_gml
from twinbench.core.files.layout import Row, is_numeral, is_word
from twinbench.core.files.loading import read_sheet
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import UNNAMED
from twinbench.core.files.source import Source, naming, open_source
from twinbench.core.files.spellings import meaning
from twinbench.core.ranks import Ranks
from twinbench.core.writing import inert, legible

_TETRAD_EDGE = re.compile(r"(?m)^[ \t]*\d+\.[ \t]+(\S*)[ \t]*(\S*)[ \t]*(\S*)")
_EITHER_WAY = ("either", "---", "--")
_MOST_ARC_COLUMNS = 3  # Of numbers: a parent, a child and a weight.
_ARROWS = ("->", "-->", "→")


@dataclass
class Structure:
    """Arcs between named variables. An undirected edge is there both ways."""

    arcs: list[tuple[str, str]] = field(default_factory=list)
    variables: Sequence[str] | None = None
    """None for a list of arcs, which leaves out the variables that have none."""

    def add(self, parent: str, child: str, *, either_way: bool) -> None:
        self.arcs += [(parent, child), (child, parent)] if either_way else [(parent, child)]

    def arranged(self, names: Sequence[str]) -> Bools:
        """The adjacency matrix in the order of `names`, which may be spelled as `learn` writes them."""
        spellings = meaning, portable, legible, inert, str  # A later one prevails.
        places = {spell(name): place for spell in spellings for place, name in enumerate(names)}
        named = {*(self.variables or ()), *(end for arc in self.arcs for end in arc)}
        places |= {name: places[meaning(name)] for name in named - places.keys() if meaning(name) in places}
        absent = set(range(len(names))) - set(map(places.get, named)) if self.variables else set()
        if unmatched := [name for name in named if name not in places] + [names[place] for place in absent]:
            raise ValueError(
                f"it and the table must have the same variables; only one has {min(unmatched)!r}"
            )
        adjacency = np.zeros((len(names), len(names)), bool)
        for parent, child in self.arcs:
            adjacency[places[parent], places[child]] = True
        return adjacency


def portable(name: str) -> str:
    """`name` for a BIF file. Other programs would not read the space in one that we made up."""
    return name.replace(" ", "_") if UNNAMED.fullmatch(name) else name


def read_structure(path: Path, names: Sequence[str]) -> Structure:
    """The structure in `path`. `names` tell a header from an arc, and are the variables of a bare matrix."""
    source = open_source(path, None, Ranks())
    with naming(path):
        kind = recognise(source)
        if kind is Format.TETRAD:
            return _read_tetrad(source.text())
        if kind in (Format.GRAPHML, Format.GML):
            return _read_markup(source, kind)
    return _read_cells(source, names)


def _read_tetrad(text: str) -> Structure:
    nodes, _, edges = text.partition(":")[2].partition("Graph Edges:")
    structure = Structure(variables=[name for name in re.split(r"[;,\s]+", nodes) if name])
    for a, mark, b in _TETRAD_EDGE.findall(edges):
        if mark not in ("-->", "<--", "---"):
            raise ValueError(f"{a} {mark} {b} is no edge of a DAG or a CPDAG, which have --> and ---")
        structure.add(*((b, a) if mark == "<--" else (a, b)), either_way=mark == "---")
    return structure


def _read_markup(source: Source, kind: Format) -> Structure:
    import networkx as nx

    if kind is Format.GML:
        graph = parse_gml(source.text(most=MOST_MARKUP_BYTES), label="label")
    else:
        graph = nx.read_graphml(io.BytesIO(source.read(MOST_MARKUP_BYTES)))
    structure = Structure(variables=list(map(str, graph)))
    for a, b, undirected in graph.edges(data="undirected"):
        structure.add(str(a), str(b), either_way=bool(undirected) or not graph.is_directed())
    return structure


def _read_cells(source: Source, names: Sequence[str]) -> Structure:
    def is_header(rows: Sequence[Row]) -> bool:
        first = rows[0].cells
        if rows[0].commented:
            return False
        if not set(first) & set(names):
            return any(map(is_word, first)) or not first[0]
        # Either an arc, or the labels above a matrix.
        entries = len(rows) > 1 and all(is_numeral(cell) for row in rows[1:] for cell in row.cells[1:2])
        return entries and (any(map(is_word, first[1:2])) or set(names) <= set(first))

    sheet = read_sheet([source], Options(), is_header, Ranks())
    columns = sheet.choose(Options())
    cells = sheet.cells[columns].cast(pl.String)
    numeric = not cells[:, 1:].cast(pl.Float64, strict=False).null_count().to_numpy().any()
    if numeric and (len(columns) > _MOST_ARC_COLUMNS or cells.height == len(names) <= len(columns)):
        matrix = required_matrix(sheet, columns)
        if ((matrix.entries > 0) & (matrix.entries.T < 0)).any():
            raise ValueError(
                f"{source.path}: it marks the ends of edges by signs. Write 1 at [a, b] for a → b"
            )
        labelled = sheet.headed or len(columns) > cells.height or cells.height != len(names)
        down, across = (matrix.rows, matrix.columns) if labelled else (names, names)
        return Structure([(down[a], across[b]) for a, b in np.argwhere(matrix.entries)], down)
    if len(columns) > 2 and sheet.is_index(columns[0]):
        columns = columns[1:]
    ends = [name for name in columns if not cells[name].is_in([*_EITHER_WAY[1:], *_ARROWS]).all()]
    if len(ends) < 2:
        raise ValueError(f"{source.path}: an arc needs two columns, for a parent and a child")
    if cells.height == 1 and sum(cell in names and is_word(cell) for cell in cells.row(0)) > 2:
        raise ValueError(f"{source.path}: it names the variables, and has no rows of a matrix below them")
    ends = list(next(iter(role_pairs(ends)), ends[:2]))
    sheet.refuse(cells[ends].select(pl.all().is_null()), lambda *_: "the variable is missing")
    structure = Structure()
    for arc, marks in zip(cells[ends].rows(), cells.rows(), strict=True):
        structure.add(*arc, either_way=bool(set(marks).difference(arc).intersection(_EITHER_WAY)))
    return structure
