"""Each operation against NumPy. As a script, it checks the processor that the environment names."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from twinbench.impl.jit import vectors as v
from twinbench.impl.jit.intersections import PROBES, SET_LANES, is_among
from twinbench.impl.jit.logarithm import log
from twinbench.impl.jit.processor import FEATURES, PROCESSOR
from twinbench.impl.jit.vectors import view

random = np.random.default_rng(0)


@numba.njit
def on_floats(x, out):
    a, b = v.load(x, 0), v.load_at(x, (1, 0))
    v.store(out, 0, (1 - a) * b + a / 3.0 - -b)
    v.store(out, 1, v.where((a <= b) & (a != 0), v.sqrt(v.maximum(a, b * b)), -1.0))
    v.store(out, 2, v.rint(v.minimum(a, v.splat_at(x, 1, 2)) * 10))
    v.store(out, 3, v.load_columns(x, 2, 5))
    v.store(out, 4, v.lane_numbers(np.float64))
    v.store(out, 5, v.multiply_add(a, v.splat_for(x, 2), b))
    v.store(out, 6, log(v.load(x, 2)))
    return v.to_bits(a > b), v.any_lane(a == b), v.least_across(a), v.sum_across(a), v.lane(b, 3)


def test_floats_get_the_bits_that_numpy_gives():
    x, out = random.normal(size=(3, 8)), np.empty((7, 8))
    x[2] = [2.3e-308, 1e-9, 0.7071, 1, 1 + 1e-12, 1.4142, 77, 1.7e308]
    a, b, c = x
    bits, any_equal, least, total, fourth = on_floats(x, out)
    assert_array_equal(out[0], (1 - a) * b + a / 3 + b)
    assert_array_equal(out[1], np.where(a <= b, np.sqrt(np.maximum(a, b * b)), -1))
    assert_array_equal(out[2], np.rint(np.minimum(a, b[2]) * 10))
    assert_array_equal(out[3:6], [[*c[5:], 0, 0, 0, 0, 0], range(8), 2 * a + b])
    assert_allclose(out[6], np.log(c), rtol=5e-16)
    assert (bits, any_equal, least, fourth) == ((a > b) @ 2 ** np.arange(8), False, a.min(), b[3])
    assert total == pytest.approx(a.sum())


@numba.njit
def on_integers(x, out):
    a, b = v.load_at(x, 0, 4), v.load_at(x, 4, 4)
    unsigned = view(a, np.uint32)
    v.store(out, 0, (a >> 3) ^ ~b << 1 | 5)
    v.store(out, 1, view(unsigned >> 3, np.int32))
    v.store(out, 2, v.astype(v.from_bits(0b0110, 4), np.int32) + view(v.popcounts(unsigned), np.int32))
    v.store(out, 3, v.pair_products(view(a, np.int16), view(b, np.int16)))
    v.store(out, 4, v.astype(v.astype(a, np.float64) / 2, np.int32))
    first, second, third, fourth = v.transposed((a, b, a + b, v.splat(np.int32(7), 4)))
    v.store(out, 5, first - second)
    v.store(out, 6, third - fourth)
    return v.to_bits(a < 9), v.to_bits(unsigned < 9), v.least_across(a), v.least_across(unsigned)


def test_integers_keep_their_signedness():
    x, out = (
        np.array([[-70001, 8, 123456, -1], [5, -300000, 99, 65537]], np.int32),
        np.empty((7, 4), np.int32),
    )
    a, b = x
    assert on_integers(x, out) == (0b1011, 0b0010, -70001, 8)
    unsigned, columns = a.view(np.uint32), np.array([a, b, a + b, [7] * 4]).T
    assert_array_equal(out[:2], [(a >> 3) ^ ~b << 1 | 5, unsigned >> 3])
    assert_array_equal(out[2], np.bitwise_count(unsigned) + np.array([0, 1, 1, 0]))
    assert_array_equal(out[3], (a.view(np.int16).astype(int) * b.view(np.int16)).reshape(4, 2).sum(axis=1))
    assert_array_equal(out[4:], [np.trunc(a / 2), columns[0] - columns[1], columns[2] - columns[3]])


@numba.njit
def on_sets(entries, probes):
    return v.to_bits(is_among(v.load_at(entries, 0, SET_LANES), probes, 1))


def test_sets_are_intersected():
    for _ in range(50):
        entries, probes = (random.permutation(30)[:count].astype(np.uint32) for count in (SET_LANES, 18))
        assert on_sets(entries, probes) == np.isin(entries, probes[1 : 1 + PROBES]) @ 2 ** np.arange(
            SET_LANES
        )


@pytest.mark.parametrize(
    "mistake",
    [
        lambda x: v.store(x, 0, v.splat(1)),
        lambda x: v.load(x[::2], 0),
        lambda x: v.load(x, 0) + v.splat(np.float32(1)),
        lambda x: v.splat(1) * 0.5,
    ],
    ids=["another dtype", "a strided array", "two types", "a fraction among integers"],
)
def test_what_would_give_wrong_bits_is_refused(mistake):
    with pytest.raises(numba.TypingError):
        numba.njit(mistake)(np.zeros(16))


@pytest.mark.parametrize(("name", "features"), [("generic", ""), ("haswell", "+avx2,+fma")])
def test_other_processors_get_the_same_answers(name, features):
    if not all(feature in FEATURES for feature in features.split(",")):
        pytest.skip(f"this processor cannot run code for {name}")
    environment = os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}
    assert subprocess.check_output([sys.executable, __file__], env=environment, text=True).strip() == name


if __name__ == "__main__":
    test_floats_get_the_bits_that_numpy_gives()
    test_integers_keep_their_signedness()
    test_sets_are_intersected()
    print(PROCESSOR)
