"""Delimited text, from a spreadsheet's export to a SNAP edge list. Every cell is read as text."""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, islice, pairwise, takewhile
from statistics import mode

import numpy as np
import polars as pl

from twinbench.core.files.layout import (
    COMMENT,
    HEAD_ROWS,
    RULES,
    SPACES,
    Block,
    HeaderRule,
    Layout,
    Row,
    find_layout,
    is_numeral,
    trimmed,
)
from twinbench.core.files.options import Options
from twinbench.core.files.source import HEAD_BYTES, UTF8, Source, as_utf8, encoding_of, naming, require_room
from twinbench.core.ranks import Ranks

_SEPARATORS = ("\t", ";", "|", ",", SPACES)  # The less likely inside a cell, the earlier.
_LEAST_SHARE = 1 << 20  # Bytes worth a rank's while; the first share must also hold the head.
_EVEN_SHARE = 0.8  # Tabs that part fewer of the rows alike only align them, as spaces do.
_BLOCK = 1 << 16  # Bytes whose masks stay in the cache.
_NETWORKX_ATTRIBUTES = re.compile(rb" \{(?:'.*)?\}\r?$", re.MULTILINE)
_FRAME = re.compile(rb"^(?=[^\n]*(?:--|==))(?=[^\n]*[|+])[-=+|: ]+\r?$|^\(\d+ rows?\)\r?$", re.MULTILINE)
"""The rules of a table in Markdown or from psql, and the latter's count of rows."""
_TEXT_FORMULA = re.compile(rb'(?<![^\n,;\t|])("?)="\1(?!0\d+"|\d{12,}")([^"\n]*)"\1\1(?![^\n,;\t|])')
"""A cell such as ``="1.5"``, which Excel leaves as written. Codes such as ``="007"`` stay words."""


def read_delimited(source: Source, options: Options, is_header: HeaderRule, ranks: Ranks) -> Block:
    """This rank's share of the file. Rank 0 finds the layout for all."""
    with ranks.checking(), naming(source.path):
        share = _read_share(source, ranks) if ranks.size > 1 else None
        usable = share is not None and (options.encoding or encoding_of(share) or "").lower() == UTF8
    # A share may end inside a quoted cell.
    quotes = accumulate(ranks.allgather((share or b"").count(b'"'))[:-1])
    shared = all(ranks.allgather(usable)) and not any(count % 2 for count in quotes)
    with ranks.checking(), naming(source.path):
        content = (share or b"") if shared else source.read() if ranks.rank == 0 else b""
        text, encoding = as_utf8(content, UTF8 if shared else options.encoding)
        del content, share
        text = _plain_lines(text)
    with ranks.checking(), naming(source.path):
        found = [(_sniff(text, options, is_header), encoding)] if ranks.rank == 0 else []
    [(layout, encoding)] = ranks.broadcast(found)

    lines = text.count(b"\n") + 1
    start = 1 + sum(ranks.allgather(lines - 1)[: ranks.rank])
    if ranks.rank == 0:
        start = layout.first.line + layout.first.commented
        text = text[_past_lines(text, start - 1) :]
    with ranks.checking(), naming(source.path):
        require_room(len(text), lines, len(layout.first.cells))
        cells, numbers = _parse(text, layout.separator, len(layout.first.cells), start, options.drop_lines)
    return Block(cells, numbers, layout, [f"Read the text as {encoding}."] * (encoding != UTF8))


def _plain_lines(text: bytes) -> bytes:
    """`text` with line ends that polars takes, and no frame, text formulas or networkx's attributes."""
    # polars takes CRLF as it is, except inside quotes.
    if b"\r" in text and (b'"' in text or text.count(b"\r") > text.count(b"\r\n")):
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"|" in text and (b"--" in text or b"==" in text):
        text = _FRAME.sub(b"", text)
    if b"=" in text and b'="' in text:
        text = _TEXT_FORMULA.sub(rb'"\2"', text)
    return _NETWORKX_ATTRIBUTES.sub(b"", text) if b"{" in text else text


def _read_share(source: Source, ranks: Ranks) -> bytes | None:
    """The lines that start in this rank's part of the file, or None if it is not worth sharing out."""
    with source.open() as stream:
        size = stream.seek(0, io.SEEK_END)
        if size < _LEAST_SHARE * ranks.size:
            return None
        require_room(size // ranks.size)
        stream.seek(size * ranks.rank // ranks.size)
        if ranks.rank:
            stream.readline()
        wanted = size * (ranks.rank + 1) // ranks.size - stream.tell()
        return stream.read(wanted) + stream.readline() if wanted >= 0 else b""


def _past_lines(text: bytes, count: int) -> int:
    """The offset at which the first `count` lines end."""
    return sum(map(len, islice(io.BytesIO(text), count)))


def _sniff(text: bytes, options: Options, is_header: HeaderRule) -> Layout:
    """The layout, from the head of the text."""
    skip = options.skip or 0
    stream = io.BytesIO(text)
    stream.seek(_past_lines(text, skip))
    head = [line.decode() for line in stream.readlines(HEAD_BYTES) + list(islice(stream, 10))]

    separator = options.separator
    if head and (declared := re.match(r'"?sep=(.)"?\W*$', head[0], re.IGNORECASE)):
        separator, head[0] = separator or declared[1], ""
    # Comments are set apart, but for a line that --skip points at.
    comments = {
        place: line
        for place, line in enumerate(head)
        if re.match(COMMENT, line.lstrip()) and (place or options.skip is None)
    }
    head = ["" if place in comments else line for place, line in enumerate(head)]
    separator = separator or max(_SEPARATORS, key=lambda mark: _fit(_split(head, mark, skip), mark))
    rows = _split(head, separator, skip)
    lone_commas = (
        separator == "," and all(len(row.cells) <= 2 for row in rows) and '"' not in "".join(head[1:])
    )
    if options.decimal == "," and lone_commas and not options.separator:  # One column, then.
        separator, rows = ";", _split(head, ";", skip)
    for place, line in comments.items():
        rows += [row._replace(commented=True) for row in _split([line], separator, skip + place)]
    return find_layout(sorted(rows), separator, options, is_header)


def _split(lines: list[str], separator: str, skipped: int) -> list[Row]:
    """The first rows of `lines` that are not blank."""
    if separator == SPACES:
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    line = 1
    with suppress(csv.Error):  # The wrong separator makes a long line one cell, and that too long.
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append(Row(skipped + line, [cell.strip() for cell in cells], lines[line - 1][:1]))
            if len(rows) == HEAD_ROWS:
                break
            line = reader.line_num + 1
    return rows


def _fit(rows: list[Row], separator: str) -> tuple[int, ...]:
    """How well `separator` split `rows`: into cells, outside quotes, into numbers, not at words, evenly."""
    if not rows:
        return ()
    length = mode(len(row.cells) for row in reversed(rows))
    even = [row for row in rows if len(row.cells) == length]
    numeric = all(is_numeral(cell) for row in even[len(even) // 2 :] for cell in row.cells if cell)
    cut = (pair for row in even for pair in pairwise(row.cells) if '"' in pair[0])
    unbroken = not any(
        re.search(r' "[^"]+$', left) and re.match(r'[^"]+"( |$)', right) for left, right in cut
    )
    aligning = separator == SPACES or (separator == "\t" and len(even) < _EVEN_SHARE * len(rows))
    return length > 1, unbroken, numeric, numeric or not aligning, len(even)


def _parse(
    text: bytes, separator: str, width: int, start: int, dropped: Sequence[int]
) -> tuple[pl.DataFrame, pl.Series]:
    """The trimmed cells of `text`, less its comments, and the line of each row, counting from `start`."""
    if separator == SPACES:
        text = _single_spaces(text)
    quoted = b'"' in text
    padded = separator != SPACES and (b" " in text or (separator != "\t" and b"\t" in text))
    if quoted and padded and b' "' in text:
        text = _requoted(text, separator, start)
    try:
        cells = _read_csv(text, separator, width + 1)
    except pl.exceptions.ComputeError:
        cells = _read_csv(_requoted(text, separator, start), separator, width + 1)

    line = pl.int_range(start, start + pl.len())
    if quoted and cells.height < text.count(b"\n") + (not text.endswith(b"\n")):
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        line += breaks.cum_sum() - breaks
    lines = cells.select(line).to_series()
    if quoted or padded or not text.isascii():
        cells = trimmed(cells)

    too_long = cells.to_series(width).is_not_null()
    if any(mark[0].encode() in text and mark.encode() in text for mark in ("#", "%", *RULES)):
        # Unless spaces part it, a full row that starts like a comment is data: "# 4" may be its label.
        unlike_data = too_long | cells.to_series(width - 1).is_null() | (separator == SPACES)
        kept = ~(cells.to_series(0).str.contains(COMMENT).fill_null(False) & unlike_data)
        cells, lines, too_long = cells.filter(kept), lines.filter(kept), too_long.filter(kept)
    if too_long.any() and (long := lines.filter(too_long & ~lines.is_in(dropped))).len():
        raise ValueError(
            f"line {long[0]} has more cells than the {width} of the first row. "
            f"Correct it, or pass --drop-lines {long[0]} if it is not data"
        )
    return cells[:, :width], lines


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
    text = text.replace(b"\t", b" ").lstrip(b" ")
    letters = np.frombuffer(text, np.uint8)
    pieces = [letters[:1]]
    for start in range(0, len(letters), _BLOCK):
        block = letters[start : start + _BLOCK + 1]
        padding = (block[1:] == ord(" ")) & (block[:-1] <= ord(" "))
        pieces.append(block[1:][~padding] if padding.any() else block[1:])
    return text if sum(map(len, pieces)) == len(text) else b"".join(piece.data for piece in pieces)


def _requoted(text: bytes, separator: str, start: int) -> bytes:
    """`text` quoted by the book, as polars needs. Python's slower reader knows padded and stray quotes."""
    end = "\0"  # No text has it, so it is a record of its own unless a quote is still open.
    strict = io.StringIO()
    records = csv.reader(io.StringIO(f"{text.decode()}\n{end}"), delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):  # An open quote has made a cell too long.
        closed = takewhile(lambda cells: cells == [end] or end not in "".join(cells[-1:]), records)
        csv.writer(strict, delimiter=separator, lineterminator="\n").writerows(closed)
    written = strict.getvalue()
    if not written.endswith(f"{end}\n"):
        line = start + written.count("\n")
        raise ValueError(f"line {line} opens a quote that is never closed")
    return written.removesuffix(f"{end}\n").encode()
