"""Counts of the configurations that occur."""

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.bayesnet.table import Table
from twinbench.core.bayesnet.twin import Group


def configurations(table: Table, variables: Group) -> Ints:
    """Each row's configuration of `variables`. Only those that occur are numbered, from 0."""
    numbers = np.zeros(table.rows, np.int64)
    for variable in variables:
        _, numbers = np.unique(numbers * table.widths[variable] + table.codes[variable], return_inverse=True)
    return numbers


def counts(table: Table, variables: Group) -> Ints:
    """The number of rows in each configuration that occurs."""
    return np.bincount(configurations(table, variables))


def alike(table: Table, variables: Group) -> Ints:
    """For each row, the number of rows that agree with it on `variables`."""
    numbers = configurations(table, variables)
    return np.bincount(numbers)[numbers]


def representatives(table: Table, variables: Group) -> Ints:
    """One row from each configuration that occurs."""
    return np.unique(configurations(table, variables), return_index=True)[1]


def table_rows(codes: np.ndarray, states: Ints, parents: Group) -> Ints:
    """Each row's configuration among all those declared, with the last parent changing fastest."""
    numbers = np.zeros(codes.shape[1], np.int64)
    for parent in parents:
        numbers = numbers * states[parent] + codes[parent]
    return numbers
