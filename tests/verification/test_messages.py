import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Pipe

import numpy as np
import pytest

from twinbench.verification import messages


def passed(value):
    ours, theirs = Pipe()
    with ours, theirs, ThreadPoolExecutor(1) as pool:
        pool.submit(messages.send, ours, messages.packed(value))
        return messages.receive(theirs).value()


def test_arrays_arrive_as_a_plain_pickle_would_bring_them():
    large = np.arange(60_000.0).reshape(300, 200)
    frozen = np.frombuffer(large.tobytes())
    arrays = [large, large.T, large[::2], large[:2], large[:0], large > 5, frozen, large.astype("M8[s]")]
    for got, wanted in zip(passed(arrays), pickle.loads(pickle.dumps(arrays, 5)), strict=True):
        np.testing.assert_array_equal(got, wanted, strict=True)
        assert (got.strides, got.flags.writeable) == (wanted.strides, wanted.flags.writeable)


def test_a_large_array_takes_memory_only_where_it_arrives():
    array = np.ones(10**6)
    tracemalloc.start()
    try:
        assert passed(array).sum() == 10**6
        assert tracemalloc.get_traced_memory()[1] < 1.2 * array.nbytes
    finally:
        tracemalloc.stop()


def test_a_sender_that_dies_within_an_array_is_noticed():
    ours, theirs = Pipe()
    with ours:
        ours.send((b"", [100]))
    with theirs, pytest.raises(EOFError):
        messages.receive(theirs)
