"""Finds the two columns that hold the ends of the edges, or sees that a table is an adjacency matrix."""

import re
from collections.abc import Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
import polars as pl

from twinbench.core.arrays import Floats
from twinbench.core.files.layout import HEAD_ROWS, Row, is_word, numeric_places
from twinbench.core.files.options import Options
from twinbench.core.files.sheet import Sheet
from twinbench.core.files.source import listed

MOST_EDGE_COLUMNS = 4
"""Two ends, a weight and a time. More is a matrix, or lists of neighbours."""

_ROLES = (
    "source|src|from|tail|origin|parent|cause|sender",
    "target|dst|to|head|dest(ination)?|child|effect|receiver|recipient",
)
_PLACES = [("start", "end"), ("0$", "1$"), ("1$", "2$"), (r"(?<=[\W_])a$", r"(?<=[\W_])b$")]
"""How two names may differ that belong together. Times and scores come in such pairs too."""
_ATTRIBUTE = re.compile(
    r"(?i)(.*[\W_])?(weight|time(stamp)?|date(time)?|year|valid|rating|count|sign|cost|distance)([\W_].*)?"
)
_PERIOD = re.compile(r"(?i)t|(time[ _]?)?(step|day|week|month|season|round|period|wave|frame|snapshot|layer)")
_EDGE_NUMBER = re.compile(
    r"(?i)column 1|unnamed: 0|(edge|link|tie|pair|row|record|match|game)?[ _]?(id|index|no\.?|number|#)?"
)
_ARROW = r"^[-<>=→↔:|]+$"
_MOST_COMPARED = 12  # Columns among which to look for a better pair.
_SAMPLED = 100_000  # Rows in which the two ends of a graph of any size that we read share some labels.
_LEAST_OVERLAP = 0.12  # The two ends share more of their labels than this, even in most trees.
_LEAST_ORDERED = 20  # Fewer rows than this may be in order, or have no loop, by chance.
_BETTER = 2  # Times the overlap of the first two columns, at which another pair is as likely to be the ends.


class Matrix(NamedTuple):
    """A whole adjacency matrix, the same on every rank."""

    entries: Floats
    rows: list[str]
    columns: list[str]
    """The labels of the vertices: as written, or else their numbers from 1."""


def heads_edges(rows: Sequence[Row]) -> bool:
    """A header has the usual names of an edge's ends, or words above the numbers, or an index's blank."""
    first = rows[0].cells
    if rows[0].commented:
        return False
    below = {cell for row in rows[1:] for cell in row.cells}
    words = [cell for cell in first if is_word(cell) and cell not in below]
    tops = {first[place] for place in numeric_places(rows)}
    if len(first) > 2 and not first[0] and "" in tops:
        return True
    # Above node3 and node4, node1 and node2 are vertices too.
    unlike = [word for word in words[:_MOST_COMPARED] if not any(cell[:-1] == word[:-1] for cell in below)]
    return bool(_named_pairs(unlike, [_ROLES, *_PLACES])) or (bool(tops) and tops <= set(words))


def role_pairs(names: Sequence[str]) -> list[tuple[str, str]]:
    """The pairs of `names` such as ``source`` and ``target``, or ``from_id`` and ``to_id``."""
    with_roles = [name for name in names if re.search("|".join(_ROLES), name.lower())]
    return _named_pairs(with_roles[: 2 * _MOST_COMPARED], [_ROLES])


def _named_pairs(names: Sequence[str], patterns: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    def rest(pattern: str, name: str) -> str | None:
        stem, found = re.subn(pattern, "*", name.lower().lstrip("# "), count=1)
        return re.sub(r"[ _]?(node|vertex)?[ _]?(id)?$", "", stem) if found else None

    return [
        (a, b)
        for a, b in permutations(names, 2)
        if any((stem := rest(first, a)) and stem == rest(second, b) for first, second in patterns)
    ]


def end_columns(sheet: Sheet, names: list[str], options: Options) -> list[str]:
    """The two columns that the user or the header names as the ends, or else the first two that can be."""
    if len(names) < 2 or (options.columns and len(names) > 2):
        raise ValueError(f"{sheet.name}: an edge needs two columns, and it has {len(names)}: {listed(names)}")
    if options.columns:
        return names
    possible = [name for name in names if not _ATTRIBUTE.fullmatch(name)]
    if len(named := role_pairs(possible)) == 1 or tuple(possible[:2]) in named:
        ends = [name for name in names if name in named[0]]
    else:
        ends = names if possible == names and len(names) == 2 else _likely_ends(sheet, names, possible)
        _refuse_further_vertices(sheet, ends, possible[:_MOST_COMPARED])
    if others := [name for name in names if name not in ends]:
        sheet.notes.append(f"Left out {listed(others)}. To use other columns as the ends, pass --columns.")
    return ends


def _refuse_further_vertices(sheet: Sheet, ends: list[str], names: list[str]) -> None:
    """Refuse a third column of vertices, as under ``student,friend 1,friend 2``: its edges would be lost."""
    others = [name for name in names if name not in ends]
    if not others:
        return
    sample = sheet.gathered(sheet.sample(sheet.only([*ends, *others]), _SAMPLED)).cast(pl.String)
    vertices = pl.concat(sample[ends].get_columns()).unique().implode()
    stems = {_stem(name) for name in ends} if sheet.headed else set()
    for name in others:
        labels = sample[name].drop_nulls().unique()
        # Weights and times share numbers with the vertices, so only the header can show what numbers are.
        named = labels.cast(pl.Float64, strict=False).has_nulls()
        owner = (
            len(stems) == 1
            and name == names[0]
            and labels.len() == sample.height
            and not (_EDGE_NUMBER.fullmatch(name) or _PERIOD.fullmatch(name))
        )
        shared = (named or owner) and 2 * labels.is_in(vertices).sum() > labels.len()
        if shared or stems == {_stem(name)}:
            raise ValueError(
                f"{sheet.name}: {name!r} seems to hold vertices, as {ends[0]!r} and {ends[1]!r} do. If each "
                "row has a vertex and then its neighbours, "
                f"pass --adjacency lists{' --header' * sheet.headed}. "
                f"If each row is one edge, name its ends, as in {sheet.option('--columns', ends)}. "
                "If each row is a group whose members are all joined, give each pair a row of its own"
            )


def _stem(name: str) -> str:
    return name.rstrip("0123456789")


def _likely_ends(sheet: Sheet, names: list[str], possible: list[str]) -> list[str]:
    """The first two `possible` columns, unless another pair shares its labels more, as two ends do."""
    if len(possible) > 2 and sheet.is_index(possible[0]) and not sheet.is_index(possible[1]):
        possible = possible[1:]
    top = sheet.top(sheet.only(possible[:_MOST_COMPARED]), HEAD_ROWS).cast(pl.String)
    sample = sheet.gathered(sheet.sample(sheet.only(top.columns), _SAMPLED)) if top.width else top
    labels = {
        column.name: column.unique().drop_nulls().cast(pl.String).str.strip_suffix(".0")
        for place, column in enumerate(sample)
        if not top[column.name].str.contains(_ARROW).all() and (place < 2 or not _is_attribute(column))
    }
    first = list(labels)[:2]
    shared = {(a, b): int(labels[a].is_in(labels[b].implode()).sum()) for a, b in combinations(labels, 2)}

    def union(pair: tuple[str, str]) -> int:
        return max(1, labels[pair[0]].len() + labels[pair[1]].len() - shared[pair])

    def rivals(other: tuple[str, str], pair: tuple[str, str]) -> bool:
        """Small weights share their values with small labels, but add none to them."""
        overlap = shared[pair] / union(pair)
        better = shared[other] / union(other) > _BETTER * overlap and _BETTER * shared[other] >= shared[pair]
        return better and (overlap < _LEAST_OVERLAP or union(other) > union(pair))

    best = first
    if len(first) == 2:
        pair = first[0], first[1]
        others = [other for other in shared if rivals(other, pair)]
        best = list(max(others, key=shared.__getitem__, default=pair))
        later = tuple(labels)[1:3]
        if best == first and len(later) == 2 and not _belong_together(first, names):
            overlap, rival = (shared[each] / union(each) for each in (pair, later))
            if _belong_together(later, names) or _starts_with_times(sample[list(labels)[:3]], overlap, rival):
                best = list(later)
        if sheet.headed and shared[best[0], best[1]] and _belong_together(best, names):
            return best
        numbers = top[list(labels)].cast(pl.Float64, strict=False).to_numpy()
        two_named_sides = np.isnan(numbers[:, :2]).all() and not np.isnan(numbers[:, 2:]).any()
        steps = np.diff(np.nan_to_num(numbers[:, :2], posinf=0, neginf=0), axis=0)
        if len(labels) > 2 and len(steps) > 1 and (steps == 1).all(axis=0).tolist() == [True, False]:
            best = list(labels)[1:3]  # The first column may count the rows.
        plausible = shared[pair] or len(labels) == 2 or two_named_sides
        # Past its first column, a table of 0 and 1 holds entries of a matrix.
        entries = min(len(names), len(sample)) > 2 and all(
            labels[name].len() == 2 and set(labels[name]) == {"0", "1"} for name in list(labels)[1:]
        )
        if best == first and plausible and not entries and len(possible) <= MOST_EDGE_COLUMNS:
            return first
    places = ",".join(str(sheet.cells.columns.index(name) + 1) for name in [*dict.fromkeys(best + names)][:2])
    across = sheet.height() == 2 and len(names) > MOST_EDGE_COLUMNS
    raise ValueError(
        f"{sheet.name}: it is not clear which of the columns {listed(names, 5)} hold the ends of the edges. "
        + "Pass --adjacency ends if each of its two rows holds one end of every edge. " * across
        + f"If each row is an edge, name the two columns that hold the ends, as in --columns {places}. "
        "Otherwise pass --adjacency matrix --two-sided if the rows and the columns are different vertices, "
        "--adjacency matrix if they are the same, or --adjacency lists"
    )


def _belong_together(pair: Sequence[str], names: Sequence[str]) -> bool:
    """Whether `pair` is named like ``user1`` and ``user2``, and is no part of a longer series in `names`."""
    stems = list(map(_stem, names))
    return bool(_named_pairs(pair, _PLACES)) and stems.count(stems[names.index(pair[0])]) <= 2


def _starts_with_times(three: pl.DataFrame, overlap: float, rival: float) -> bool:
    """Whether the first of `three` columns may count weeks or steps, which look like small labels.

    The first two share the part `overlap` of their labels, and the last two the part `rival`. A time or a
    weight now and then equals the label beside it, and two ends seldom do.
    """
    first, second, third = three.cast(pl.String)
    if _PERIOD.fullmatch(first.name):
        return rival > 0
    if three.height < _LEAST_ORDERED or (second == third).any() or _BETTER * rival <= overlap:
        return False
    times, beside = (column.cast(pl.Float64, strict=False) for column in (first, second))
    in_order = not times.has_nulls() and times.is_sorted()
    # A sorted list of edges is in order too, but most often has the same one of its ends the lower.
    return (first == second).any() or (rival > overlap and in_order and (times < beside).n_unique() > 1)


def _is_attribute(column: pl.Series) -> bool:
    """Whether a later column is constant or has fractions, and so holds no vertices."""
    numbers = column.cast(pl.Float64, strict=False)
    return column.n_unique() == 1 or bool((numbers != numbers.floor()).any())


def evident_matrix(sheet: Sheet, names: list[str]) -> Matrix | None:
    """The table as an adjacency matrix, if it is one that could not well be a list of edges."""
    matrix = _as_matrix(sheet, names, asked=False)
    if matrix is None or role_pairs(names):
        return None
    entries, order = matrix.entries, len(matrix.rows)
    hollow = not entries.diagonal().any() and (order > MOST_EDGE_COLUMNS or (entries == entries.T).all())
    labelled_twice = len(names) > order and sheet.height() + sheet.headed > order
    return matrix if labelled_twice or (order > 2 and (hollow or np.isin(entries, (0, 1)).all())) else None


def required_matrix(sheet: Sheet, names: list[str]) -> Matrix:
    """The table as an adjacency matrix, which it must be."""
    if matrix := _as_matrix(sheet, names, asked=True):
        return matrix
    raise ValueError(
        f"{sheet.name}: its {sheet.height():,} rows of {len(names):,} cells are not an adjacency matrix. "
        "That must be square, with a label for each vertex or with no labels. Each entry must be a finite "
        "number or blank, so write 1 for a mark such as x"
    )


def _as_matrix(sheet: Sheet, names: list[str], *, asked: bool) -> Matrix | None:
    """The table as a square of numbers, with labels above it, beside it, both or neither."""
    headed = sheet.headed
    height, width = sheet.height() + headed, len(names)
    if abs(height - width) > 1 or width < 2:
        return None
    cells = sheet.gathered(sheet.cells[names]).cast(pl.String)
    top = names if headed else list(cells.row(0))
    left = [names[0]] * headed + cells.to_series().to_list()
    both = height == width and (headed or top[0] is None or is_word(top[0]))
    above, beside = both or height > width, both or width > height
    body = cells[int(above and not headed) :, int(beside) :]
    order, entries = body.width, body.fill_null("0").cast(pl.Float64, strict=False).to_numpy()
    columns = top[beside:] if above else left if beside else [str(place + 1) for place in range(order)]
    rows = left[above:] if beside else columns
    square = entries.shape == (order, order) and np.isfinite(entries).all()
    if not square or len(set(columns) - {None}) < order:
        return None
    if set(rows) == set(columns):
        return Matrix(entries, rows, columns)
    # R writes X1 above 1. Labels that differ may also be those of two sides, or of a list of edges.
    in_order = asked or (order > 2 and (entries == entries.T).all() and not entries.diagonal().any())
    return Matrix(entries, columns, columns) if in_order else None
