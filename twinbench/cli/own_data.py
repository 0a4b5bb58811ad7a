"""Reads a file of ``--data`` in the way that a problem's inputs call for."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from twinbench.cli.reading import read_data
from twinbench.core.families import FAMILIES
from twinbench.verification.inputs import Inputs
from twinbench.verification.inputs.draw import Data
from twinbench.verification.inputs.generator import Source
from twinbench.verification.problem import Problem

_READERS = {"points": "outliers", "table": "bayesnet", "graph": "graphs"}


def read_for(problems: Sequence[Problem], arguments: argparse.Namespace) -> Data:
    """The file of ``verify --data``, as the arrays that the generators of `problems` take parts of."""
    sources = _sources(problems)
    if not sources:
        raise ValueError(
            f"{arguments.problem} takes no --data, because its inputs are not points, a table or a graph"
        )
    if len({source.kind for _, source in sources}) > 1:
        raise ValueError(
            "--data needs the name of a problem, because the problem decides how the file is read"
        )
    source = sources[0][1]
    data = source.arrays(read_data(_READERS[source.kind], arguments.data, arguments)[0])
    if not any(inputs.can_take(data) for inputs, _ in sources):
        raise ValueError(f"{arguments.data} has too few rows or columns for {arguments.problem}")
    return data


def read_to_time(problem: Problem, path: Path, arguments: argparse.Namespace) -> tuple[Any, list[str]]:
    """What a benchmark's `from_data` takes, and notes on it. A problem of no known kind gets the path."""
    readers = (
        [problem.family]
        if problem.family in FAMILIES
        else [_READERS[each.kind] for _, each in _sources([problem])]
    )
    return read_data(readers[0], path, arguments) if readers else (path, [])


def _sources(problems: Sequence[Problem]) -> list[tuple[Inputs, Source]]:
    generators = [each.inputs for problem in problems for each in problem.properties]
    return [(each, each.source) for each in generators if isinstance(each, Inputs) and each.source]
