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

_READERS = {"points": "outliers", "table": "bayesnet", "measurements": "bayesnet", "graph": "graphs"}


def read_for(problems: Sequence[Problem], arguments: argparse.Namespace) -> Data:
    """The file of ``verify --data``, as the arrays that the generators of `problems` take parts of."""
    sources = _sources(problems)
    if not sources:
        raise ValueError(
            f"{arguments.problem} takes no --data, because its inputs are not points, a table or a graph"
        )
    kinds = {source.kind: source for _, source in sources}
    if len(readers := {_READERS[kind] for kind in kinds}) > 1:
        raise ValueError(
            "--data needs the name of a problem, because the problem decides how the file is read"
        )
    if len(kinds) == 1:
        read = read_data(readers.pop(), arguments.data, arguments, "measurements" in kinds)[0]
        (source,) = kinds.values()
    else:  # The file goes to the problems on its own kind of table.
        read = read_data(readers.pop(), arguments.data, arguments, continuous=None)[0]
        source = kinds["measurements" if read.dtypes.iloc[0].kind == "f" else "table"]
    data = source.arrays(read)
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
    return read_data(readers[0], path, arguments, is_continuous(problem)) if readers else (path, [])


def is_continuous(problem: Problem) -> bool:
    return any(source.kind == "measurements" for _, source in _sources([problem]))


def _sources(problems: Sequence[Problem]) -> list[tuple[Inputs, Source]]:
    generators = [each.inputs for problem in problems for each in problem.properties]
    return [(each, each.source) for each in generators if isinstance(each, Inputs) and each.source]
