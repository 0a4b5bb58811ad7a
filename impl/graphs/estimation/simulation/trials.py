"""Simulates an estimator with one bit for each vertex and trial.

A copy's weight depends only on the states of its vertices. So the weight of each combination is worked out
once, and `bit_counters` counts how many copies have each weight in each trial. No sample is ever built.

Threads and ranks take whole batches of trials. A trial's bits and the order of its additions do not depend on
its batch, so the estimates are the same to the last digit however the work is shared.
"""

from functools import partial
from itertools import product
from typing import Any

import numpy as np

from twinbench.core.arrays import Floats, Ints, Words
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import Pattern
from twinbench.core.graphs.twin import Experiment
from twinbench.core.ranks import Ranks
from twinbench.impl.graphs.adjacency import Adjacency, adjacency
from twinbench.impl.graphs.estimation.copies import VERTEX_COLUMNS, copies
from twinbench.impl.graphs.estimation.folds import Fold, folds_of
from twinbench.impl.graphs.estimation.simulation.bit_counters import WeightClasses, add_weights
from twinbench.impl.graphs.estimation.simulation.control_variates import FoldBits, add_control_variates
from twinbench.impl.graphs.estimation.simulation.hiding import hidden_words
from twinbench.impl.graphs.estimation.simulation.queries import known_words
from twinbench.impl.graphs.estimation.weights import Evidence, Rule, weights
from twinbench.impl.jit.decorators import inlined, kernel
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import BITS, LANES, load_at, store_at, zeroed_words

MAX_BATCH_BYTES = 1 << 24
"""This bounds the memory of one bit for each vertex and trial of a batch. Each batch lists the copies anew,
so it should not be small."""

# A vertex's condition in a trial. Bit 0 says that it hides in the first half, and bit 1 in the second.
_SHOWS, _HIDES_FIRST, _HIDES_SECOND, _HIDES_BOTH, _KNOWN = range(5)

_STATES = {
    Rule.UNION: [[_SHOWS, _HIDES_FIRST, _HIDES_SECOND], [_HIDES_BOTH]],
    Rule.THESIS: [[_KNOWN], [_SHOWS, _HIDES_FIRST], [_HIDES_SECOND, _HIDES_BOTH]],
    Rule.REUSE: [[_KNOWN, _SHOWS, _HIDES_SECOND], [_HIDES_FIRST], [_HIDES_BOTH]],
    Rule.CROSS_FITTED: [[_KNOWN], [_SHOWS], [_HIDES_FIRST], [_HIDES_SECOND], [_HIDES_BOTH]],
}
"""A state is a set of conditions that the rule cannot tell apart."""

_SAME_WEIGHT_BITS = 44
"""Weights that agree in this many leading bits differ by rounding alone."""


def simulate(graph: Graph, experiment: Experiment, trials: int, ranks: Ranks) -> Floats:
    lists = adjacency(graph)
    p = experiment.p[:, lists.originals] if experiment.p.shape[1] > 1 else experiment.p
    experiment = experiment._replace(p=p, keys=experiment.keys[lists.originals])
    chunks = -(-trials // BITS)
    mine = range(chunks * ranks.rank // ranks.size, chunks * (ranks.rank + 1) // ranks.size)
    largest = max(1, MAX_BATCH_BYTES // (BITS // 8 * max(1, graph.vertices)))
    partition = WorkPartition(len(mine), grain=1)
    spans = partition.spans(len(mine), partition.threads * -(-len(mine) // (largest * partition.threads)))
    batches = [mine[start:stop] for start, stop in spans if stop > start]
    estimates = partition.each(partial(_batch, graph, lists, experiment, trials), batches)
    return ranks.concatenate(np.concatenate([np.empty(0), *estimates]))[:trials]


def _batch(graph: Graph, lists: Adjacency, experiment: Experiment, trials: int, chunks: range) -> Floats:
    pattern, method, knows_hidden, p, keys, seed = experiment
    folds = folds_of(method, pattern)
    words = range(chunks.start * LANES, chunks.stop * LANES)
    nobody = np.zeros((1, len(words)), np.uint64)  # One row stands for all, which saves most of the memory.
    hidden = [
        ~nobody if np.all(p[half] == 1) else hidden_words(keys, p[half], seed, half, words) for half in (0, 1)
    ]
    totals, bits_by_fold = np.zeros((len(chunks), BITS)), []
    for fold in folds:
        order = -1 if fold.swaps_halves else 1
        first, second = hidden[::order]
        wanted = min(trials - 64 * words.start, totals.size)
        known = nobody
        if fold.budget:
            known = known_words(graph, lists, fold, knows_hidden, first, p[::order][0], wanted)
        planes = _planes(fold.rule, first, second, known)
        bits_by_fold.append(FoldBits(first, second, known, p[::order]))
        weights_use_hidden = knows_hidden and not fold.uses_control_variates
        classes, conditions, class_weights = _weight_classes(fold, pattern, weights_use_hidden, p[::order])
        for rows in copies(lists, pattern):
            if p.shape[1] > 1:
                own_p = p[::order, rows.T[: pattern.size]]
                weigh = partial(_weights, fold.rule, pattern, weights_use_hidden, p=own_p)
                class_weights = np.stack([weigh(each[:, None]) for each in conditions.T])
            add_weights(planes, rows, classes, class_weights, totals)
    if knows_hidden and folds[0].uses_control_variates:
        add_control_variates(lists, pattern, folds[0].rule, bits_by_fold, totals.reshape(-1, 64))
    return totals.ravel() / len(folds)


def _planes(rule: Rule, first: Words, second: Words, known: Words) -> Words:
    """Return ``[chunk, vertex, state, word]``. A chunk of trials lies together, to stay in the cache."""
    state_of = np.zeros(_KNOWN + 1, np.int64)
    for state, conditions in enumerate(_STATES[rule]):
        state_of[conditions] = state
    shape = second.shape[1] // LANES, len(second), len(_STATES[rule]), LANES
    planes = zeroed_words(int(np.prod(shape))).reshape(shape)
    _fill_planes(first, second, known, state_of, planes)
    return planes


@inlined
def _chunk_of(words: Words, vertex: int, chunk: int) -> Any:
    return load_at(words, min(vertex, len(words) - 1) * words.shape[1] + chunk * LANES)


@kernel
def _fill_planes(first: Words, second: Words, known: Words, state_of: Ints, planes: Words) -> None:
    chunks, vertices, states, _ = planes.shape
    for vertex in range(vertices):
        for chunk in range(chunks):
            a, b = _chunk_of(first, vertex, chunk), _chunk_of(second, vertex, chunk)
            is_known = _chunk_of(known, vertex, chunk)
            for condition in range(_KNOWN + 1):
                trials = is_known
                if condition != _KNOWN:
                    trials = ~is_known & (a if condition & _HIDES_FIRST else ~a)
                    trials &= b if condition & _HIDES_SECOND else ~b
                to = ((chunk * vertices + vertex) * states + state_of[condition]) * LANES
                store_at(planes, to, load_at(planes, to) | trials)


def _weight_classes(
    fold: Fold, pattern: Pattern, knows_hidden: bool, p: Floats
) -> tuple[WeightClasses, Ints, Floats]:
    """Group the outcomes by weight, leaving out 0. Also return an outcome and the weight of each class."""
    states = _STATES[fold.rule]
    outcomes = np.array(list(product(range(len(states)), repeat=pattern.size)))
    conditions = np.array([state[0] for state in states])[outcomes.T]
    if p.shape[1] > 1:  # Weights that agree at unrelated chances are the same function of the chances.
        p = np.random.default_rng(0).uniform(0.2, 0.8, (2, pattern.size, 1))
    p = np.broadcast_to(p.reshape(2, -1, 1), (2, pattern.size, 1))
    weight = _weights(fold.rule, pattern, knows_hidden, conditions, p)
    fraction, exponent = np.frexp(weight)
    rounded = np.ldexp(np.round(np.ldexp(fraction, _SAME_WEIGHT_BITS)), exponent)
    order = np.flatnonzero(weight)[np.argsort(rounded[weight != 0], kind="stable")]
    starts = np.flatnonzero(np.diff(rounded[order], prepend=np.nan, append=np.nan) != 0)
    padded = np.pad(outcomes[order], ((0, 0), (0, VERTEX_COLUMNS - pattern.size)), mode="edge")
    firsts = order[starts[:-1]]
    classes = WeightClasses(padded * LANES, starts, pattern.size - 1)
    return classes, conditions[:, firsts], weight[firsts, None]


def _weights(rule: Rule, pattern: Pattern, knows_hidden: bool, conditions: Ints, p: Floats) -> Floats:
    hidden = np.stack([conditions & _HIDES_FIRST != 0, conditions & _HIDES_SECOND != 0])
    seen = ~(hidden[:, pattern.ends[0]] & hidden[:, pattern.ends[1]])
    return weights(rule, pattern, Evidence(seen, conditions == _KNOWN, p, hidden if knows_hidden else None))
