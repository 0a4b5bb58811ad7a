"""What a user can say about a file. Each field is the command-line option of the same name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

ALL_MEASURED = ""
"""What ``--bin`` stands for when it names no column."""


@dataclass(frozen=True)
class Options:
    """How to read a file. None leaves the matter to the reader, which refuses where two readings fit."""

    # Where the cells are.
    part: str | None = None
    encoding: str | None = None
    separator: str | None = None
    skip: int | None = None
    header: bool | None = None
    transpose: bool | None = None
    footer: int | None = None
    drop_lines: Sequence[int] = ()
    keep_lines: Sequence[int] = ()

    # Which of them count, and how they are written.
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    labels: Sequence[str] = ()
    missing: Sequence[str] = ()
    drop_missing: bool = False
    decimal: Literal[".", ","] | None = None

    # Points.
    scale: Literal["none", "standard", "robust"] | None = None
    measure: Sequence[str] = ()

    # Tables.
    continuous: bool | None = None
    bin: Sequence[str] = ()
    bins: int = 3
    states: Sequence[str] = ()
    counts: str | None = None
    spellings: Literal["merge", "keep"] | None = None

    # Graphs.
    vertex_names: bool = False
    adjacency: Literal["matrix", "lists", "ends"] | None = None
    weights: str | None = None
    two_sided: bool | None = None
