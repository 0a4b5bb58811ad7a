import signal
import threading

import numpy as np
import pytest

from twinbench import bayesnet, graphs, outliers
from twinbench.impl.jit import threads
from twinbench.impl.jit.interrupts import Abandoned, checkpoint


def clique(vertices):
    return np.column_stack(np.triu_indices(vertices, 1))


def points(rows, columns):
    return np.random.default_rng(0).random((rows, columns))


def measurements(questions):
    """Answers that all follow one hidden trait, so that no few of them separate two others."""
    noise = np.random.default_rng(0).normal(size=(30_000, 1 + questions))
    return noise[:, :1] + noise[:, 1:]


def survey(questions):
    return np.digitize(measurements(questions), [-1, 1])


@pytest.fixture
def interrupt_after():
    """Act as Ctrl-C does once the process has computed for so many seconds."""
    theirs = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    yield lambda seconds: signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, theirs)


@pytest.mark.parametrize(
    ("call", "caller"),
    [
        (lambda large: graphs.count(clique(1500 if large else 9), "4-clique"), "_cliques_from"),
        (lambda large: graphs.count(clique(1500 if large else 9), "square"), "_squares_from"),
        (lambda large: outliers.top(points(300_000 if large else 99, 2), method="nested-loop"), "search"),
        (lambda large: outliers.weights(points(60_000 if large else 2000, 20)), "work"),
    ],
)
def test_an_interrupt_is_raised_from_inside_a_long_kernel(interrupt_after, monkeypatch, call, caller):
    monkeypatch.setattr(threads, "count", lambda: 1)
    expected = repr(call(False))
    interrupt_after(0.3)
    with pytest.raises(KeyboardInterrupt) as caught:
        call(True)
    assert caught.traceback[-2].name == caller  # The last frame is one that the kernel called.
    assert repr(call(False)) == expected


@pytest.mark.usefixtures("interrupt_after")
@pytest.mark.parametrize(
    ("method", "make", "questions"),
    [
        ("mmhc", survey, 50),
        ("pc", survey, 50),
        ("exact", survey, 22),
        ("pc", measurements, 150),
        ("auto", measurements, 150),
    ],
)
def test_an_interrupt_is_raised_from_inside_a_learners_kernel(monkeypatch, method, make, questions):
    def interrupt_a_kernel(_signal, frame):
        """A learner calls many kernels, and a signal between two of them would prove nothing."""
        if frame.f_code.co_name in ("checkpoint", "_numba_unpickle"):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            raise KeyboardInterrupt

    monkeypatch.setattr(threads, "count", lambda: 1)
    answers = make(questions)
    expected = bayesnet.learn(answers[:, :4], method=method).arcs
    signal.signal(signal.SIGVTALRM, interrupt_a_kernel)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1, 0.01)
    with pytest.raises(KeyboardInterrupt):
        bayesnet.learn(answers, method=method)
    assert bayesnet.learn(answers[:, :4], method=method).arcs == expected


def test_a_helper_stops_once_its_caller_is_interrupted(monkeypatch):
    monkeypatch.setattr(threads, "count", lambda: 2)
    began, stopped = threading.Event(), threading.Event()

    def work(_item):
        if threading.current_thread() is threading.main_thread():
            began.wait(30)
            raise KeyboardInterrupt
        began.set()
        try:
            for _ in range(3000):
                checkpoint()
                stopped.wait(0.01)
        except Abandoned:
            stopped.set()

    with pytest.raises(KeyboardInterrupt):
        threads.each(work, range(2))
    assert stopped.wait(30)
    assert threads.each(lambda _: checkpoint(), range(100)) == [None] * 100
