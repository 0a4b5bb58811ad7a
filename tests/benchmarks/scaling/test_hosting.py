import platform
import subprocess
import sys

import numpy as np
import pytest

from tests.collectives import try_every_collective
from twinbench.benchmarks.scaling import stopwatch
from twinbench.benchmarks.scaling.hosting import Modelled, host, least_seconds, model
from twinbench.benchmarks.scaling.records import Link, Split
from twinbench.benchmarks.scaling.stopwatch import RankTime
from twinbench.core.cores import thread_cap
from twinbench.core.ranks import Ranks, note_work

FREE = Link(1e-15, 1e18)


def on(ranks, solve, link=FREE):
    return host(lambda comm: solve(Ranks(comm)), [()] * ranks, link)


@pytest.mark.parametrize("size", [2, 3, 40])
def test_hosted_ranks_get_what_mpi_would_give(size):
    def solve(ranks):
        with ranks.working():
            return (
                ranks.allgather(ranks.rank),
                ranks.alltoall([(ranks.rank, to) for to in range(size)]),
                ranks.broadcast(f"from {ranks.rank}", root=1),
                [ranks.sum(np.array([ranks.rank, step])).tolist() for step in range(3)],
                thread_cap.get(),
            )

    answers, _ = on(size, solve)
    sums = [[size * (size - 1) // 2, size * step] for step in range(3)]
    assert answers == [
        (list(range(size)), [(sender, rank) for sender in range(size)], "from 1", sums, 1)
        for rank in range(size)
    ]


@pytest.mark.parametrize("most_bytes", [1 << 30, 24])
@pytest.mark.parametrize("size", [1, 2, 5])
def test_hosted_ranks_pass_buffers_whole_or_in_pieces(monkeypatch, size, most_bytes):
    monkeypatch.setattr("twinbench.core.collectives.MOST_BYTES", most_bytes)
    assert on(size, try_every_collective)[0] == [True] * size


def test_hosted_ranks_that_part_ways_are_named():
    with pytest.raises(RuntimeError, match="rank 1 called Bcast where rank 0 called Allreduce"):
        on(2, lambda ranks: ranks.fill(np.ones(1)) if ranks.rank else ranks.total(1))
    with pytest.raises(RuntimeError, match="rank 1 called nothing where rank 0 called Allreduce"):
        on(2, lambda ranks: ranks.rank or ranks.total(1))


def test_a_hosted_rank_gets_a_copy_of_a_message():
    def solve(ranks):
        mine = np.ones(1)
        got = ranks.allgather(mine)
        mine[0] = 0
        return np.concatenate(got).tolist()

    assert on(2, solve)[0] == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    ("message", "hops", "size"),
    [
        (lambda ranks, megabyte: ranks.sum(megabyte), 3, 2 * 7 / 8),
        (lambda ranks, megabyte: ranks.allgather(megabyte), 6, 7),
        (lambda ranks, megabyte: ranks.alltoall([megabyte] * 8), 10, 7),
        (lambda ranks, megabyte: ranks.exchange(megabyte, np.roll([10**6] + [0] * 7, ranks.rank + 1)), 4, 1),
        (lambda ranks, megabyte: ranks.stack(megabyte), 3, 7),
        (lambda ranks, megabyte: ranks.broadcast(megabyte), 6, 3),
    ],
)
def test_a_message_among_eight_costs_its_hops_and_bytes(message, hops, size):
    def solve(ranks):
        message(ranks, np.zeros(10**6, np.uint8))
        note_work(ranks.rank)

    def seconds(link):
        return on(8, solve, link)[1].seconds

    traffic = model(lambda comm: solve(Ranks(comm)), [()] * 8, FREE).traffic
    assert traffic == (hops, pytest.approx(size * 1e6, rel=1e-3), 7)
    assert seconds(Link(1e6, 1e18)) == pytest.approx(hops * 1e6, rel=1e-3)
    assert seconds(Link(1e-15, 1.0)) == pytest.approx(size * 1e6, rel=1e-3)


def test_each_step_waits_for_its_slowest_rank(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("twinbench.benchmarks.scaling.hosting.thread_time", lambda: now[0])

    def solve(ranks):
        for seconds in (1, 5), (4, 2):
            now[0] += seconds[ranks.rank]
            ranks.total(0)

    _, split = on(2, solve)
    assert split == pytest.approx((9, 9, 6))
    assert split.balance == pytest.approx(2 / 3)


def test_least_times_keep_a_slow_rank_and_drop_a_disturbance():
    runs = [
        Modelled([], Split(slowest + 1, slowest, 0), None, np.array(steps))
        for slowest, steps in [(13, [[9, 4], [1, 2]]), (8, [[1, 4], [1, 7]])]
    ]
    assert least_seconds(runs) == 1 + 4 + 1


def test_a_failure_on_a_hosted_rank_reaches_the_caller():
    def fail(ranks):
        with ranks.working():
            ranks.allgather(1 // (ranks.rank - 1))

    with pytest.raises(ZeroDivisionError):
        on(3, fail)


def test_time_in_a_message_is_no_work():
    class Slow:
        def Barrier(self):
            pass

        def allgather(self, value):
            now[0] += 10
            return [value]

    def solve(comm):
        now[0] += 1
        comm.allgather(None)
        now[0] += 2

    now = [0.0]
    each = stopwatch.time_call(Slow(), solve, (), lambda: now[0])
    assert (each.seconds, each.steps) == (13, [1, 2])


def test_the_shares_of_a_call_add_up():
    split = stopwatch.split([RankTime(None, 10, [1, 4], 1), RankTime(None, 9, [3, 2], 1)])
    assert split == (10, 7, 5)
    assert split.shares == pytest.approx((0.5, 0.2, 0.3))


HEAPS = """
import os
import numpy as np
from twinbench.benchmarks.scaling.hosting import each_rank

ranks = min(8 * os.cpu_count() + 9, 1023)
arrays = each_rank(lambda comm: (np.empty(2000), comm.Bcast(np.empty(1, np.uint8), 0))[0], ranks)
print(ranks - len({array.ctypes.data // 2**26 for array in arrays}))
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it needs glibc, whose heaps are 64 MiB apart")
def test_no_two_hosted_ranks_share_a_heap():
    done = subprocess.run([sys.executable, "-c", HEAPS], capture_output=True, text=True, check=True)
    assert done.stdout == "0\n"
