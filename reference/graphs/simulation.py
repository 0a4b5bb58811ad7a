"""Hides and estimates, one trial at a time."""

import numpy as np

from twinbench.core.arrays import Bools, Floats, Words
from twinbench.core.graphs.crawl import Halves
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.twin import Experiment, Observations
from twinbench.core.ranks import Ranks
from twinbench.core.stream import draw
from twinbench.reference.graphs.estimators import estimate
from twinbench.reference.graphs.queries import spend_queries

BLOCK = 1024
"""The 64 draws of this many vertices are held at once."""


def hides(keys: Words, p: Floats, seed: int, half: int = 1, trial: int = 0) -> Bools:
    streams = draw(draw(np.array([seed], np.uint64), np.array([half], np.uint64)), keys)
    word, bit = divmod(trial, 64)
    indices = np.arange(64 * word, 64 * word + 64, dtype=np.uint64)
    fractions = np.empty(len(keys), np.uint64)
    for start in range(0, len(keys), BLOCK):
        digits = draw(streams[start : start + BLOCK, None], indices) >> np.uint64(bit) & np.uint64(1)
        fractions[start : start + BLOCK] = np.packbits(digits).view(">u8")
    hidden: Bools = (p == 1) | (fractions < (p % 1 * 2.0**64).astype(np.uint64))
    return hidden


def simulate(graph: Graph, experiment: Experiment, trials: int, ranks: Ranks) -> Floats:
    return np.array([_trial(graph, experiment, trial) for trial in range(trials)])


def _trial(graph: Graph, experiment: Experiment, trial: int) -> float:
    pattern, method, knows_hidden, p, keys, seed = experiment
    hidden = np.stack([hides(keys, p[half], seed, half, trial) for half in (0, 1)])
    seen = ~(hidden[:, graph.edges[:, 0]] & hidden[:, graph.edges[:, 1]])
    nobody = np.zeros_like(hidden)
    halves = Halves(graph, seen, nobody, p, hidden if knows_hidden else None)
    known = spend_queries(halves, pattern, method, graph.degrees.item)
    return estimate(Observations(halves, list(map(graph.vertex_mask, known)), nobody[0]), pattern, method)
