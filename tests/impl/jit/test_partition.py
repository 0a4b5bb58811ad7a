import threading

import numpy as np
import pytest

from twinbench.impl.jit import threads
from twinbench.impl.jit.partition import WorkPartition


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setattr(threads, "count", lambda: 3)


@pytest.mark.parametrize(("size", "wanted"), [(0, 1), (199, 1), (200, 2), (300, 3), (10**12, 3)])
def test_a_job_gets_a_thread_for_each_grain(size, wanted):
    assert WorkPartition(size, grain=100).threads == wanted


def test_a_small_job_is_one_call_on_the_callers_thread():
    calls = WorkPartition(199, grain=100).split(lambda *span: (*span, threading.get_ident()), 50)
    assert calls == [(0, 50, threading.get_ident())]


@pytest.mark.parametrize("length", [0, 1, 7, 8, 9, 100, 1001])
@pytest.mark.parametrize("step", [1, 8])
@pytest.mark.parametrize("size", [0, 3, 10**9])
def test_chunks_cover_the_range_once_and_start_on_a_step(size, step, length):
    chunks = WorkPartition(size, grain=1).split(range, length, step=step)
    assert [index for chunk in chunks for index in chunk] == list(range(length))
    assert all(chunk.start % step == 0 for chunk in chunks)
    assert all(chunks) or length == 0


def test_cuts_even_out_the_cost_and_leave_out_no_item():
    costs = np.arange(1000)
    partition = WorkPartition(2, grain=1)
    cuts = partition.cuts(np.cumsum(costs) - costs)
    shares = partition.in_turns(lambda start, stop: costs[start:stop].sum(), cuts)
    assert shares == pytest.approx([costs.sum() / 8] * 8, abs=2000)
    assert partition.total(lambda start, stop: stop - start, cuts) == 1000
