from dataclasses import replace

import pytest

from twinbench.benchmarks.catalogue import scalable
from twinbench.benchmarks.history import rank_benchmarks


def small_job():
    (job,) = scalable("outliers")
    return replace(job, scaling=replace(job.scaling, size=400_000))


def test_each_family_has_benchmarks_with_lists_of_ranks():
    found = rank_benchmarks.rank_benchmarks()
    assert len(found) == 6
    assert all(each.param_names == ["ranks"] for each in found.values())


def test_real_ranks_report_their_memory_where_each_has_a_core():
    real = rank_benchmarks.on_real_ranks(small_job())()
    assert real.track_peak_memory(2) > 50_000 * 3 * 8  # The index holds a copy of the share.
    with pytest.raises(NotImplementedError):
        real.setup(10**6)


def test_the_counts_are_the_same_each_time_and_the_work_falls_as_ranks_are_added():
    hosted = rank_benchmarks.on_hosted_ranks(small_job())()
    assert hosted.track_work(2) > hosted.track_work(4) == hosted.track_work(4) > 0
