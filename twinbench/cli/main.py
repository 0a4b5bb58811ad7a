"""Check that your implementation of an algorithm is correct, and measure how fast it is.

twinbench tests your function (the candidate) against the definition of a problem, times it beside other
libraries, and writes reports. It comes with problems on Bayesian networks, distance outliers and graph
counts, and you can define your own.

To start, list the problems, write a starter file, and check it:

  twinbench list
  twinbench new triangle-count
  twinbench verify triangle-count --candidate my_triangle_count.py:solve

Run `twinbench COMMAND --help` to see the options of a command. The exit status is 0 on success, 1 if a check
fails, and 2 if the command or its input is not valid.
"""

import argparse
import atexit
import gc
import io
import json
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from twinbench.cli import launch, suites
from twinbench.cli.parser import BAD_INPUT, Parser, summary_of
from twinbench.cli.terminal import Outcome, console

COMMANDS = (
    *("run", "list", "new", "init", "verify", "bench", "study", "scale", "report", "compare", "reproduce"),
    *("outliers", "learn", "count", "estimate"),
)
"""Each is a module here, with ``add_arguments(parser)``, ``run(arguments)`` and its help as its docstring."""

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
"""Imports make about this many and free none. Searching them, then and at exit, is much of a small job."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = _parse(words)
    _log_to_standard_error()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A label may have letters that the locale lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        outcome, complaint = _attempt(arguments)
    except KeyboardInterrupt:
        if launch.speaks():
            advice = f". {launch.HOW_TO_RESUME}" if hasattr(arguments, "resume") else ""
            print(f"twinbench: interrupted{advice}", file=sys.stderr)
        return 128 + signal.SIGINT
    if launch.speaks():
        if complaint:
            print(f"twinbench: {complaint}", file=sys.stderr)
        try:
            if arguments.json:
                print(json.dumps(outcome.data if outcome else {"error": complaint}), flush=True)
            elif outcome:
                outcome.show(console())
        except OSError as error:
            print(f"twinbench: cannot write to standard output: {error.strerror}", file=sys.stderr)
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again at exit.
            return BAD_INPUT
    return outcome.status if outcome else BAD_INPUT


def _attempt(arguments: argparse.Namespace) -> tuple[Outcome | None, str | None]:
    """The outcome, or else what is wrong with the input on any rank."""
    outcome = complaint = None
    try:
        launch.world()
        with suites.in_use(arguments):
            outcome = arguments.run(arguments)
    except (ValueError, TypeError, OSError) as error:
        complaint = str(error)
    except Exception:
        launch.abort()
        raise
    complaint = launch.finish(complaint)
    return None if complaint else outcome, complaint


def _parse(words: list[str]) -> argparse.Namespace:
    """A command that has ``further`` gets the words that it does not know, since a suite may add options."""
    parser = _parser()
    arguments, unknown = parser.parse_known_args(words, argparse.Namespace(argv=words))
    if hasattr(arguments, "further"):
        arguments.further = unknown
    elif unknown:
        parser.prog += f" {arguments.command}"
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return arguments


def _parser() -> argparse.ArgumentParser:
    parser = Parser(prog="twinbench", description=__doc__)
    commands = parser.add_subparsers(
        title="commands", prog=parser.prog, dest="command", required=True, metavar="COMMAND"
    )
    for name in COMMANDS:
        module = import_module(f"twinbench.cli.{name}")
        command = commands.add_parser(name, help=summary_of(module.__doc__), description=module.__doc__)
        module.add_arguments(command)
        command.add_argument(
            "--json", action="store_true", help="Print the result as one JSON object, and print nothing else."
        )
        command.set_defaults(run=module.run)
    return parser


def _log_to_standard_error() -> None:
    log = logging.getLogger("twinbench")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO if launch.speaks() else logging.ERROR)
