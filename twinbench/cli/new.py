"""Write a starter file for your own function, or for your own problem.

A starter function has the right signature, and passes `twinbench verify` as written because it calls our
reference implementation. Replace that call with your algorithm.

Examples:

  twinbench new triangle-count --language c
  twinbench new --suite my_problem.py
"""

import argparse
import re
import shlex
from pathlib import Path

from twinbench.cli.starters import render, starter
from twinbench.cli.terminal import Outcome

_SUFFIXES = {"python": ".py", "c": ".c", "cpp": ".cpp", "r": ".R", "exec": ".py"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "problem",
        nargs="?",
        help="The problem that your function will solve. `twinbench list` shows the problems.",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="The file to write. By default it is my_PROBLEM, with the extension of the language.",
    )
    explanation = (
        "The language of the starter (default: python). For any other language choose exec, which writes a "
        "small program for you to translate."
    )
    parser.add_argument("--language", choices=list(_SUFFIXES), default="python", help=explanation)
    explanation = (
        "With a problem, this is the file that defines it. Without a problem, a starter for a problem of "
        "your own is written to this file."
    )
    parser.add_argument(
        "--suite", dest="suites", action="append", default=[], metavar="FILE", help=explanation
    )


def run(arguments: argparse.Namespace) -> Outcome:
    if arguments.problem:
        return _candidate(arguments)
    if len(arguments.suites) != 1 or arguments.out or arguments.language != "python":
        raise ValueError(
            "name a problem to get a starter function, or give only --suite NAME.py to get a starter suite"
        )
    return _suite(Path(arguments.suites[0]))


def _candidate(arguments: argparse.Namespace) -> Outcome:
    from twinbench.verification.catalogue import problem_named, using

    with using(arguments.suites):
        problem = problem_named(arguments.problem)
    suffix = _SUFFIXES[arguments.language]
    path = arguments.out or Path(f"my_{re.sub(r'[^A-Za-z0-9]', '_', problem.name)}{suffix}")
    text, candidate = starter(problem, arguments.language, path)
    options = [word for suite in arguments.suites for word in ("--suite", suite)]
    return _write(path, suffix, text, [problem.name, *options, "--candidate", candidate], candidate=candidate)


def _suite(path: Path) -> Outcome:
    from twinbench.verification.catalogue import problems

    name = "-".join(re.findall(r"[^\W_]+", path.stem)) or "mine"
    if any(name in (problem.name, problem.family) for problem in problems()):
        name = f"my-{name}"
    return _write(path, ".py", render("suite.py", problem=name), [name, "--suite", str(path)], problem=name)


def _write(path: Path, suffix: str, text: str, words: list[str], **facts: str) -> Outcome:
    from twinbench.core.writing import write_text

    if path.suffix != suffix:
        raise ValueError(f"{path} must end in {suffix}")
    if path.exists():
        raise ValueError(f"{path} exists already: name another file")
    write_text(path, text)
    command = shlex.join(["twinbench", "verify", *words])
    return Outcome(
        {"file": str(path), "path": str(path), **facts},
        lambda console: console.print(f"Wrote {path}. Check it with:\n  {command}", soft_wrap=True),
    )
