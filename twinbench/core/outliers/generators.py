"""The thesis's generated data sets. G2d and 10G2d are `normal` with one and ten million rows."""

import numpy as np

from twinbench.core.arrays import Floats

G3D_MEANS = ((0, 0, 0), (6, 0, 0), (0, 6, 6))
"""The thesis does not give its means. These keep the three clusters apart, with their tails touching."""


def normal(rows: int = 1_000_000, columns: int = 2, seed: int = 0) -> Floats:
    """Standard normal points; by default G2d."""
    return np.random.default_rng(seed).standard_normal((rows, columns))


def g3d(rows: int = 500_000, seed: int = 0) -> Floats:
    """Three unit normals in three columns, mixed evenly."""
    random = np.random.default_rng(seed)
    points = random.standard_normal((rows, 3))
    points += random.choice(np.array(G3D_MEANS), rows)
    return points


def poker(rows: int = 1_000_000, seed: int = 0, *, with_class: bool = False) -> Floats:
    """Hands of five cards from one deck, as (suit 1 to 4, rank 1 to 13) five times over.

    `with_class` adds the UCI Poker Hand class, from 0 (nothing) to 9 (royal flush), as an eleventh column.
    """
    decks = np.tile(np.arange(52, dtype=np.int8), (rows, 1))
    suits, ranks = np.divmod(np.random.default_rng(seed).permuted(decks, axis=1, out=decks)[:, :5], 13)
    hands = np.stack([suits, ranks], axis=2).reshape(rows, 10) + 1.0
    return np.column_stack([hands, _classes(suits, np.sort(ranks))]) if with_class else hands


def _classes(suits: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """The class of each hand, whose `ranks` rise from the ace, 0."""
    pairs = ((ranks[:, :, None] == ranks[:, None, :]).sum(axis=(1, 2)) - 5) // 2
    flush = (suits == suits[:, :1]).all(axis=1)
    ace_high = (ranks == (0, 9, 10, 11, 12)).all(axis=1)
    straight = ace_high | (np.diff(ranks) == 1).all(axis=1)
    best_first = [flush & ace_high, flush & straight, pairs == 6, pairs == 4, flush, straight]
    return np.select(best_first, [9, 8, 7, 6, 5, 4], default=pairs)
