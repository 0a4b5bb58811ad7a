"""Scores every set of variables as if it were a single variable, for the exact search.

This assumes a score that is equal on equivalent DAGs. A family's score is then the score of the set of its
members, less that of its parents, so 2^V sets stand in for V 2^(V−1) families. The sets are visited depth
first, and each is counted in one pass, by refining the partition of the set without its last variable.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.bayesnet.counting.dataset import Dataset
from twinbench.impl.bayesnet.counting.row_partition import (
    CELLS,
    HAS_INDICES,
    STATUS,
    Counts,
    Indices,
    RowPartition,
    refine,
    stride,
    tabulate,
)
from twinbench.impl.bayesnet.scores.formulas import Formula, family_score
from twinbench.impl.bayesnet.scores.log_gamma import TermCache, thread_term_cache
from twinbench.impl.jit.decorators import jit_only, py_callable

_VARIABLES_PER_TASK = 13
"""One task scores all subsets of this many variables. Each choice among the other variables is another task,
which a thread can take."""


class _Stack(NamedTuple):
    """For each depth of the search, the place of its variable, and the fields of its `RowPartition`."""

    places: Ints
    status: Ints
    indices: Indices
    sizes: Counts


def subset_scores(data: Dataset, formula: Formula, max_size: int) -> Floats:
    """Return the score of each set, indexed by its bit mask. Sets of more than `max_size` are left at 0."""
    scores = np.zeros(2**data.variables)
    order = np.argsort(-data.encoded.widths, kind="stable")  # The last variables are counted most often.
    head = max(0, len(order) - _VARIABLES_PER_TASK)

    def task(subset: int) -> None:
        chosen = order[:head][subset >> np.arange(head) & 1 > 0]
        if len(chosen) <= max_size:
            variables = np.append(chosen, order[head:])
            cells, depths = data.buffers.cells, len(variables) + 1
            stack = _Stack(
                np.zeros(depths, np.int64),
                np.zeros((depths, len(STATUS)), np.int64),
                np.zeros((depths, len(cells.indices)), np.uint32),
                np.zeros((depths, len(cells.sizes)), np.int32),
            )
            stack.status[0, [CELLS, HAS_INDICES]], stack.sizes[0, 0] = 1, data.rows
            _score_sets(cells, stack, formula, thread_term_cache(), variables, len(chosen), max_size, scores)

    data.workers(len(scores)).each(task, range(2**head))
    return scores


@py_callable
def _score_sets(
    cells: RowPartition,
    stack: _Stack,
    formula: Formula,
    cache: TermCache,
    variables: Ints,
    fixed: int,
    max_size: int,
    scores: Floats,
) -> None:
    """Score the subsets of `variables` that hold all of the first `fixed`."""
    rows, places, depth = cells.rows, stack.places, 0
    status, indices, sizes = cells.status, cells.indices, cells.sizes
    while depth >= 0:
        place = places[depth]
        if place == len(variables) or depth == max_size or (depth < fixed and place > depth):
            depth -= 1
            places[max(depth, 0)] += 1
            continue
        _copy(stack.status[depth], stack.indices[depth], stack.sizes[depth], status, indices, sizes)
        tabulate(cells, variables, place, place + 1)
        counts = cells.table[: stride(status) * rows.widths[variables[place]]]
        if place < len(variables) - 1:
            refine(cells, variables[place], depth + 1 < max_size)
            counts, below = sizes[: status[CELLS]], depth + 1
            _copy(status, indices, sizes, stack.status[below], stack.indices[below], stack.sizes[below])
        subset, log_states = 0, 0.0
        for member in places[: depth + 1]:
            subset |= 1 << variables[member]
            log_states += rows.log_states[variables[member]]
        if depth + 1 >= fixed:
            scores[subset] = family_score(formula, cache, counts, stack.sizes[0, :1], 0.0, log_states)
        depth += 1
        places[depth] = place + 1


@jit_only
def _copy(
    status: Ints, indices: Indices, sizes: Counts, to_status: Ints, to_indices: Indices, to_sizes: Counts
) -> None:
    for entry in range(len(status)):
        to_status[entry] = status[entry]
    for row in range(len(indices)):
        to_indices[row] = indices[row]
    for cell in range(stride(status)):
        to_sizes[cell] = sizes[cell]
