"""Recognises a column in which each cell lists the neighbours of a vertex, as in ``"Ann, Bo, Cy"``."""

import polars as pl

SEPARATOR = r"[,;|]"
_ITEM = r"""[^\s,;|\[\]{}()'"](?:[^,;|]*[^\s,;|\[\]{}()'"])?"""
"""Without the brackets and quotes of a list that Python or JSON wrote."""
_MOST_FORMS_OF_NAME = 3


def items(cells: pl.Expr) -> pl.Expr:
    """The list in each of `cells`."""
    return cells.str.extract_all(_ITEM)


def lists_vertices(cells: pl.Series, vertices: pl.Series) -> bool:
    """Whether most items in the `cells` that have several are `vertices`. Those of "Lee, Ann" are not."""
    several = cells.filter(cells.str.contains(SEPARATOR)).to_frame()
    found = several.select(items(pl.first()).explode()).to_series().drop_nulls()
    return 2 * found.is_in(vertices.implode()).sum() > found.len()


def lists_members(cells: pl.Series) -> bool:
    """Whether `cells` list groups that overlap, such as the authors of papers.

    Names such as "Lee, Ann" and "Austin, TX, USA" have commas too, but few different numbers of them.
    """
    groups = cells.drop_nulls().unique().to_frame().select(items(pl.first())).to_series()
    marked = cells.str.contains("[;|]").any() or groups.list.len().n_unique() > _MOST_FORMS_OF_NAME
    members = groups.explode().drop_nulls()
    return marked and 2 * members.is_duplicated().sum() > members.len()
