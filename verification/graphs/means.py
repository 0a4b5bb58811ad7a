"""Samples of a graph, and the exact mean over all of them."""

import zlib

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints


def visible(edges: Ints, hidden: Bools) -> Ints:
    return edges.compress(~(hidden[edges[:, 0]] & hidden[edges[:, 1]]), axis=0)


def every_sample(edges: Ints, vertices: int, p: float) -> tuple[list[Ints], Floats]:
    """The samples that a graph can give, and the chance of each."""
    chances: dict[bytes, float] = {}
    free, hidden = np.unique(edges), np.zeros(vertices, bool)
    for subset in range(2 ** len(free) if p else 1):
        hidden[free] = subset >> np.arange(len(free)) & 1
        sample, hiding = visible(edges, hidden).tobytes(), subset.bit_count()
        chances[sample] = chances.get(sample, 0.0) + p**hiding * (1 - p) ** (len(free) - hiding)
    samples = [np.frombuffer(sample, np.int64).reshape(-1, 2).copy() for sample in chances]
    return samples, np.array(list(chances.values()))


def seed_of(edges: Ints, *settings: float) -> int:
    """A seed below 2^30 that follows the input, so that inputs get independent tests that can be repeated."""
    return zlib.crc32(edges[:100].tobytes() + repr((len(edges), *map(float, settings))).encode()) >> 2
