"""Delimited text, from a spreadsheet's export to a SNAP edge list. Every cell is read as text."""

import codecs
import csv
import io
import re
from itertools import accumulate, islice
from pathlib import Path
from statistics import mode

import numpy as np
import polars as pl

from twinbench.core.files import source
from twinbench.core.files.layout import COMMENT, HEAD_ROWS, HeaderRule, Layout, Row, find_layout, is_numeral
from twinbench.core.files.options import Options
from twinbench.core.ranks import Ranks

SPACES = " "
"""As a separator, any run of spaces and tabs."""

_SEPARATORS = ("\t", ";", "|", ",", SPACES)  # The less likely inside a cell, the earlier.
_LEAST_SHARE = 1 << 20  # Bytes worth a rank's while; the first share must also hold the head.
_HEAD_BYTES = 1 << 18
_NETWORKX_ATTRIBUTES = re.compile(rb" \{(?:'.*)?\}$", re.MULTILINE)


def read_delimited(
    path: Path, options: Options, is_header: HeaderRule, ranks: Ranks
) -> tuple[Layout, pl.DataFrame, pl.Series]:
    """The layout, this rank's share of the cells from the table's first row on, and the line of each row."""
    with ranks.checking(), source.naming(path):
        text = _read_share(path, options.encoding, ranks.rank, ranks.size)
    if ranks.size > 1 and any(quotes % 2 for quotes in accumulate(ranks.allgather(text.count(b'"'))[:-1])):
        with ranks.checking(), source.naming(path):  # A share may end inside a quoted cell.
            text = _read_share(path, options.encoding, 0, 1) if ranks.rank == 0 else b""
    with ranks.checking(), source.naming(path):
        found = [_sniff(text, options, is_header)] if ranks.rank == 0 else []
    [(separator, layout)] = ranks.broadcast(found)

    lines = text.count(b"\n") + 1
    start = 1 + sum(ranks.allgather(lines - 1)[: ranks.rank])
    if ranks.rank == 0:
        start = layout.first.line
        text = text[_past_lines(text, start - 1) :]
    with ranks.checking(), source.naming(path):
        source.require_room(len(text), lines, len(layout.first.cells))
        return layout, *_parse(text, separator, len(layout.first.cells), start)


def _read_share(path: Path, encoding: str, rank: int, ranks: int) -> bytes:
    """The lines that start in this rank's part of the file, as UTF-8 with line feeds."""
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    text = _read_part(path, rank, ranks) if is_utf8 and ranks > 1 else None
    if text is None:
        text = source.read_bytes(path) if rank == 0 else b""
    if not is_utf8:
        text = text.decode(encoding).encode()
    if b"\0" in text:
        raise UnicodeError(f"it has zero bytes, so it is not {encoding} text")
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"{" in text:
        text = _NETWORKX_ATTRIBUTES.sub(b"", text)
    return text.removeprefix(codecs.BOM_UTF8)


def _read_part(path: Path, rank: int, ranks: int) -> bytes | None:
    """One of `ranks` runs of whole lines, or None if the file is not worth sharing out."""
    if not path.is_file():
        return None
    with source.unpacked(path) as stream:
        size = stream.seek(0, io.SEEK_END)
        if size < _LEAST_SHARE * ranks:
            return None
        source.require_room(size // ranks)
        stream.seek(size * rank // ranks)
        if rank:
            stream.readline()
        wanted = size * (rank + 1) // ranks - stream.tell()
        return stream.read(wanted) + stream.readline() if wanted >= 0 else b""


def _past_lines(text: bytes, count: int) -> int:
    """The offset at which the first `count` lines end."""
    return sum(map(len, islice(io.BytesIO(text), count)))


def _sniff(text: bytes, options: Options, is_header: HeaderRule) -> tuple[str, Layout]:
    """The separator and the layout, from the head of the text."""
    skip = options.skip or 0
    stream = io.BytesIO(text)
    stream.seek(_past_lines(text, skip))
    head = [line.decode() for line in stream.readlines(_HEAD_BYTES) + list(islice(stream, 10))]

    separator = options.separator
    if head and (declared := re.match(r'"?sep=(.)"?\W*$', head[0], re.IGNORECASE)):
        separator, head[0] = separator or declared[1], ""
    # Comments are dropped, but for a line that --skip points at: a header may start with "# ".
    head = [
        "" if re.match(COMMENT, line.lstrip()) and (place or options.skip is None) else line
        for place, line in enumerate(head)
    ]
    separator = separator or max(_SEPARATORS, key=lambda mark: _fit(_split(head, mark, skip)))
    rows = _split(head, separator, skip)
    return separator, find_layout(rows, options, is_header, spaced=separator == SPACES)


def _split(lines: list[str], separator: str, skipped: int) -> list[Row]:
    """The first rows of `lines` that are not blank."""
    if separator == SPACES:
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    line = 1
    for cells in reader:
        if any(cell.strip() for cell in cells):
            rows.append(Row(skipped + line, [cell.strip() for cell in cells]))
        if len(rows) == HEAD_ROWS:
            break
        line = reader.line_num + 1
    return rows


def _fit(rows: list[Row]) -> tuple[bool, bool, int]:
    """How well a separator split `rows`: into several cells, into nothing but numbers, and evenly."""
    if not rows:
        return False, False, 0
    length = mode(len(row.cells) for row in reversed(rows))
    even = [row for row in rows if len(row.cells) == length]
    numeric = all(is_numeral(cell) for row in even[len(even) // 2 :] for cell in row.cells if cell)
    return length > 1, numeric and 2 * len(even) > len(rows), len(even)


def _parse(text: bytes, separator: str, width: int, start: int) -> tuple[pl.DataFrame, pl.Series]:
    """The cells of `text`, less its comments, and the line of each row, counting from `start`."""
    quoted = b'"' in text
    if separator == SPACES:
        text = _single_spaces(text)
    elif quoted and (
        separator.encode() + b' "' in text or b'  "' in text or b'\n "' in text or text[:1] == b" "
    ):
        text = _requoted(text, separator, start)
    try:
        cells = _read_csv(text, separator, width + 1)
    except pl.exceptions.ComputeError:
        cells = _read_csv(_requoted(text, separator, start), separator, width + 1)

    line = pl.int_range(start, start + pl.len())
    if quoted and cells.height < text.count(b"\n") + (not text.endswith(b"\n")):
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        line += breaks.cum_sum() - breaks
    cells = cells.with_columns(line=line)

    last, spare = pl.nth(width - 1), pl.nth(width).str.strip_chars().fill_null("") != ""
    if b"#" in text or b"%" in text:
        # Between commas, a full row that starts like a comment is data: "# 4" may be its label.
        unlike_data = pl.lit(separator.isspace()) | last.is_null() | spare
        cells = cells.remove(pl.nth(0).str.strip_chars_start().str.contains(COMMENT) & unlike_data)
    if cells.to_series(width).count() and (too_long := cells.filter(spare)["line"]).len():
        raise ValueError(f"line {too_long[0]} has more cells than the {width} of the table's first row")
    return cells[:, :width], cells["line"]


def _read_csv(text: bytes, separator: str, width: int) -> pl.DataFrame:
    """One row of `width` cells for each record, blank ones included."""
    return pl.read_csv(
        text,
        has_header=False,
        separator=separator,
        schema={str(place): pl.String for place in range(width)},
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
    )


def _single_spaces(text: bytes) -> bytes:
    """`text` with one space for each run of spaces and tabs, and none at the start of a line."""
    letters = np.frombuffer(text.replace(b"\t", b" ") if b"\t" in text else text, np.uint8)
    padding = letters == ord(" ")
    padding[1:] &= letters[:-1] <= ord(" ")
    return letters[~padding].tobytes() if padding.any() or b"\t" in text else text


def _requoted(text: bytes, separator: str, start: int) -> bytes:
    """`text` quoted by the book, as polars needs. Python's slower reader knows padded and stray quotes."""
    lines = io.StringIO(text.decode() + "\n\0")
    rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    strict = io.StringIO()
    csv.writer(strict, delimiter=separator, lineterminator="\n").writerows(rows[:-1])
    if rows[-1] != ["\0"]:
        line = start + strict.getvalue().count("\n")
        raise ValueError(f"line {line} opens a quote that is never closed")
    return strict.getvalue().encode()
