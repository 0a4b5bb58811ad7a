"""Recognises a file's format by its first bytes, before any of its cells is looked at."""

import re
from enum import Enum

from twinbench.core.files.source import Source, zip_members


class Format(Enum):
    """What a file holds. The value says so in a message."""

    TEXT = "text"
    WORKBOOK = "a workbook"
    PARQUET = "a Parquet table"
    FEATHER = "a Feather table"
    ARFF = "an ARFF table"
    NPY = "a NumPy array"
    NPZ = "NumPy arrays"
    MATLAB = "MATLAB arrays"
    HDF5 = "HDF5 arrays"
    MATRIX_MARKET = "a matrix in Matrix Market format"
    GRAPHML = "a graph in GraphML"
    GEXF = "a graph in GEXF"
    GML = "a graph in GML"
    PAJEK = "a graph in Pajek format"
    DIMACS = "a graph in DIMACS format"
    TETRAD = "a causal graph in Tetrad format"
    BIF = "a Bayesian network in BIF"
    NET = "a Bayesian network in Hugin's NET format"
    XMLBIF = "a Bayesian network in XMLBIF"
    XDSL = "a Bayesian network in XDSL"
    GAUSSIAN = "a Gaussian network in JSON"


ARRAYS = (Format.NPY, Format.NPZ, Format.MATLAB, Format.HDF5, Format.MATRIX_MARKET)
NETWORKS = (Format.BIF, Format.NET, Format.XMLBIF, Format.XDSL, Format.GAUSSIAN)

_XML = r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)\s*+)*+<(?:\w+:)?"
_GAP = r"(?:\s|(?:[%#]|//)[^\r\n]*+|/\*.*?\*/)*+"
"""Spaces, and comments of any of these formats."""

_LISTED_NAMES = r'\[(?:[\s,\d]|"(?:[^"\\]|\\.?)*+(?:"|\Z))*+'
"""The start of a list in JSON. The head of a file may end within it."""

_TGF = "the Trivial Graph Format"

# A name in place of a format is that of one which we know, and do not read.
_BY_BYTES: dict[bytes, Format | str] = {
    rb"PAR1[\0-\x1f]": Format.PARQUET,
    rb"ARROW1\0": Format.FEATHER,
    rb"\x93NUMPY": Format.NPY,
    rb"\xd0\xcf\x11\xe0": Format.WORKBOOK,
    rb"(?:.{512})?\x89HDF\r\n": Format.HDF5,
    rb"MATLAB 5\.0 MAT-file": Format.MATLAB,
    # Version 4 has no signature. Five integers, in either byte order, come before the first name.
    rb"[\0-\x34]\0{3}.{8}[\0\1]\0{3}[\2-\x40]\0{3}[A-Za-z]\w*\0": Format.MATLAB,
    rb"\0\0[\3\4].{9}\0{3}[\0\1]\0{3}[\2-\x40][A-Za-z]\w*\0": Format.MATLAB,
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "an archive other than zip, tar, gzip, bzip2 or xz",
    rb"\x80[\2-\5]": "a Python pickle",
    rb"RD[AX][23]\n|X\n\0\0\0": "R's own format",
    rb"<stata_dta>|[n-s][\x01\x02]\x01\0": "Stata's own format",
    rb"\$FL[23]@": "SPSS's own format",
    rb"SQLite format 3\0": "an SQLite database",
    rb"%PDF-|\x89PNG|\xff\xd8\xff": "a picture or a PDF",
}
_BY_TEXT: dict[str, Format | str] = {
    r"\s*+%+ ?MatrixMarket\s": Format.MATRIX_MARKET,
    _XML + r"graphml\b": Format.GRAPHML,
    _XML + r"gexf\b": Format.GEXF,
    _XML + r"BIF\b": Format.XMLBIF,
    _XML + r"smile\b": Format.XDSL,
    r"\s*+<(?:\?xml|!DOCTYPE|html|table)\b": "HTML, or XML of an unknown kind",
    _GAP + r"@relation\s": Format.ARFF,
    _GAP + r'(?:(?:Creator|Version|comment)\s++(?:"[^"]*+"|\S++)' + _GAP + r")*+graph\s*+\[": Format.GML,
    _GAP + r"\*(?:vertices|network)\s": Format.PAJEK,
    r"(?:\s|c\b[^\r\n]*+)*+p[ \t]+(?:edges?|col|sp|max|min|td|tw)[ \t]+\d+[ \t]+\d+\s": Format.DIMACS,
    r"\s*+Graph Nodes:": Format.TETRAD,
    _GAP + r"(?:net|class\s++\w++)" + _GAP + r"\{": Format.NET,
    _GAP + r'(?:network|variable)\s++(?:"[^"]*+"|[^{\r\n",;]*+)' + _GAP + r"\{": Format.BIF,
    _GAP + r"(?:strict\s++)?(?:di)?graph\b[^{\r\n,;]*+\s*+\{": "Graphviz's DOT",
    r"\s*+(?:dl[\s,]++(?:n|nr|nm)\s*=|LEDA\.GRAPH)": "UCINET's or LEDA's own format",
    r"\s*+nodedef>": "GUESS's GDF",
    r"(?:\d++(?:[ \t]++[^\d\s][^\r\n]*+)?\r?\n){3,}+#[ \t]*+\r?\n\d++[ \t]++\d": _TGF,
    r'\s*+\{\s*+"(?:arcs|cpds)"\s*+:': Format.GAUSSIAN,
    rf'\s*+\{{\s*+"nodes"\s*+:\s*+{_LISTED_NAMES}(?:\][\s,]*+"(?:arcs|cpds)"|.{{0,20}}\Z)': Format.GAUSSIAN,
    r'\s*+(?:\{\s*+"[^"]*+"\s*+:|\[\s*+[\[{])': "JSON",
    _GAP + r"[-+\d.]++(?: \d++:[-+\d.e]++){2,}+ *+[\r\n]": "LIBSVM's own format",
}
_BY_SUFFIX: dict[str, Format | str] = {
    ".arff": Format.ARFF,
    ".gml": Format.GML,
    ".bif": Format.BIF,
    ".lgl": "LGL's own format",
    ".tgf": _TGF,
}
"""For a file whose start says nothing, or is unusual: its own reader can then say what is wrong."""


def recognise(source: Source) -> Format:
    """The format of `source`. One that we know and do not read is refused by its name."""
    if source.head.startswith(b"PK\3\4"):
        return Format.NPZ if all(name.endswith(".npy") for name in zip_members(source)) else Format.WORKBOOK
    text = rough_head(source)
    found = [kind for magic, kind in _BY_BYTES.items() if re.match(magic, source.head, re.DOTALL)]
    found += [kind for start, kind in _BY_TEXT.items() if re.match(start, text, re.DOTALL | re.IGNORECASE)]
    kind = found[0] if found else _BY_SUFFIX.get(source.suffix, Format.TEXT)
    if isinstance(kind, str):
        raise ValueError(
            f"it is {kind}, which is not read. Save its data as CSV, or as another format that is"
        )
    return kind


def rough_head(source: Source) -> str:
    """The start of a text, in which ASCII is right whatever the encoding."""
    return source.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").decode("latin-1")
