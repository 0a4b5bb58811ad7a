"""Simulates an estimator with one bit for each vertex and trial.

Threads and ranks take whole batches of trials. A trial's bits and the order of its additions do not depend on
its batch, so the estimates are the same to the last digit however the work is shared.
"""

from functools import partial
from itertools import product
from typing import Any

import numpy as np

from twinbench.core.arrays import Floats, Ints, Words
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.legs import Leg
from twinbench.core.graphs.patterns import Pattern
from twinbench.core.graphs.twin import Experiment
from twinbench.core.graphs.weights import Evidence, Rule, weights
from twinbench.core.ranks import Ranks
from twinbench.impl.graphs.adjacency import Adjacency, adjacency
from twinbench.impl.graphs.copies import VERTICES, copies
from twinbench.impl.graphs.hiding import hidden_words
from twinbench.impl.graphs.spending import settled_words
from twinbench.impl.graphs.steadying import Luck, steady
from twinbench.impl.graphs.tally import Classes, tally
from twinbench.impl.jit.decorators import inlined, kernel
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import BITS, LANES, load_at, store_at, zeroed_words

BATCH_BYTES = 1 << 24
"""Of one plane for all vertices in a batch. Each batch lists the copies anew, so it should not be small."""

# What can befall a vertex in a trial. Bit 0 says that it hides in the first half, and bit 1 in the second.
_SHOWN, _FIRST, _SECOND, _BOTH, _SETTLED = range(5)

_STATES = {
    Rule.UNION: [[_SHOWN, _FIRST, _SECOND], [_BOTH]],
    Rule.THESIS: [[_SETTLED], [_SHOWN, _FIRST], [_SECOND, _BOTH]],
    Rule.REUSE: [[_SETTLED, _SHOWN, _SECOND], [_FIRST], [_BOTH]],
    Rule.CROSSED: [[_SETTLED], [_SHOWN], [_FIRST], [_SECOND], [_BOTH]],
}
"""A state is a set of fates that the rule cannot tell apart."""

_SAME_WEIGHT_BITS = 44
"""Weights that agree in this many leading bits differ by rounding alone."""


def simulate(graph: Graph, experiment: Experiment, trials: int, ranks: Ranks) -> Floats:
    lists = adjacency(graph)
    p = experiment.p[:, lists.names] if experiment.p.shape[1] > 1 else experiment.p
    experiment = experiment._replace(p=p, keys=experiment.keys[lists.names])
    chunks = -(-trials // BITS)
    mine = range(chunks * ranks.rank // ranks.size, chunks * (ranks.rank + 1) // ranks.size)
    largest = max(1, BATCH_BYTES // (BITS // 8 * max(1, graph.vertices)))
    partition = WorkPartition(len(mine), grain=1)
    spans = partition.spans(len(mine), partition.threads * -(-len(mine) // (largest * partition.threads)))
    batches = [mine[start:stop] for start, stop in spans if stop > start]
    estimates = partition.each(partial(_batch, graph, lists, experiment, trials), batches)
    return ranks.concatenate(np.concatenate([np.empty(0), *estimates]))[:trials]


def _batch(graph: Graph, lists: Adjacency, experiment: Experiment, trials: int, chunks: range) -> Floats:
    pattern, legs, told, p, keys, seed = experiment
    words = range(chunks.start * LANES, chunks.stop * LANES)
    nobody = np.zeros((1, len(words)), np.uint64)  # One row stands for all, which saves most of the memory.
    hidden = [
        ~nobody if np.all(p[half] == 1) else hidden_words(keys, p[half], seed, half, words) for half in (0, 1)
    ]
    totals, lucks = np.zeros((len(chunks), BITS)), []
    for leg in legs:
        order = -1 if leg.swapped else 1
        first, second = hidden[::order]
        live = min(trials - 64 * words.start, totals.size)
        settled = settled_words(graph, lists, leg, told, first, p[::order][0], live) if leg.budget else nobody
        planes = _planes(leg.rule, first, second, settled)
        lucks.append(Luck(first, second, settled, p[::order]))
        aware = told and not leg.steadied
        classes, fates, common = _classes(leg, pattern, aware, p[::order])
        for rows in copies(lists, pattern):
            if p.shape[1] > 1:
                own_p = p[::order, rows.T[: pattern.size]]
                common = np.stack(
                    [_weights(leg.rule, pattern, aware, fate[:, None], own_p) for fate in fates.T]
                )
            tally(planes, rows, classes, common, totals)
    if told and legs[0].steadied:
        steady(lists, pattern, legs[0].rule, lucks, totals.reshape(-1, 64))
    return totals.ravel() / len(legs)


def _planes(rule: Rule, first: Words, second: Words, settled: Words) -> Words:
    """``[chunk, vertex, state, word]``: a chunk of trials lies together, so that it stays in the cache."""
    state_of = np.zeros(_SETTLED + 1, np.int64)
    for state, fates in enumerate(_STATES[rule]):
        state_of[fates] = state
    shape = second.shape[1] // LANES, len(second), len(_STATES[rule]), LANES
    planes = zeroed_words(int(np.prod(shape))).reshape(shape)
    _sort_fates(first, second, settled, state_of, np.full(LANES, 2**64 - 1, np.uint64), planes)
    return planes


@inlined
def _chunk_of(words: Words, vertex: int, chunk: int) -> Any:
    return load_at(words, min(vertex, len(words) - 1) * words.shape[1] + chunk * LANES)


@kernel
def _sort_fates(
    first: Words, second: Words, settled: Words, state_of: Ints, ones: Words, planes: Words
) -> None:
    chunks, vertices, states, _ = planes.shape
    for vertex in range(vertices):
        for chunk in range(chunks):
            a, b = _chunk_of(first, vertex, chunk), _chunk_of(second, vertex, chunk)
            known, every = _chunk_of(settled, vertex, chunk), load_at(ones, 0)
            for fate in range(_SETTLED + 1):
                trials = known
                if fate != _SETTLED:
                    trials = (
                        (known ^ every)
                        & (a if fate & _FIRST else a ^ every)
                        & (b if fate & _SECOND else b ^ every)
                    )
                to = ((chunk * vertices + vertex) * states + state_of[fate]) * LANES
                store_at(planes, to, load_at(planes, to) | trials)


def _classes(leg: Leg, pattern: Pattern, told: bool, p: Floats) -> tuple[Classes, Ints, Floats]:
    """The outcomes that weigh anything, and for each class one outcome's fates and its weight."""
    states = _STATES[leg.rule]
    outcomes = np.array(list(product(range(len(states)), repeat=pattern.size)))
    fates = np.array([state[0] for state in states])[outcomes.T]
    if p.shape[1] > 1:  # Weights that agree at unrelated chances are the same function of the chances.
        p = np.random.default_rng(0).uniform(0.2, 0.8, (2, pattern.size, 1))
    weight = _weights(
        leg.rule, pattern, told, fates, np.broadcast_to(p.reshape(2, -1, 1), (2, pattern.size, 1))
    )
    fraction, exponent = np.frexp(weight)
    rounded = np.ldexp(np.round(np.ldexp(fraction, _SAME_WEIGHT_BITS)), exponent)
    order = np.flatnonzero(weight)[np.argsort(rounded[weight != 0], kind="stable")]
    starts = np.flatnonzero(np.diff(rounded[order], prepend=np.nan, append=np.nan) != 0)
    padded = np.pad(outcomes[order], ((0, 0), (0, VERTICES - pattern.size)), mode="edge")
    firsts = order[starts[:-1]]
    return Classes(padded * LANES, starts, pattern.size - 1), fates[:, firsts], weight[firsts, None]


def _weights(rule: Rule, pattern: Pattern, told: bool, fates: Ints, p: Floats) -> Floats:
    hidden = np.stack([fates & _FIRST != 0, fates & _SECOND != 0])
    seen = ~(hidden[:, pattern.ends[0]] & hidden[:, pattern.ends[1]])
    return weights(rule, pattern, Evidence(seen, fates == _SETTLED, p, hidden if told else None))
