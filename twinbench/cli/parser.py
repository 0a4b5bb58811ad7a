"""An argument parser that keeps the paragraphs and examples of its help, and prints once under MPI."""

import argparse
import sys
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NoReturn

from twinbench.cli import launch

BAD_INPUT = 2
_WIDTH = 78


def summary_of(description: str | None) -> str:
    """The first paragraph."""
    return (description or "").partition("\n\n")[0]


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def add_usage(
        self,
        usage: str | None,
        actions: Iterable[argparse.Action],
        _groups: object,
        prefix: str | None = None,
    ) -> None:
        """Some commands have forty options, which would fill the first screen. They are listed below it."""
        needed = [each for each in actions if each.required or not each.option_strings]
        super().add_usage(usage, [*needed, argparse.Action([], "options", nargs="?")], [], prefix)


class Parser(argparse.ArgumentParser):
    """In `description`, an indented paragraph is an example, whose lines are left as they are."""

    def __init__(self, description: str | None, **settings: Any) -> None:
        paragraphs = (
            each if each.startswith(" ") else textwrap.fill(each, _WIDTH, break_on_hyphens=False)
            for each in (description or "").split("\n\n")
        )
        super().__init__(
            description="\n\n".join(paragraphs),
            formatter_class=_Formatter,
            add_help=False,
            **settings,
        )
        self.add_argument("-h", "--help", action="help", help="Show this help and exit.")

    def print_help(self, file: Any = None) -> None:
        if launch.speaks():
            super().print_help(file)

    def error(self, message: str) -> NoReturn:
        """The ranks wait for each other, since a launcher ends them all as soon as one has failed."""
        with suppress(OSError, ValueError):  # The usage error is reported even if MPI cannot start.
            launch.world()
        if launch.speaks():
            advice = f"Run `{self.prog} --help` to see the options."
            print(f"{self.prog}: error: {message}\n{advice}", file=sys.stderr, flush=True)
        launch.finish(message)
        self.exit(BAD_INPUT)
