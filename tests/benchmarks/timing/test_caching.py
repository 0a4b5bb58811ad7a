import time
from dataclasses import replace

import numpy as np
import pytest

from tests import toy
from tests.runs import run
from twinbench.benchmarks.benchmark import Workload, digest
from twinbench.benchmarks.history.asv_benchmarks import benchmark_classes
from twinbench.benchmarks.history.regression import between_runs
from twinbench.benchmarks.history.trials import Trial
from twinbench.benchmarks.results import CACHED
from twinbench.benchmarks.timing.caching import keeps_results
from twinbench.benchmarks.timing.turns import Plan, children, time_benchmark
from twinbench.core.cores import usable_cores
from twinbench.reports.summary import cautions, headlines
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Contender, Role


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: (np.arange(40).reshape(20, 2), 40),
        lambda seed: (list(range(20)),),
        lambda seed: ("a" * 20,),
        lambda seed: ({seed: 1},),
        lambda seed: (1000,),
    ],
)
def test_a_cache_is_found_whatever_the_arguments_and_even_if_they_must_be_sorted(make):
    seen = {digest(make(0))}

    def cached(case):
        if isinstance(case[0], list) and case[0] != sorted(case[0]):
            raise Mismatch("not sorted")
        hit = digest(case) in seen
        seen.add(digest(case))
        return 1e-5 if hit else 1e-3, 1e-5

    assert keeps_results(cached, Workload("w", make), make(0))
    noisy = iter([(1e-2, 1e-3)] * 3 + [(1e-3, 1e-3)])
    assert not keeps_results(lambda _: next(noisy), Workload("w", make), make(0))


def pausing_once_for(key):
    def solve(values):
        if key(values) not in (seen := vars(toy).setdefault("seen", set())):
            seen.add(key(values))
            time.sleep(0.1)
        return values.sum()

    return solve


def test_a_cache_hit_is_no_speed_up_but_a_slow_first_call_keeps_its_times():
    contenders = [
        Contender("memo", Role.CANDIDATE, pausing_once_for(np.ndarray.tobytes)),
        Contender("lazy", Role.CANDIDATE, pausing_once_for(lambda values: len(values) > 3)),
        Contender("peer", Role.PEER, np.sum),
    ]
    with children(plan := Plan(frozenset({min(usable_cores())}), repeats=2, our_repeats=2)) as child_of:
        *_, timed = time_benchmark(toy.BENCHMARK, contenders, [toy.workload(50)], plan, child_of)
    assert (timed.timing("memo").note, timed.ratio("memo")) == (CACHED, None)
    assert len(timed.timing("lazy").seconds) == 2
    results = replace(run(), comparisons=[timed])
    assert "keeps results" in str(headlines(results)[0])
    assert "Times of memo" in cautions(results)[0]
    before = replace(timed, timings=[replace(timed.timing("lazy"), contender="memo")])
    assert not any(each.regression for each in between_runs(replace(results, comparisons=[before]), results))


def test_asv_keeps_no_time_of_a_cache_hit(monkeypatch):
    monkeypatch.setattr(toy, "seen", set(), raising=False)
    memo = Contender("memo", Role.CANDIDATE, pausing_once_for(np.ndarray.tobytes))
    (made,) = benchmark_classes([Trial(toy.BENCHMARK, memo, toy.workload(50))]).values()
    benchmark = made()
    benchmark.setup()
    benchmark.time_call()
    with pytest.raises(Mismatch, match="keeps results"):
        benchmark.teardown()
