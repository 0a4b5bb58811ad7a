"""How the data commands hand over an answer: a table on the terminal, a file, a picture."""

import argparse
import csv
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from twinbench.cli.launch import speaks
from twinbench.cli.terminal import Outcome
from twinbench.core.writing import inert, whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from rich.console import Console

TABLES = (".csv", ".json")
PICTURES = (".png", ".svg", ".pdf")

_MOST_SHOWN = 100


@dataclass(frozen=True)
class Answer:
    """One result in each of its forms."""

    data: Mapping[str, Any]
    """As JSON."""
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    """As a table under `columns`."""
    notes: Sequence[str]
    draw: Callable[[ModuleType], "Figure"]
    """Is handed `twinbench.reports.pictures`, which is slow to import."""
    writers: Mapping[str, Callable[[Path], object]] = field(default_factory=dict)
    """For further formats, by suffix."""


def add_answer_arguments(parser: argparse.ArgumentParser, formats: Sequence[str] = TABLES) -> None:
    """Add ``--out``, for a file with a suffix among `formats`, and ``--draw``."""
    for flag, suffixes, what in (
        ("--out", formats, "Write the answer to"),
        ("--draw", PICTURES, "Draw the answer in"),
    ):
        parser.add_argument(
            flag,
            type=_ending(suffixes),
            metavar="FILE",
            help=f"{what} this file. Its name must end in one of {', '.join(suffixes)}.",
        )


def _ending(suffixes: Sequence[str]) -> Callable[[str], Path]:
    def path(text: str) -> Path:
        if Path(text).suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"{text} must end in one of {', '.join(suffixes)}")
        return Path(text)

    return path


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of the options `names` that the user gave. The Python functions hold the defaults."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def spare_inputs(arguments: argparse.Namespace, inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, to write over a folder or over one of `inputs` under any name."""
    existing = [path for path in inputs if path and path.exists()]
    for target in filter(None, (arguments.out, arguments.draw)):
        if target.is_dir():
            raise ValueError(f"{target} is a folder: name a file to write")
        if target.exists() and any(map(target.samefile, existing)):
            raise ValueError(f"{target} is an input, and would be overwritten: name another file to write")


def deliver(answer: Answer, arguments: argparse.Namespace) -> Outcome:
    """Write the files that were asked for, and return what to print."""
    data = {**answer.data, "notes": list(answer.notes)}
    writers: dict[str, Callable[[Path], object]] = {
        ".csv": lambda path: _write_csv(path, answer),
        ".json": lambda path: path.write_text(json.dumps(data) + "\n"),
        **dict.fromkeys(PICTURES, lambda path: _write_picture(path, answer)),
        **answer.writers,
    }
    for target in filter(None, (arguments.out, arguments.draw)) if speaks() else ():
        with whole(target) as draft:
            writers[target.suffix.lower()](draft)
    return Outcome(data, lambda console: _show(console, answer))


def _write_csv(path: Path, answer: Answer) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(map(inert, row) for row in (answer.columns, *answer.rows))


def _write_picture(path: Path, answer: Answer) -> None:
    from twinbench.reports import pictures

    answer.draw(pictures).savefig(path, dpi=150)


def _show(console: "Console", answer: Answer) -> None:
    from twinbench.cli.tables import show_table
    from twinbench.reports.document import Table

    show_table(
        console, Table("", answer.columns, [list(map(_shown, row)) for row in answer.rows[:_MOST_SHOWN]])
    )
    if len(answer.rows) > _MOST_SHOWN:
        console.print(
            f"... and {len(answer.rows) - _MOST_SHOWN:,} more rows. Use --out to write all of them to a file."
        )
    console.print("\n".join(answer.notes), soft_wrap=True)


def _shown(cell: Any) -> str:
    """A cell for a terminal, which would obey a control character."""
    if isinstance(cell, float):
        return f"{cell:.8g}" if abs(cell) < 1e8 or abs(cell) > 1e15 else f"{cell:.0f}"
    text = "" if cell is None else str(cell)
    return text if text.isprintable() else repr(text)
