"""Renders a document's tables as LaTeX that fits an ``article`` page, and needs only booktabs.

Widths are worked out from Computer Modern's own. Text that is too wide wraps, a table that is still too wide
is split into several that repeat its first columns, and one that is too long is continued.
"""

import functools
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.font_manager import get_font
from matplotlib.ft2font import LoadFlags

from twinbench.reports.document import Cell, Document, Table, Tone

_LINE = 38.5
"""The width of the text in ems of ``\\footnotesize``. It is no less at 10, 11 or 12 points."""
_GAP = 0.8
"""Ems between two columns."""
_PAGE = 42
"""The lines of a table that fit a page at 12 points, with its rules."""
_CAPTION_LINE = 22.0
"""The ems of a caption, whose type is larger, that take the room of one such line."""
_LONGEST_WORD = 7.0
"""Ems. A longer word may be broken anywhere."""
_SHORTEST_LINE_OF_PROSE = 12.0
_BOLD, _UNKNOWN_WIDTH = 1.2, 1.0
_POINTS = 100
"""The size at which letters are measured."""
_SPREAD = "±\N{NO-BREAK SPACE}"
"""What stands between a mean and its standard deviation."""
_FLOATS = 16
"""LaTeX holds few floats at once, and text between them may never come to place them."""

_SIGNS = (
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", "\N{NO-BREAK SPACE}": "~"}
    | {"×": r"$\times$", "µ": r"$\mu$", "−": "$-$", "≤": r"$\le$", "≥": r"$\ge$", "·": r"$\cdot$"}
    | {"ε": r"$\varepsilon$", "λ": r"$\lambda$", "Λ": r"$\Lambda$", "²": "$^2$", "³": "$^3$", "±": r"$\pm$"}
    | {"→": r"$\to$", "√": r"$\surd$", "∞": r"$\infty$", "≈": r"$\approx$", "…": r"\dots{}", '"': "''"}
    | {"“": "``", "”": "''", "‘": "`", "’": "'", "–": "--", "—": "---", "†": r"\dag{}", "§": r"\S{}"}
    | {sign: f"$\\{unicodedata.name(sign).split()[-1].lower()}$" for sign in "αβγδζηθικμνξπρστυφχψω"}
    | {sign: f"$\\{unicodedata.name(sign).split()[-1].title()}$" for sign in "ΓΔΘΞΠΣΦΨΩ"}
    | dict(
        zip(
            "ßæÆøØłŁœŒ",
            (f"\\{name}{{}}" for name in ("ss", "ae", "AE", "o", "O", "l", "L", "oe", "OE")),
            strict=True,
        )
    )
)
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


class _Column(NamedTuple):
    """Its widths in ems."""

    place: int
    least: float
    most: float


def latex(document: Document) -> str:
    """Every table, each ready to paste into a paper that loads booktabs."""
    floats = [text for block in document.walk() if isinstance(block, Table) for text in _floats(block)]
    pages = ("\n".join(floats[start : start + _FLOATS]) for start in range(0, len(floats), _FLOATS))
    return "% These tables need \\usepackage{booktabs}.\n" + "\\clearpage\n".join(pages)


def _floats(table: Table) -> Iterator[str]:
    header, *rows = (
        [cell._replace(text=_printable(cell.text)) for cell in row]
        for row in ([*map(Cell, table.header)], *table.cells)
    )
    caption = _breakable(Cell(_printable(table.caption)), _SHORTEST_LINE_OF_PROSE)
    for columns in _side_by_side(
        [_column(place, cells) for place, cells in enumerate(zip(header, *rows, strict=True))], table.keys
    ):
        widths = _widths(columns)
        stacked = any(
            _SPREAD in row[each.place].text and _wraps(row[each.place], width)
            for row in rows
            for each, width in zip(columns, widths, strict=True)
        )
        top, *body = (_row(row, columns, widths, stacked) for row in (header, *rows))
        for lines in _pages(
            body, _PAGE - top[1] - _lines(Cell(f"Table 10: {table.caption} (continued)"), _CAPTION_LINE)
        ):
            opening = [
                r"\begin{table}[htbp]",
                rf"\caption{{{caption}}}",
                r"\smallskip\centering\footnotesize",
            ]
            opening += [
                rf"\setlength{{\tabcolsep}}{{{_GAP / 2}em}}",
                rf"\begin{{tabular}}{{@{{}}{'l' * len(columns)}@{{}}}}",
            ]
            heading = [top[0], r"\midrule"] if any(table.header) else []
            yield "\n".join(
                [
                    *opening,
                    r"\toprule",
                    *heading,
                    *lines,
                    r"\bottomrule",
                    r"\end{tabular}",
                    r"\end{table}",
                    "",
                ]
            )
            caption = caption.removesuffix(" (continued)") + " (continued)"


def _column(place: int, cells: Sequence[Cell]) -> _Column:
    most = max(map(_width, cells))
    words = (_width(cell._replace(text=word)) for cell in cells for word in cell.text.split(" "))
    # Beyond its longest word, a column of long text needs some width, or its rows would be very tall.
    prose = min(max(map(_width, cells[1:]), default=0) / 4, _SHORTEST_LINE_OF_PROSE)
    return _Column(place, max(min(max(words), _LONGEST_WORD), prose), most)


def _side_by_side(columns: Sequence[_Column], keys: int) -> list[list[_Column]]:
    """As few groups of about one size as fit the line, each led by the first `keys` columns."""
    first, rest = list(columns[:keys]), columns[keys:]
    if _room([*first, *sorted(rest, key=lambda each: each.least)[-1:]]) < 0:
        return _side_by_side(columns, keys - 1)
    for size in (math.ceil(len(rest) / count) for count in range(1, len(rest) + 1)):
        groups = [[*first, *rest[start : start + size]] for start in range(0, len(rest), size)]
        if all(_room(group) >= 0 for group in groups):
            return groups
    return [first]


def _room(columns: Sequence[_Column]) -> float:
    return _LINE - _GAP * (len(columns) - 1) - sum(each.least for each in columns)


def _widths(columns: Sequence[_Column]) -> list[float]:
    """Each column's least, and a share of the room. Those that need little to stay unwrapped come first."""
    room, widths = _room(columns), {}
    for served, column in enumerate(sorted(columns, key=lambda each: each.most - each.least)):
        more = min(column.most - column.least, room / (len(columns) - served))
        widths[column], room = column.least + more, room - more
    return [widths[each] for each in columns]


def _wraps(cell: Cell, width: float) -> bool:
    return _width(cell) > width + 1e-9


def _row(
    cells: Sequence[Cell], columns: Sequence[_Column], widths: Sequence[float], stacked: bool
) -> tuple[str, int]:
    """Its source, and about how many lines it takes. If `stacked`, every spread stands below its mean."""
    texts, lines = [], 1
    for column, width in zip(columns, widths, strict=True):
        cell = cells[column.place]
        parts = (
            [cell._replace(text=each) for each in re.split(f" (?={_SPREAD})", cell.text)]
            if stacked
            else [cell]
        )
        wraps = len(parts) > 1 or _wraps(cell, width)
        text = r"\\".join(map(_breakable, parts)) if wraps else _escaped(cell.text)
        text = rf"\textbf{{{text}}}" if cell.tone is Tone.STRONG and text else text
        texts.append(rf"\parbox[t]{{{width:.2f}em}}{{\raggedright {text}\strut}}" if wraps else text)
        lines = max(lines, sum(_lines(part, width) for part in parts))
    return " & ".join(texts) + r" \\", lines


def _lines(cell: Cell, width: float) -> int:
    lines, used = 1, 0.0
    for word in cell.text.split(" "):
        length = _width(cell._replace(text=word))
        if used and used + length > width + 1e-9:
            lines, used = lines + 1, 0.0
        lines += int(length / width) if length > width + 1e-9 else 0
        used += length + _advance(" ")
    return lines


def _pages(rows: Sequence[tuple[str, int]], room: int) -> Iterator[list[str]]:
    page, used = list[str](), 0
    for text, lines in rows:
        if page and used + lines > room:
            yield page
            page, used = [], 0
        page.append(text)
        used += lines
    yield page


def _breakable(cell: Cell, longest: float = _LONGEST_WORD) -> str:
    """A long word gets places to break, of which those after a mark are preferred."""

    def broken(word: str) -> str:
        if _width(cell._replace(text=word)) <= longest:
            return _escaped(word)
        return "".join(_escaped(sign) + rf"\penalty{900 if sign.isalnum() else 0}{{}}" for sign in word)

    return " ".join(map(broken, cell.text.split(" ")))


def _printable(text: str) -> str:
    """On one line, and with its number in place of a character that pdfLaTeX's own fonts lack."""
    text = re.sub(r"[ \t\r\n]+", " ", unicodedata.normalize("NFC", text)).strip()
    return "".join(sign if _command(sign) else f"(U+{ord(sign):04X})" for sign in text)


def _escaped(text: str) -> str:
    return re.sub(r"(?<![^ ])-(?=\d)", "$-$", "".join(map(_command, text)))


@functools.cache
def _command(sign: str) -> str:
    if sign in _SIGNS or (sign.isascii() and sign.isprintable()):
        return _SIGNS.get(sign, sign)
    letter, *marks = list(unicodedata.normalize("NFD", sign))
    accented = letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS
    return f"\\{_ACCENTS[marks[0]]}{{{letter}}}" if accented else ""


def _width(cell: Cell) -> float:
    """In ems. A hyphen before a number is set as a minus sign."""
    signs = re.sub(r"(?<![^ ])-(?=\d)", "+", cell.text)
    return sum(map(_advance, signs)) * (_BOLD if cell.tone is Tone.STRONG else 1)


@functools.cache
def _advance(sign: str) -> float:
    sign = {"±": "+", "×": "+", "−": "+", "\N{NO-BREAK SPACE}": " "}.get(sign, sign)
    if not (sign.isascii() and (sign.isalnum() or sign in " .,:;()+-=/%")):
        return _UNKNOWN_WIDTH
    font = _computer_modern()
    advance: float = font.load_char(ord(sign), LoadFlags.NO_HINTING).linearHoriAdvance / 2**16 / _POINTS
    return advance + 0.12 * (sign in ".:;")  # TeX widens the space after these.


def _computer_modern() -> Any:
    font = get_font(Path(matplotlib.get_data_path(), "fonts/ttf/cmr10.ttf"))
    font.set_size(_POINTS, 72)
    return font
