"""List the problems, and say what a function must do to solve each one.

For each problem this shows the function's arguments and what it must return (the contract), the
implementations that yours can be compared with (the contenders), and the inputs that are timed (the
workloads).
"""

import argparse
import textwrap
from typing import TYPE_CHECKING, Any

from twinbench.cli import suites
from twinbench.cli.terminal import Outcome

if TYPE_CHECKING:
    from rich.console import Console

    from twinbench.verification.problem import Problem


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "problem",
        nargs="?",
        help="Show only this problem or suite, with the properties that `twinbench verify` checks.",
    )
    suites.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.verification.catalogue import problems

    listed = [_describe(problem) for problem in problems(arguments.problem)]
    return Outcome({"problems": listed}, lambda console: _show(console, listed, bool(arguments.problem)))


def _describe(problem: "Problem") -> dict[str, Any]:
    from twinbench.benchmarks.catalogue import benchmarks_on

    benchmarks = benchmarks_on(problem)
    contenders = {
        each.name: each
        for each in (*problem.twins, *(c for benchmark in benchmarks for c in benchmark.contenders))
    }
    workloads = {each.name: each for benchmark in benchmarks for each in benchmark.workloads}
    return {
        "name": problem.name,
        "family": problem.family,
        "call": f"f({', '.join(problem.parameters)})",
        "contract": problem.contract,
        "properties": [{"name": each.name, "words": each.words} for each in problem.properties],
        "contenders": [
            {"name": name, "role": each.role, "missing": each.missing} for name, each in contenders.items()
        ],
        "races": [benchmark.name for benchmark in benchmarks],
        "workloads": [
            {"name": name, "source": each.source, "quick": each.quick} for name, each in workloads.items()
        ],
    }


def _show(console: "Console", listed: list[dict[str, Any]], properties: bool) -> None:
    for problem in listed:
        contenders = (
            each["name"] + " (not installed)" * bool(each["missing"]) for each in problem["contenders"]
        )
        paragraphs = [problem["contract"], f"Contenders: {', '.join(contenders)}"]
        if problem["races"]:
            paragraphs.append(f"Benchmarks: {', '.join(problem['races'])}")
            paragraphs.append(f"Workloads: {', '.join(each['name'] for each in problem['workloads'])}")
        if properties:
            paragraphs += [f"{each['name']}: {each['words']}" for each in problem["properties"]]
        console.print(f"{problem['name']}  {problem['call']}", style="bold")
        for paragraph in paragraphs:
            console.print(
                textwrap.fill(
                    paragraph, min(console.width, 110), initial_indent="  ", subsequent_indent="    "
                )
            )
        console.print()
