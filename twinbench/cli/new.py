"""Write a starter candidate that passes, for you to make your own."""

import argparse
import shlex
import textwrap
from pathlib import Path

from twinbench.cli.terminal import Outcome

_STARTER = '''\
"""A candidate for twinbench's problem {name}."""

from twinbench.verification.catalogue import reference


def solve({parameters}):
    """{contract}
    """
    # Your algorithm goes here. It need not import twinbench.
    return reference("{name}")({parameters})
'''


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("problem", help="one of those that `twinbench list` shows")
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: my_PROBLEM.py")


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.core.writing import write_text
    from twinbench.verification.catalogue import problem_named

    problem = problem_named(arguments.problem)
    path = arguments.out or Path(f"my_{problem.name.replace('-', '_')}.py")
    if path.suffix != ".py":
        raise ValueError(f"{path} must end in .py")
    if path.exists():
        raise ValueError(f"{path} exists already: name another file with --out")
    contract = textwrap.fill(problem.contract, 92, subsequent_indent="    ")
    write_text(
        path, _STARTER.format(name=problem.name, parameters=", ".join(problem.parameters), contract=contract)
    )
    candidate = f"{path}:solve"
    command = shlex.join(["twinbench", "verify", problem.name, "--candidate", candidate])
    return Outcome(
        {"file": str(path), "candidate": candidate},
        lambda console: console.print(f"Wrote {path}. Check it with:\n  {command}", soft_wrap=True),
    )
