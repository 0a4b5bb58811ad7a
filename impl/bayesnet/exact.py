"""The best DAG, by dynamic programming over subsets (Silander and Myllymäki 2006).

An equivalent score of a family is the difference of the scores of two sets, so each set is counted once, by
splitting the cells of the set without its last variable.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.impl.bayesnet.cells import COUNT, NUMBERED, STATE, Counts, Numbers, split, stride, tabulate
from twinbench.impl.bayesnet.counter import Tools
from twinbench.impl.bayesnet.gains import Scorer
from twinbench.impl.bayesnet.terms import Rule, family_score
from twinbench.impl.jit.decorators import jit_only, py_callable

_JOB_VARIABLES = 13
"""A job scores the subsets of this many variables, so that there are jobs enough to share among threads."""


class Levels(NamedTuple):
    """The fields of `Cells` that hold a numbered split of the rows, for each depth of a search."""

    state: Ints
    numbers: Numbers
    sizes: Counts


def exact(scorer: Scorer) -> Bools:
    """The best DAG. In a tie, each subset ends in its first variable that can, with few parents."""
    size, tie = scorer.counter.variables, scorer.tie
    best, totals = _best_families(scorer, _set_scores(scorer)), np.zeros(2**size)
    _best_networks(best, totals)
    dag, left = np.zeros((size, size), bool), 2**size - 1

    def members(subset: int) -> list[int]:
        return [variable for variable in range(size) if subset >> variable & 1]

    def family(child: int, subset: int) -> float:
        return float(best[child, _without(subset, child)])

    while left:
        sink = next(v for v in members(left) if totals[left ^ 1 << v] + family(v, left) >= totals[left] - tie)
        left ^= 1 << sink
        parents = left
        for parent in members(left):
            if family(sink, parents ^ 1 << parent) >= family(sink, left) - tie:
                parents ^= 1 << parent
        dag[members(parents), sink] = True
    return dag


def _set_scores(scorer: Scorer) -> Floats:
    """For each set, as a bit mask, its score as one variable. Sets too large for any family keep 0."""
    counter, most = scorer.counter, scorer.constraints.max_parents + 1
    rows, scores = counter.rows, np.zeros(2**counter.variables)
    order = np.argsort(-rows.widths, kind="stable")  # The last variables are counted most often.
    head = max(0, len(order) - _JOB_VARIABLES)

    def job(subset: int) -> None:
        chosen = order[:head][subset >> np.arange(head) & 1 > 0]
        if len(chosen) <= most:
            variables = np.append(chosen, order[head:])
            tools, depths = counter.room.tools, len(variables) + 1
            levels = Levels(
                np.zeros((depths, len(STATE)), np.int64),
                np.zeros((depths, len(tools.cells.numbers)), np.uint32),
                np.zeros((depths, len(tools.cells.sizes)), np.int32),
            )
            levels.state[0, [COUNT, NUMBERED]], levels.sizes[0, 0] = 1, rows.total
            _score_sets(tools, levels, scorer.rule, variables, len(chosen), most, scores)

    counter.each(job, range(2**head))
    return scores


@py_callable
def _score_sets(
    tools: Tools, levels: Levels, rule: Rule, variables: Ints, fixed: int, most: int, scores: Floats
) -> None:
    """Depth first through the sets that begin with `fixed` variables."""
    cells, rows, path = tools.cells, tools.cells.rows, tools.lists[0]
    depth = path[0] = 0
    while depth >= 0:
        place = path[depth]
        if place == len(variables) or depth == most or (depth < fixed and place > depth):
            depth -= 1
            path[max(depth, 0)] += 1
            continue
        _copy(
            levels.state[depth],
            levels.numbers[depth],
            levels.sizes[depth],
            cells.state,
            cells.numbers,
            cells.sizes,
        )
        tabulate(cells, variables, place, place + 1)
        counts = cells.table[: stride(cells.state) * rows.widths[variables[place]]]
        if place < len(variables) - 1:
            split(cells, variables[place], depth + 1 < most)
            counts, below = cells.sizes[: cells.state[COUNT]], depth + 1
            _copy(
                cells.state,
                cells.numbers,
                cells.sizes,
                levels.state[below],
                levels.numbers[below],
                levels.sizes[below],
            )
        subset, log_states = 0, 0.0
        for member in path[: depth + 1]:
            subset, log_states = (
                subset | 1 << variables[member],
                log_states + rows.log_states[variables[member]],
            )
        if depth + 1 >= fixed:
            scores[subset] = family_score(rule, tools.memo, counts, levels.sizes[0, :1], 0.0, log_states)
        depth += 1
        path[depth] = place + 1


@jit_only
def _copy(
    state: Ints, numbers: Numbers, sizes: Counts, to_state: Ints, to_numbers: Numbers, to_sizes: Counts
) -> None:
    for index in range(len(state)):
        to_state[index] = state[index]
    for row in range(len(numbers)):
        to_numbers[row] = numbers[row]
    for cell in range(stride(state)):
        to_sizes[cell] = sizes[cell]


def _best_families(scorer: Scorer, set_scores: Floats) -> Floats:
    """``[child, subset of the others]``: the best score with parents from the subset."""
    constraints, size = scorer.constraints, scorer.counter.variables
    best, subsets = np.empty((size, 2 ** (size - 1))), np.arange(2 ** (size - 1), dtype=np.uint32)
    parents, bits = np.bitwise_count(subsets), 1 << np.arange(size - 1, dtype=np.uint32)

    def fill(child: int) -> None:
        halves = set_scores.reshape(-1, 2, 2**child)
        best[child] = (halves[:, 1] - halves[:, 0]).ravel() - scorer.rule.penalty * parents
        needed, barred = (
            bits[np.delete(arcs[:, child], child)].sum()
            for arcs in (constraints.required, ~constraints.allowed)
        )
        best[child, (subsets & (needed | barred) != needed) | (parents > constraints.max_parents)] = -np.inf
        _spread(best[child])

    scorer.counter.each(fill, range(size), 2**size)
    return best


@py_callable
def _spread(scores: Floats) -> None:
    """Replace each subset's score by the best among its own subsets."""
    bit = 1
    while bit < len(scores):
        for subset in range(len(scores)):
            scores[subset] = max(scores[subset], scores[np.uint64(subset & ~bit)])
        bit *= 2


@py_callable
def _best_networks(best: Floats, totals: Floats) -> None:
    """The best score of a DAG on each subset: one of its variables is a sink."""
    for subset in range(1, len(totals)):
        totals[subset] = -np.inf
        for sink in range(len(best)):
            if subset >> sink & 1:
                totals[subset] = max(
                    totals[subset], totals[subset ^ 1 << sink] + best[sink, _without(subset, sink)]
                )


@py_callable
def _without(subset: int, variable: int) -> int:
    """`subset` as a mask over the other variables."""
    return subset & ((1 << variable) - 1) | subset >> (variable + 1) << variable
