"""Sweeps of a toy benchmark, with hosted ranks in the place of real ones."""

import copy
import csv
import io
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from tests import toy
from tests.runs import run
from twinbench.benchmarks import store
from twinbench.benchmarks.benchmark import Task
from twinbench.benchmarks.catalogue import scalable
from twinbench.benchmarks.scaling import hosting, sweep
from twinbench.benchmarks.scaling.declaring import cut_from_whole, gathering, on_ranks_only
from twinbench.benchmarks.scaling.records import Basis, Link, Point, Sweep
from twinbench.benchmarks.scaling.stopwatch import RankTime, shares
from twinbench.benchmarks.scaling.sweep import Effort, Sweeper, generated, sampled
from twinbench.core.families import FAMILIES
from twinbench.core.progress import silent
from twinbench.core.ranks import Ranks
from twinbench.reports import formats, scaling
from twinbench.reports.compose import compose
from twinbench.reports.latex import latex
from twinbench.reports.summary import verdict
from twinbench.verification.expect import Mismatch

LINK = Link(1e-6, 1e9)


class Workers:
    """Three ranks, whose times are 1 s for each value and 10 s for a message."""

    size = 3

    def cores(self):
        return {("here", 0), ("here", 1)}

    def link(self):
        return LINK

    def ask(self, _time_call, orders):
        solve, cases = orders[0][0], [case for _, case in orders.values()]
        answers, _ = hosting.host(solve, cases, LINK)
        waiting = 10 * (len(cases) > 1)
        return [RankTime(each, len(cases[0][0]) + waiting, [len(cases[0][0])], 1.0) for each in answers]


def add_up(values, comm):
    return Ranks(comm).sum(values.sum(keepdims=True)).item()


def pose(values):
    return Task((values,), f"{len(values)} values", sum(values.tolist()))


BENCHMARK = on_ranks_only(
    "total",
    "Add up.",
    toy.PROBLEM,
    add_up,
    gathering(lambda task: toy.judge(pose(*task.case))),
    pose,
    source="Numbers.",
    unit="values",
    size=120,
    share=cut_from_whole(np.arange, pose),
)


def steps(sweeps, benchmark=BENCHMARK, size=120, budget=1e9):
    return Sweeper(benchmark, generated(benchmark.scaling, size), Workers(), Effort(4, budget), silent).fill(
        sweeps
    )


def swept(sweeps=None, **settings):
    sweeps = sweeps or []
    list(steps(sweeps, **settings))
    (only,) = sweeps
    return only


@pytest.fixture(autouse=True)
def few_nodes(monkeypatch):
    monkeypatch.setattr(sweep, "MOST_NODES", 31)
    monkeypatch.setattr(sweep, "_room_to_double", lambda: True)


def test_a_sweep_has_strong_and_weak_scaling_and_growth():
    found = swept()
    assert {p.ranks: p.seconds for p in found.strong()} == {1: [120] * 4, 2: [70] * 4, 3: [50] * 4}
    assert [(p.size, p.ranks, found.weak_efficiency(p)) for p in found.weak] == [
        (40, 1, 1),
        (80, 2, 0.8),
        (120, 3, 0.8),
    ]
    assert [p.size for p in found.growth] == [15, 30, 40, 60, 120]
    assert [(p.ranks, p.basis) for p in found.predicted] == [
        (ranks, Basis.MODELLED) for ranks in (1, 2, 3, 4, 8, 16, 31)
    ]
    assert [found.model_error(p) is None for p in found.predicted[1:3]] == [False, True]  # 3 ranks, 2 cores.


def test_ranks_that_there_is_no_time_to_host_are_extrapolated():
    found = swept(budget=0)
    assert [p.ranks for p in found.strong(Basis.MODELLED)] == [1, 2, 3, 4, 8]
    assert [p.ranks for p in found.strong(Basis.EXTRAPOLATED)] == [16, 31]


def test_a_resumed_sweep_keeps_its_measurements():
    sweeps = []
    list(islice(steps(sweeps), 12))
    before = copy.deepcopy(sweeps[0])
    assert "Unfinished" in formats.markdown(compose([replace(run(), sweeps=sweeps, finished=False)]))
    sweeps[0].points[0].seconds[0] = 999
    after = swept(sweeps)
    assert after.finished
    assert not before.finished
    assert after.points[0].seconds == [999, 120, 120, 120]


def test_a_sweep_of_another_input_is_not_resumed():
    with pytest.raises(ValueError, match=r"cannot resume: .* another input"):
        swept(
            [swept()],
            benchmark=replace(
                BENCHMARK, scaling=replace(BENCHMARK.scaling, share=lambda size, _: (np.ones(size, int),))
            ),
        )


def test_a_wrong_answer_on_one_rank_fails_the_run_and_leaves_no_time():
    found = swept(
        benchmark=replace(
            BENCHMARK,
            contenders=[
                replace(
                    BENCHMARK.tuned, solve=lambda values, comm: add_up(values, comm) + (comm.Get_rank() == 2)
                )
            ],
        )
    )
    assert found.failure.startswith("wrong answer for 120 values on 3 ranks")
    assert not found.points
    results = replace(run(), sweeps=[found])
    assert not results.passed
    assert found.failure in verdict(results).text
    assert found.failure in formats.html(compose([results]))


def test_too_small_an_input_is_refused():
    with pytest.raises(ValueError, match="needs 16 values or more, not 15"):
        swept(size=15)


def test_a_smaller_size_of_a_file_is_a_part_of_it_in_order():
    data = sampled(np.arange(100), "A file.")
    assert data.at(100).tolist() == list(range(100))
    part = data.at(10).tolist()
    assert part == sorted(set(part)) != list(range(10))


def made_up(name):
    points = [
        Point(80, 1, Basis.MEASURED, [8.0, 9.0, 7.0], [8.0] * 3, [8.0] * 3),
        Point(80, 2, Basis.MEASURED, [5.0], [4.5], [4.0]),
        Point(40, 1, Basis.MEASURED, [2.0], [2.0], [2.0]),
        Point(80, 1, Basis.MODELLED, [7.0], [7.0], [7.0]),
        Point(80, 2, Basis.MODELLED, [4.0], [4.0], [4.0]),
        Point(80, 1023, Basis.EXTRAPOLATED, [0.5], [0.2], [0.1]),
    ]
    found = Sweep("graphs", name, "Add.", name, "edges", 80, "abc", 2, 2, 1, LINK, points, [0.5], 0.25)
    return replace(run(), comparisons=[], verdicts=[], sweeps=[found])


def test_the_tables_hold_the_figures():
    (found,) = made_up("total").sweeps
    strong, weak, growth, modelled = ([cell.text for cell in t.cells[-1]] for t in scaling.tables(found))
    assert strong == ["2", "5 s", "5 s to 5 s", "1", "1.6×", "80%", "89%", "80%", "10%", "10%"]
    assert weak[:6] == ["2", "80", "5 s", "5 s to 5 s", "1", "40%"]
    assert growth == ["80", "8 s", "7 s to 9 s", "3", "2.00"]
    assert modelled[:3] + modelled[-1:] == ["1,023", "500 ms", "14×", "modelled by extrapolation"]
    busy, error, trend = scaling.cautions(found)
    assert ("50%" in busy, "-20% on 2 ranks" in error, "+25%" in trend) == (True, True, True)


def test_every_format_has_the_sweep_and_keeps_its_names_as_text(tmp_path):
    store.save(made_up("=<b>|50%"), tmp_path)
    results = store.load(tmp_path)
    assert results == made_up("=<b>|50%")
    document = compose([results])
    assert "=&lt;b&gt;|50%: strong scaling of 80 edges, modelled" in formats.html(document)
    assert r"\=\<b\>\|50%: strong scaling of 80 edges, modelled" in formats.markdown(document)
    assert r"\textbar{}50\%: strong scaling of 80 edges, modelled" in latex(document)
    assert ["modelled" in svg for svg in formats.figures(document).values()] == [True, True, False, False]
    times = list(csv.DictReader(io.StringIO(formats.raw_times([results]))))
    assert [row["seconds"] for row in times[:3]] == ["8.0", "9.0", "7.0"]
    assert (times[-1]["job"], times[-1]["basis"]) == ("'=<b>|50%", "modelled by extrapolation")


def test_jobs_are_found_by_family_problem_or_name():
    def names(*request):
        return [benchmark.name for benchmark in scalable(*request)]

    assert names("outliers") == ["top-outliers"]
    assert names("distributed-solving-set") == ["lazy", "peer-to-peer"]
    assert names("bdeu") == ["bdeu"]
    assert "triangle-estimator" in names("graphs", True)
    with pytest.raises(ValueError, match=r"must be one of .*structure-learner.* not 'cpdag'"):
        scalable("cpdag")


@pytest.mark.parametrize(
    "scaled",
    [scaled for family in FAMILIES for scaled in scalable(family, True)],
    ids=lambda j: j.name,
)
def test_a_benchmark_is_right_on_hosted_ranks_and_wrong_on_a_share_alone(scaled):
    task = Task(scaled.scaling.share(1000, Ranks()))
    judge, cases = scaled.judge(task), shares(task.case, 3)
    for answer in hosting.host(scaled.tuned.solve, cases, LINK)[0]:
        judge(scaled.problem.accept(answer, *task.case))
    with pytest.raises(Mismatch):
        judge(scaled.problem.accept(scaled.tuned.solve(*cases[1], comm=None), *task.case))
