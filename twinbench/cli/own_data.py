"""Reads the file of ``verify --data`` as the arrays that a problem's generators take parts of."""

import argparse
from collections.abc import Sequence

import numpy as np

from twinbench.cli.reading import read_data
from twinbench.verification.inputs import Inputs
from twinbench.verification.inputs.draw import Data
from twinbench.verification.problem import Problem

_READERS = {"points": "outliers", "table": "bayesnet", "graph": "graphs"}


def read_for(problems: Sequence[Problem], arguments: argparse.Namespace) -> Data:
    generators = [each.inputs for problem in problems for each in problem.properties]
    sources = [(each, each.source) for each in generators if isinstance(each, Inputs) and each.source]
    kinds = {source.kind for _, source in sources}
    if not kinds:
        raise ValueError(f"{arguments.problem} takes no --data: its inputs are no points, table or graph")
    if len(kinds) > 1:
        raise ValueError("--data needs the name of a problem, which says how to read the file")
    kind = kinds.pop()
    read, _ = read_data(_READERS[kind], arguments.data, arguments)
    if kind == "table":
        codes = np.column_stack([column.cat.codes for _, column in read.items()]).astype(np.int64)
        data: Data = codes, np.array([len(column.cat.categories) for _, column in read.items()], np.int64)
    else:
        data = (np.ascontiguousarray(read),)
    if not any(inputs.can_take(data) for inputs, _ in sources):
        raise ValueError(f"{arguments.data} has too few rows or columns for {arguments.problem}")
    return data
