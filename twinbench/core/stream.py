"""The seeded random stream that both twins draw from.

A draw is a pure function of its key and its index (SplitMix64; Steele, Lea and Flood 2014), so it does not
matter which thread or rank makes it, or in what order. A draw also serves as the key of a stream of its own:
``draw(draw(seed, vertex), trial)``.

`draw` calls nothing, so it runs on NumPy arrays as it stands, and numba compiles it for single words.
"""

from typing import TypeVar

import numpy as np

from twinbench.core.arrays import Words

Word = TypeVar("Word", np.uint64, Words)

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


def draw(key: Word, index: Word) -> Word:
    """64 random bits: number `index` of the stream `key`. Arrays broadcast, and wrap without a warning."""
    bits = key + (index + np.uint64(1)) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))
