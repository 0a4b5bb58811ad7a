from itertools import combinations

import numpy as np
import pytest

from twinbench.core.outliers import generators


@pytest.mark.parametrize("generate", [generators.normal, generators.g3d, generators.poker])
def test_the_seed_decides_the_points(generate):
    assert np.array_equal(generate(50, seed=1), generate(50, seed=1))
    assert not np.array_equal(generate(50, seed=1), generate(50, seed=2))


def test_g3d_has_unit_variance_about_three_means():
    points = generators.g3d(30_000)
    assert points.var(axis=0) == pytest.approx(1 + np.var(generators.G3D_MEANS, axis=0), rel=0.03)


def test_a_hand_is_five_different_cards():
    cards = generators.poker(2000).reshape(-1, 5, 2)
    assert set(map(tuple, cards.reshape(-1, 2))) == {(s, r) for s in range(1, 5) for r in range(1, 14)}
    assert not any((cards[:, a] == cards[:, b]).all(axis=1).any() for a, b in combinations(range(5), 2))


def test_classes_have_the_odds_of_poker():
    ways = np.array([1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5_108, 3_744, 624, 36, 4])
    expected = 100_000 * ways / ways.sum()
    counts = np.bincount(generators.poker(100_000, with_class=True)[:, 10].astype(int), minlength=10)
    assert np.all(np.abs(counts - expected) <= 4 * np.sqrt(expected) + 1)
