"""The formats that hold a whole graph: sparse matrices, GraphML, GEXF, GML, Pajek, DIMACS, METIS and lists.

networkx reads GML. It misses the nested graphs of GraphML, and most sections of a Pajek file.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from xml.etree import ElementTree

import polars as pl

from twinbench.core.files.arrays import is_sparse, read_array
from twinbench.core.files.containers import worksheet
from twinbench.core.files.ends import MOST_EDGE_COLUMNS
from twinbench.core.files.formats import ARRAYS, Format, recognise, rough_head
from twinbench.core.files.layout import HEAD_ROWS, is_word, undecided
from twinbench.core.files.neighbour_cells import items, lists_vertices
from twinbench.core.files.options import Options
from twinbench.core.files.source import HEAD_BYTES, Source, chosen
from twinbench.core.files.spellings import meaning

MOST_MARKUP_BYTES = 256 << 20
"""Less than for other formats, since every element of GraphML, GEXF or GML becomes a Python object."""

_METIS_SUFFIXES = (".graph", ".metis", ".chaco")
_MOST_VERTICES = 2**62
_WORD = r'"[^"]*"|[^\s,;|:]+(?::+[^\s,;|:]+)*'  # In a list of neighbours, a colon may follow the vertex.
_NAME = r'"[^"]*"|[^\s,;|:](?:[^\t,;|:]*[^\s,;|:])?'
_PADDING = r"(?i)^(#?n/?a|nan|null|none|-+|\?|\.)$"
_WORDS = pl.col("words").list
_FIRST_TWO = _WORDS.get(0, null_on_oob=True).alias("a"), _WORDS.get(1, null_on_oob=True).alias("b")


@dataclass(frozen=True)
class Labelled:
    """This rank's edges (two columns) or vertices (one), as written in the file."""

    ends: pl.DataFrame
    notes: list[str]
    isolated: int = 0
    """Vertices that the file declares and no edge names."""
    declared: bool = False
    """Whether the file declares its vertices, so that ``a`` and ``A`` are two."""
    captions: pl.DataFrame | None = None
    """Where the file only numbers its vertices in `ends`: each one's ``id``, and its ``label`` if any."""

    @property
    def named(self) -> bool:
        """Whether the labels are names, and not numbers."""
        return self.ends.dtypes[0] == pl.String


def read_whole_graph(source: Source, options: Options) -> Labelled | None:
    """The graph in `source`, or None if that is a table of cells."""
    kind = recognise(source)
    if kind is Format.TEXT:
        return (
            None
            if options.columns or options.adjacency in ("matrix", "ends")
            else _read_unmarked(source, options)
        )
    if kind is Format.WORKBOOK and options.adjacency == "lists" and not options.columns:
        name, cells = worksheet(source)
        lines = cells.select(words=pl.concat_list(pl.all()).list.drop_nulls(), headless=pl.first().is_null())
        return _from_lists(lines.with_row_index("line", 1), options, [f"Read the sheet {name!r}."])
    if kind in ARRAYS:
        array, notes = read_array(source, kind, options)
        if is_sparse(array) or kind is Format.MATRIX_MARKET:
            return _from_matrix(array, notes)
        if (
            array.ndim == 2
            and array.dtype.kind == "i"
            and len(array) == 2
            and array.shape[1] > MOST_EDGE_COLUMNS
        ):
            ends = pl.DataFrame(dict(zip("ab", array.astype("i8"), strict=True)))  # As in PyTorch Geometric.
            return Labelled(ends, [f"Read {ends.height:,} pairs of vertices from two rows.", *notes])
    if kind in (Format.GRAPHML, Format.GEXF):
        return _read_xml(source, kind)
    if kind is Format.GML:
        graph = parse_gml(source.text(options.encoding, MOST_MARKUP_BYTES), label=None)
        read = _declared(_pairs([(str(a), str(b)) for a, b in graph.edges()]), len(graph), kind.value)
        return _captioned(read, {str(node): _caption(data) for node, data in graph.nodes(data=True)})
    if kind is Format.PAJEK:
        return _read_pajek(source.text(options.encoding))
    if kind is Format.DIMACS:
        return _declared(*_read_dimacs(source.text(options.encoding)), kind.value)
    return None


def parse_gml(text: str, label: str | None) -> Any:
    """A networkx multigraph. Few files that repeat an edge say so, or keep to ASCII, as networkx requires."""
    import networkx as nx

    text = re.sub(r"(?m)^[^#\"\n]*?\bgraph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    return nx.parse_gml(text.encode("ascii", "xmlcharrefreplace").decode(), label=label)


def _declared(ends: pl.DataFrame, vertices: int, what: str, notes: Sequence[str] = ()) -> Labelled:
    """The graph of a file that declares so many `vertices`."""
    named = pl.concat(ends.get_columns()).n_unique()
    if named > vertices:
        raise ValueError(f"it declares {vertices:,} vertices, and its edges name {named:,}")
    note = f"Read {what}, with {ends.height:,} pairs of vertices."
    return Labelled(ends, [note, *notes], vertices - named, declared=True)


def _caption(attributes: dict[str, Any]) -> str | None:
    """What a vertex is called. igraph writes its ``name``, and most other programs its ``label``."""
    caption = attributes.get("name", attributes.get("label"))
    return None if caption is None else str(caption)


def _captioned(graph: Labelled, labels: dict[str, str | None]) -> Labelled:
    """`graph` with the `labels` of its ids, if those only count the vertices, as 1, 2, 3 or n0, n1, n2 do."""
    captions = pl.DataFrame(
        [list(labels), list(labels.values())], dict.fromkeys(("id", "label"), pl.String), orient="col"
    )
    numbers = captions["id"].str.strip_prefix("n").cast(pl.Int64, strict=False)
    counted = (numbers.sort().diff()[1:] == 1).all(ignore_nulls=False)
    return replace(graph, captions=captions) if counted and captions["label"].count() else graph


def matrix_graph(entries: pl.DataFrame, order: int, notes: Sequence[str]) -> Labelled:
    """The graph of the nonzero `entries`, at row ``a`` and column ``b``. If symmetric, half will do."""
    below, above = entries.filter(pl.col("a") > pl.col("b")), entries.filter(pl.col("a") < pl.col("b"))
    # Equal sums of 64-bit hashes tell symmetry far sooner than a join.
    symmetric = below.hash_rows().sum() == above.select(a="b", b="a").hash_rows().sum()
    ends = entries.filter(pl.col("a") >= pl.col("b")) if symmetric else entries
    return _declared(ends, order, f"an adjacency matrix of {order:,} vertices", notes)


def _pairs(pairs: list[tuple[str, str]]) -> pl.DataFrame:
    return pl.DataFrame(pairs, {"a": pl.String, "b": pl.String}, orient="row")


def _from_matrix(array: Any, notes: list[str]) -> Labelled:
    from scipy.sparse import coo_array

    matrix = coo_array(array)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"a graph's matrix is square, and this one has the shape {matrix.shape}")
    ends = pl.DataFrame({"a": matrix.row, "b": matrix.col}).filter(matrix.data != 0).cast(pl.Int64) + 1
    return matrix_graph(ends, matrix.shape[0], notes)


def _read_xml(source: Source, kind: Format) -> Labelled:
    """The nodes and edges at any depth: a node may hold a graph."""
    root = ElementTree.fromstring(source.read(MOST_MARKUP_BYTES).lstrip())
    space = root.tag[: root.tag.find("}") + 1]
    graphs = {each.get("id", str(place)): each for place, each in enumerate(root.findall(f"{space}graph"), 1)}
    graph = graphs[chosen("graph", list(graphs), [source.part] if source.part else list(graphs))]
    if graph.find(f".//{space}hyperedge") is not None:
        raise ValueError("it has hyperedges, and an edge here has two ends")
    keys = {key.get("id", ""): key.get("attr.name", "").lower() for key in root.findall(f"{space}key")}

    def caption(node: ElementTree.Element) -> str | None:
        data = {keys.get(each.get("key", ""), ""): each.text for each in node.findall(f"{space}data")}
        return _caption(node.attrib | data)

    try:
        pairs = [(edge.attrib["source"], edge.attrib["target"]) for edge in graph.iter(f"{space}edge")]
        nodes = {node.attrib["id"]: caption(node) for node in graph.iter(f"{space}node")}
    except KeyError as error:
        raise ValueError(f"a node or an edge lacks its attribute {error}") from None
    return _captioned(_declared(_pairs(pairs), len(set(nodes).union(*pairs)), kind.value), nodes)


def _lines(text: str, comment: str, word: str = _WORD) -> pl.DataFrame:
    """The ``line`` and the ``words`` of each line that is no comment."""
    lines = pl.Series("words", [text]).str.split("\n").explode().to_frame().with_row_index("line", 1)
    lines = lines.filter(~pl.col("words").str.contains(rf"^\s*({comment})"))
    return lines.with_columns(pl.col("words").str.extract_all(word))


def _neighbours(lines: pl.DataFrame) -> pl.DataFrame:
    """A pair of the first word of each line with each later one."""
    pairs = lines.filter(_WORDS.len() > 1).select("line", a=_WORDS.first(), b=_WORDS.slice(1))
    return pairs.explode("b")


def _numbered(pairs: pl.DataFrame, vertices: int) -> pl.DataFrame:
    """The ends ``a`` and ``b`` as numbers, none of which may pass the number of `vertices`."""
    ends = pairs.select(pl.col("a", "b").cast(pl.Int64, strict=False))
    fits = ends.select(pl.all_horizontal(pl.all().is_between(0, vertices).fill_null(False))).to_series()
    for line in pairs["line"].filter(~fits).head(1):
        raise ValueError(f"line {line} does not name two vertices by numbers up to {vertices:,}")
    return ends


def _counts(row: tuple[Any, ...], least: int, part: slice = slice(None)) -> list[int]:
    """At least so many whole numbers from `part` of a line and its words."""
    line, words = row[0], row[1][part]
    if len(words) < least or not all(re.fullmatch(r"[0-9]{1,18}", word) for word in words):
        raise ValueError(f"line {line} does not give the size of the graph")
    return list(map(int, words))


def _read_dimacs(text: str) -> tuple[pl.DataFrame, int]:
    """``p edge VERTICES EDGES``, then ``e A B``. An arc is ``a A B``, and in PACE's files ``A B``."""
    lines = _lines(text, r"[cnx]\b|$")
    vertices, edges = _counts(lines.row(0), 2, slice(2, 4))
    untagged = pl.when(_WORDS.first().is_in(["e", "a"])).then(_WORDS.slice(1)).otherwise("words")
    ends = _numbered(lines[1:].with_columns(untagged).select("line", *_FIRST_TWO), vertices)
    if ends.height < edges != 2 * ends.height:  # Some files count each edge from both of its ends.
        raise ValueError(f"it declares {edges:,} edges, and only {ends.height:,} follow")
    return ends, vertices


def _read_pajek(text: str) -> Labelled:
    """``*Vertices N``, then any number of sections that list edges, neighbours or a matrix."""
    lines = _lines(text, r"[%#]|$").filter(_WORDS.len() > 0)
    starts = lines.select(_WORDS.first().str.starts_with("*")).to_series().arg_true().to_list()
    sizes: list[int] = []
    captions = None
    parts = [_pairs([]).cast(pl.Int64)]
    for start, end in zip(starts, [*starts[1:], lines.height], strict=True):
        (line, (keyword, *_)), body = lines.row(start), lines[start + 1 : end]
        match keyword.lower(), bool(sizes):
            case "*network", False:
                pass
            case "*vertices", False:
                sizes = _counts(lines.row(start), 1, slice(1, 3))
                captions = body.select(id=_FIRST_TWO[0], label=_FIRST_TWO[1].str.strip_chars('"'))
            case "*edges" | "*arcs", True:
                parts.append(_numbered(body.select("line", *_FIRST_TWO), sizes[0]))
            case "*edgeslist" | "*arcslist", True:
                parts.append(_numbered(_neighbours(body), sizes[0]))
            case "*matrix", True:
                parts.append(_pajek_matrix(line, body, *sizes))
            case "*partition" | "*vector" | "*permutation" | "*cluster", True:
                if (lines[start:]["words"].list.first().str.to_lowercase() == "*network").any():
                    raise ValueError("it holds several networks. Save one of them as a file of its own")
                break
            case _:
                raise ValueError(
                    f"line {line} has {keyword!r}, which has no place there in one Pajek network"
                )
    if not sizes:
        raise ValueError("it has no line *Vertices")
    graph = _declared(pl.concat(parts), sizes[0], Format.PAJEK.value)
    return replace(graph, captions=captions) if captions is not None and captions["label"].count() else graph


def _pajek_matrix(line: int, body: pl.DataFrame, vertices: int, left: int = 0) -> pl.DataFrame:
    """The nonzero entries. In a two-mode network, the rows are the first `left` vertices."""
    entries, columns = body["words"].explode().cast(pl.Float64, strict=False), vertices - left
    if entries.len() != (left or vertices) * columns or entries.has_nulls():
        raise ValueError(
            f"the matrix below line {line} is not of {left or vertices:,} by {columns:,} numbers"
        )
    places = (entries != 0).arg_true().cast(pl.Int64)
    return pl.DataFrame({"a": places // columns + 1, "b": places % columns + left + 1})


def _read_unmarked(source: Source, options: Options) -> Labelled | None:
    """The formats that have no mark of their own. Their counts must add up, or else the user must say."""
    if options.adjacency == "lists" or source.suffix == ".adjlist":
        return _read_lists(source.text(options.encoding), options)
    lines = re.split(r"\r\n?|\n", rough_head(source))
    lines = lines[options.skip : -1 if len(source.head) == HEAD_BYTES else None][:HEAD_ROWS]  # Whole lines.
    word = _word_pattern(lines)
    rows = [row for line in lines if (row := re.findall(word, line)) and row[0][0] not in "#%"]
    if not rows:
        return None
    ragged = len(set(map(len, rows[1:]))) > 1
    if 2 <= len(rows[0]) <= 4 and all(map(str.isdecimal, rows[0])) and options.header is None:
        if source.suffix == ".mtx" and (graph := _read_counted(source.text(options.encoding))):
            return graph
        named = source.suffix in _METIS_SUFFIXES
        unlike_edges = rows[0][0] == rows[0][1] or len(set(map(len, rows))) > 1
        if named or (unlike_edges and float(rows[0][0]) >= len(rows) - 1):
            with suppress(*([] if named and ragged else [ValueError])):
                return _declared(*_read_metis(source.text(options.encoding)), "a graph in METIS format")
    if _may_list_neighbours(rows):
        headed = _may_head_lists(rows[0], pl.Series([word for row in rows[1:] for word in row]))
        raise ValueError(
            "its lines differ in length, so it is not a list of edges. "
            f"Pass --adjacency lists{' --header' * headed} if each{' but the first' * headed} has a "
            "vertex and then its neighbours, or else give every line the same number of cells"
        )
    return None


def _word_pattern(lines: Sequence[str]) -> str:
    """Between commas, semicolons, bars or tabs, a name may have spaces. Numbers never have."""
    data = [line for line in lines if not line.lstrip().startswith(("#", "%"))]
    parted = any(re.search(r"[,;|\t]", line) for line in data)
    return _NAME if parted and any(re.search(r"[^\d\s,;|:+-]", line) for line in data) else _WORD


def _may_list_neighbours(rows: list[list[str]]) -> bool:
    """Whether `rows` differ in length, each start with a vertex of their own, and end in further vertices."""
    seen = Counter(word for row in rows for word in set(row))
    # The words of a title or a header do not recur.
    rows = [row for row in rows if 2 * sum(seen[word] > 1 or word.isdecimal() for word in row) > len(row)]
    widths, extra = set(map(len, rows)), [word for row in rows for word in row[2:]]
    if len(widths) < 2 or not extra or len({row[0] for row in rows}) < len(rows):
        return False
    ends = {word for row in rows for word in row[:2]}
    numbered = len(widths) > 2 and all(word.isdecimal() for word in (*ends, *extra))
    return numbered or 2 * sum(word in ends for word in extra) >= len(extra)


def _may_head_lists(first: Sequence[str], below: pl.Series) -> bool:
    """Whether the `first` line has only words, none of which is a vertex `below` it."""
    return len(first) > 1 and all(map(is_word, first)) and below.len() > 0 and not below.is_in(first).any()


def _read_lists(text: str, options: Options) -> Labelled:
    """A line for each vertex, which names it and then its neighbours."""
    if re.search(r"(?m) \{('.*)?\}$", text):
        raise ValueError("it has networkx's lists on several lines. Save it with write_adjlist")
    lines = _lines(text, r"[#%]|$", _word_pattern(text.split("\n", HEAD_ROWS)[options.skip : HEAD_ROWS]))
    headless = pl.Series(text.split("\n")).str.contains(r'^\s*("")?[,;|]').gather(lines["line"] - 1)
    return _from_lists(lines.with_columns(headless=headless), options)


def _from_lists(lines: pl.DataFrame, options: Options, notes: Sequence[str] = ()) -> Labelled:
    """Each line's ``words`` are a vertex and its neighbours. One that starts blank is ``headless``."""
    if options.ignore or options.labels:
        raise ValueError("lists of neighbours have no columns to leave out. Remove them from the file")
    lines = lines.filter(pl.col("line") > (options.skip or 0), _WORDS.len() > 0)
    lines = lines.filter(~pl.col("line").is_in(options.drop_lines))
    indented = lines["headless"].all()
    lines = lines[bool(options.header) : max(0, lines.height - (options.footer or 0))]
    if lines.is_empty():
        raise ValueError("it holds no rows of data")
    for line in lines["line"].filter(lines["headless"] & (not indented)).head(1):
        raise ValueError(f"line {line} has neighbours, but its first cell names no vertex")
    lines = _unquoted(_with_cells_split(lines.drop("headless")), options)
    for line, first in lines.head(options.header is not False).rows():
        if _may_head_lists(first, lines["words"][1:].explode()):
            doubt = "has words that occur nowhere else"
            below_a_title = (
                f"line {line} {doubt}. Pass --skip {line - 1}, with --header if that line names the columns, "
                "or with --no-header if it is data"
            )
            raise ValueError(below_a_title if options.header else undecided(line, doubt))
    pairs, heads = _neighbours(lines), lines["words"].list.first()
    _refuse_doubtful_neighbours(pairs, heads, options)
    ends = pairs.drop("line")
    named = pl.concat(ends.get_columns()).unique()
    if options.spellings == "merge":
        heads, named = (pl.Series(list(map(meaning, each)), dtype=pl.String) for each in (heads, named))
    isolated = heads.filter(~heads.is_in(named.implode())).n_unique()
    note = f"Read lists of neighbours, with {ends.height:,} pairs of vertices."
    # A program wrote a file that is named .adjlist, but other lists may have been typed, and misspelt.
    return Labelled(ends, [note, *notes], isolated, declared=options.adjacency != "lists")


def _unquoted(lines: pl.DataFrame, options: Options) -> pl.DataFrame:
    """`lines` without quotes, empty cells, or the words that the user says are missing values."""
    word = pl.element()
    if (unclosed := lines.filter(_WORDS.eval(word.str.contains('^"[^"]*$')).list.any())).height:
        raise ValueError(f"line {unclosed['line'][0]} opens a quotation that it does not close")
    for line in lines.filter(_WORDS.first().str.strip_chars('" ').is_in(options.missing))["line"].head(1):
        raise ValueError(f"line {line} starts with a missing value, and not with a vertex")
    bare = word.str.strip_chars('" ')
    words = _WORDS.eval(bare.filter(~bare.is_in(["", *options.missing])))
    return lines.with_columns(words).filter(_WORDS.len() > 0)


def _refuse_doubtful_neighbours(pairs: pl.DataFrame, heads: pl.Series, options: Options) -> None:
    """Refuse a neighbour that has no line of its own, if it seems to be a list or to pad a short line."""
    if options.vertex_names:
        return
    strangers = pairs.filter(~pl.col("b").is_in(heads.implode()))
    for line, _, word in strangers.filter(pl.col("b").str.contains(_PADDING)).head(1).rows():
        raise ValueError(
            f"line {line} has {word!r}. Pass --missing={word!r} if that stands for no neighbour, "
            "or --vertex-names if it is a vertex"
        )
    if lists_vertices(strangers["b"], heads):
        raise ValueError(
            "some cells look like lists of vertices. If they are, keep only two columns: the vertices, and "
            "then their lists. If each cell is the name of one vertex, pass --vertex-names"
        )


def _with_cells_split(lines: pl.DataFrame) -> pl.DataFrame:
    """`lines` with a word for each neighbour, if each line lists them in one quoted cell."""
    if (lines["words"].list.len() > 2).any():
        return lines
    cells = lines.select("line", *_FIRST_TWO).with_columns(pl.col("a").str.strip_chars('"'))
    if not lists_vertices(cells["b"], cells["a"]):
        return lines
    return cells.select("line", words=pl.concat_list("a", items(pl.col("b").fill_null(""))))


def _read_counted(text: str) -> Labelled | None:
    """Matrix Market without its banner: ``ROWS COLUMNS ENTRIES`` or ``VERTICES EDGES``, then the pairs."""
    lines = _lines(text, r"[#%]|$")
    vertices, *sizes = _counts(lines.row(0), 2)
    entries = lines.height - 1
    if sizes == [vertices, entries] or sizes == [entries]:
        ends = _numbered(lines[1:].select("line", *_FIRST_TWO), _MOST_VERTICES)
        if not (ends["a"] > vertices).any() and not (ends["b"] > vertices).any():
            return _declared(ends, vertices, f"the entries of an adjacency matrix of {vertices:,} vertices")
    if len(sizes) == 2 and sizes[0] == vertices and sizes[1] > entries:
        raise ValueError(f"it declares {sizes[1]:,} entries, and only {entries:,} follow")
    return None


def _read_metis(text: str) -> tuple[pl.DataFrame, int]:
    """``VERTICES EDGES [FORMAT [WEIGHTS]]``, then a line for each vertex with any neighbours.

    The digits of the format say whether vertices have sizes, vertices have weights, and edges have weights.
    """
    lines = _lines(text, "%")
    lines = lines[(lines["words"].list.len() > 0).arg_max() :]
    vertices, edges, code, weights = (*_counts(lines.row(0), 2), 0, 0)[:4]
    sized, weighted, edge_weights = (digit == "1" for digit in f"{code:03}"[-3:])
    listing = _WORDS.slice(sized + weighted * max(weights, 1)).list.gather_every(1 + edge_weights)
    pairs = lines[1:].select("line", a=pl.int_range(1, pl.len() + 1), b=listing)
    ends = _numbered(pairs.filter(pl.col("b").list.len() > 0).explode("b"), vertices)
    if ends.height != 2 * edges or not edges:
        raise ValueError(f"as METIS, its {edges:,} edges need {2 * edges:,} neighbours, not {ends.height:,}")
    down, up = ends.filter(pl.col("a") > pl.col("b")), ends.filter(pl.col("a") < pl.col("b"))
    if 2 * up.height != ends.height or not up.sort("a", "b").equals(down.select(a="b", b="a").sort("a", "b")):
        raise ValueError("as METIS, it must list each edge at both of its ends")
    return up, vertices
