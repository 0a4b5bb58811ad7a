"""The option that names a user's own suites."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from twinbench.verification.problem import Problem


def add_arguments(parser: argparse.ArgumentParser) -> None:
    explanation = (
        "Also load the problems that you define in this .py file or module. Repeat the option for several."
    )
    parser.add_argument("--suite", action="append", default=[], metavar="FILE", help=explanation)


@contextmanager
def in_use(arguments: argparse.Namespace) -> Iterator[None]:
    """Register the command's suites. What their code prints goes to standard error, and not into --json."""
    if not hasattr(arguments, "suite"):
        yield
        return
    from twinbench.verification.catalogue import using

    with using(arguments.suite), redirect_stdout(sys.stderr):
        yield


def own_problems(arguments: argparse.Namespace) -> "list[Problem]":
    """The problems of the command's suites, unless it names a problem itself."""
    from twinbench.verification.catalogue import problems_in

    return [] if getattr(arguments, "problem", None) else problems_in(arguments.suite)
