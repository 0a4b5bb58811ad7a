"""Draws who hides, in 64 trials with each word.

A vertex hides if a uniform random fraction is below its p. The fraction is compared with p one binary digit
at a time, in all trials at once. Each digit decides half of the trials that are still tied, so a few draws
decide them all. The generator is counter-based, so the bits do not depend on how the work is shared.
"""

import numpy as np

from twinbench.core.arrays import Bools, Floats, Words
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.stream import draw

_ALL = np.uint64(2**64 - 1)


def hides(keys: Words, p: Floats, seed: int) -> Bools:
    hidden: Bools = hidden_words(keys, p, seed, 1, range(1), trials=np.uint64(1))[:, 0] != 0
    return hidden


def hidden_words(
    keys: Words, p: Floats, seed: int, half: int, words: range, trials: np.uint64 = _ALL
) -> Words:
    """Return ``[vertex, word]``, where bit t of word w is set if the vertex hides in trial 64 w + t.

    Only the bits of `trials` are drawn.
    """
    hidden = np.zeros((len(keys), len(words)), np.uint64)
    thresholds = np.full(len(keys), (p * 2.0**64).astype(np.uint64))
    stream = np.uint64(draw(np.uint64(seed), np.uint64(half)))
    _compare(stream, keys.copy(), thresholds, words.start, trials, np.empty(len(words), np.uint64), hidden)
    return hidden


@kernel
def _compare(
    stream: np.uint64,
    keys: Words,
    thresholds: Words,
    first: int,
    trials: np.uint64,
    tied: Words,
    hidden: Words,
) -> None:
    for vertex in range(len(keys)):
        key, rest, below = draw(stream, keys[vertex]), thresholds[vertex], hidden[vertex]
        for word in range(len(tied)):
            tied[word] = trials
        index, any_tied = 64 * first, _ALL
        while rest and any_tied:
            digit, any_tied = _ALL * (rest >> np.uint64(63)), np.uint64(0)
            for word in range(len(tied)):
                differs = draw(key, np.uint64(index + 64 * word)) ^ digit
                below[word] |= tied[word] & differs & digit
                tied[word] &= ~differs
                any_tied |= tied[word]
            rest <<= np.uint64(1)
            index += 1
