import multiprocessing

import pytest

from twinbench.impl.jit import threads


def test_results_keep_the_order_of_the_items():
    assert threads.each(lambda item: item * item, range(200)) == [item * item for item in range(200)]


def test_a_failure_on_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        threads.each(lambda item: 1 // (item - 150), range(200))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_threads_work_after_a_fork():
    threads.each(abs, [-1, -2])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(threads.each, (abs, [-1, -2])).get(30) == [1, 2]
