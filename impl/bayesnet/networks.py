"""A network's probability tables: fitting them to data, sampling from them, and the likelihood of rows.

Sampling is ancestral: each variable is drawn after its parents, by inverting its cumulative distribution. The
kernels work on one column at a time, in blocks of rows, so their loops vectorise. A draw depends only on the
seed, the variable and the row, so the number of threads does not change a sample.

A pickled network names `sample`, so that function must stay in this module.
"""

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.arcs import Parents
from twinbench.core.bayesnet.dags import causal_order
from twinbench.core.bayesnet.network import Model
from twinbench.core.bayesnet.table import Table
from twinbench.impl.bayesnet.counting.contingency import BLOCK_ROWS, block_keys, dense_counts
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.stream import draw

SAMPLED_ROWS_PER_THREAD = 2**15
"""With fewer rows, a variable's kernel is as short as its call from Python, and threads wait for the GIL."""


def fit(table: Table, dag: Parents, ess: float) -> tuple[Floats, ...]:
    """Return the posterior mean of each family's table."""
    counts = dense_counts(table, [(*parents, child) for child, parents in enumerate(dag)], table.states)
    return tuple(
        _posterior_mean(own.reshape(-1, r), ess) for own, r in zip(counts, table.states, strict=True)
    )


def _posterior_mean(counts: Ints, ess: float) -> Floats:
    """It is uniform in a configuration that never occurs."""
    totals = counts.sum(axis=1, keepdims=True) + ess / len(counts)
    means = np.full(counts.shape, 1 / counts.shape[1])
    np.divide(counts + ess / counts.size, totals, out=means, where=totals >= 1)
    return means


def sample(model: Model, rows: int, seed: int) -> NDArray[np.int32]:
    """Return codes ``[variables, rows]``. Each thread draws all the variables for its own span of rows."""
    codes, states = np.empty((len(model.parents), rows), np.int32), model.states
    steps = []
    for variable in causal_order(model.parents):
        ends = np.cumsum(model.tables[variable], axis=1)
        steps.append((variable, np.array(model.parents[variable], np.int64), (ends / ends[:, -1:]).T.copy()))

    def fill(start: int, stop: int) -> None:
        buffer = np.empty(BLOCK_ROWS, np.uint32), np.empty(BLOCK_ROWS)
        for step in steps:
            _draw(codes, states, *step, np.uint64(seed), (start, stop), *buffer)

    partition = WorkPartition(rows, SAMPLED_ROWS_PER_THREAD)
    partition.split(fill, rows, partition.threads)
    return codes


def log_probabilities(model: Model, codes: NDArray[np.int32]) -> Floats:
    """Return ln P of each row. The logarithms are taken of the tables, which are smaller than the data."""
    total, states, buffer = np.zeros(codes.shape[1]), model.states, np.empty(BLOCK_ROWS, np.uint32)
    for child, (parents, table) in enumerate(zip(*model, strict=True)):
        with np.errstate(divide="ignore"):
            _add_entries(codes, states, np.array([*parents, child]), np.log(table).ravel(), buffer, total)
    return total


@py_callable
def _draw(
    codes: NDArray[np.int32],
    states: Ints,
    child: int,
    parents: Ints,
    ends: Floats,
    seed: np.uint64,
    span: tuple[int, int],
    buffer: NDArray[np.uint32],
    uniform: Floats,
) -> None:
    """Draw `child` in a span of rows. `ends` is its cumulative distribution, ``[states, configurations]``."""
    key = draw(seed, np.uint64(child))
    for start in range(span[0], span[1], len(buffer)):
        keys, drawn = buffer[: span[1] - start], codes[child, start:]
        block_keys(codes, parents, states, start, keys)
        for row in range(len(keys)):
            uniform[row], drawn[row] = (
                np.int64(draw(key, np.uint64(start + row)) >> np.uint64(11)) * 2.0**-53,
                0,
            )
        for state in range(len(ends) - 1):
            for row in range(len(keys)):
                drawn[row] += ends[state, keys[row]] <= uniform[row]


@py_callable
def _add_entries(
    codes: NDArray[np.int32],
    states: Ints,
    family: Ints,
    entries: Floats,
    buffer: NDArray[np.uint32],
    total: Floats,
) -> None:
    """Add to each row's `total` the one of `entries` that its configuration of `family` selects."""
    for start in range(0, len(total), len(buffer)):
        keys, sums = buffer[: len(total) - start], total[start:]
        block_keys(codes, family, states, start, keys)
        for row in range(len(keys)):
            sums[row] += entries[keys[row]]
