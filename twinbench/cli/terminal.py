"""What a command hands back, and how it shows progress."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from twinbench.cli.launch import speaks
from twinbench.core.progress import Tell, silent

if TYPE_CHECKING:
    from rich.console import Console


class Outcome(NamedTuple):
    """A command's result, for programs and for people."""

    data: Mapping[str, Any]
    """What ``--json`` prints."""
    show: Callable[["Console"], None]
    """Prints it for people. The console reads no markup, so users' text stays text."""
    status: int = 0


SILENCE = Outcome({}, lambda console: None)
"""The outcome on a rank that does not speak."""


def console(*, stderr: bool = False) -> "Console":
    """A console that takes all text literally, and leaves lines in a log unbroken."""
    from rich.console import Console

    wide = None if (sys.stderr if stderr else sys.stdout).isatty() else 200
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=wide)


@contextmanager
def progress() -> Iterator[Tell]:
    """Show progress on standard error: a bar on a terminal, plain lines in a log."""
    if not speaks():
        yield silent
    elif not sys.stderr.isatty():
        yield _log
    else:
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=console(stderr=True), transient=True) as bar:
            task = bar.add_task("", total=None)

            def advance(doing: str, done: int = 0, total: int | None = None) -> None:
                bar.update(task, description=doing, completed=done, total=total)

            yield advance


def _log(doing: str, done: int = 0, total: int | None = None) -> None:
    print(doing if total is None else f"[{done}/{total}] {doing}", file=sys.stderr, flush=True)
