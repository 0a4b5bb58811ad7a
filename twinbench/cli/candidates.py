"""The options that name candidates, and the terms on which the gate tries them."""

import argparse
import ast
import itertools
from typing import TYPE_CHECKING, Any

from twinbench.cli.bounds import positive

if TYPE_CHECKING:
    from twinbench.verification.gate import Terms
    from twinbench.verification.problem import Contender, Problem


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("your own functions")
    add = group.add_argument
    add("--candidate", action="append", default=[], metavar="C", help="module:function or file.py:function")
    add(
        "--grid",
        action="append",
        default=[],
        type=_assignment,
        metavar="NAME=A,B",
        help="try each candidate with these values of a keyword argument",
    )
    add(
        "--mode",
        choices=("exact", "single-precision", "approximate"),
        default="exact",
        help="what the candidates promise (default: exact)",
    )
    add(
        "--waive",
        action="append",
        default=[],
        type=_assignment,
        metavar="PROPERTY=REASON",
        help="allow a known failure",
    )
    add("--small-limit", type=positive, default=10.0, metavar="S", help="seconds a call (default: 10)")
    add("--large-limit", type=positive, default=3.0, metavar="S", help="seconds a large input (default: 3)")
    add("--memory", type=positive, default=4.0, metavar="GB", help="memory of a contender (default: 4)")


def chosen(arguments: argparse.Namespace, problems: "list[Problem]") -> "list[Contender]":
    """One contender for each candidate and each point of the grid."""
    from twinbench.verification.candidate import candidate
    from twinbench.verification.problem import Mode

    if not arguments.candidate:
        if arguments.grid or arguments.waive or arguments.mode != Mode.EXACT:
            raise ValueError("--grid, --waive and --mode apply to candidates: name one with --candidate")
        return []
    if len(problems) != 1:
        raise ValueError(f"name the candidate's problem: one of {', '.join(each.name for each in problems)}")
    axes = [[(name, _value(text)) for text in values.split(",")] for name, values in arguments.grid]
    return [
        candidate(name, Mode(arguments.mode), dict(point))
        for name in dict.fromkeys(arguments.candidate)
        for point in itertools.product(*axes)
    ]


def terms(arguments: argparse.Namespace) -> "Terms":
    from twinbench.verification.child import GIGABYTE
    from twinbench.verification.gate import Terms

    memory = arguments.memory * GIGABYTE
    return Terms(arguments.small_limit, arguments.large_limit, memory, dict(arguments.waive))


def _assignment(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise argparse.ArgumentTypeError(f"{text!r} needs a name, then =, then some text")
    return name, value


def _value(text: str) -> Any:
    """A Python literal, or else the text itself."""
    try:
        return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError):
        return text.strip()
