"""List the problems, and say what a function must do to solve each one.

Name a problem to see the function's arguments and what it must return (the contract), the implementations
that yours can be compared with (the contenders), the inputs that are timed (the workloads), and the claims
that `twinbench verify` checks (the properties).
"""

import argparse
import textwrap
from itertools import groupby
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
        help="Describe this problem, or each problem of this suite. By default, each problem gets one line.",
    )
    suites.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.verification.catalogue import problems

    listed = [_describe(problem) for problem in problems(arguments.problem)]
    show = _show_in_full if arguments.problem else _show_names
    return Outcome({"problems": listed}, lambda console: show(console, listed))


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


def _show_names(console: "Console", listed: list[dict[str, Any]]) -> None:
    width = max(len(problem["name"]) for problem in listed)
    for suite, problems in groupby(listed, lambda problem: problem["family"]):
        console.print(suite, style="bold")
        for problem in problems:
            console.print(f"  {problem['name']:{width}}  {problem['call']}", soft_wrap=True)
    console.print("Run `twinbench list PROBLEM` to see what a function must return.")


def _show_in_full(console: "Console", listed: list[dict[str, Any]]) -> None:
    for problem in listed:
        contenders = (
            each["name"] + " (not installed)" * bool(each["missing"]) for each in problem["contenders"]
        )
        paragraphs = [problem["contract"], f"Contenders: {', '.join(contenders)}"]
        if problem["races"]:
            paragraphs.append(f"Benchmarks: {', '.join(problem['races'])}")
            paragraphs.append(f"Workloads: {', '.join(each['name'] for each in problem['workloads'])}")
        paragraphs += [f"Property {each['name']}: {each['words']}" for each in problem["properties"]]
        console.print(f"{problem['name']}  {problem['call']}", style="bold")
        for paragraph in paragraphs:
            console.print(
                textwrap.fill(
                    paragraph, min(console.width, 110), initial_indent="  ", subsequent_indent="    "
                )
            )
        console.print()
