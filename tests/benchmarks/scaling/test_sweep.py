"""Sweeps of a toy benchmark, with hosted ranks in the place of real ones."""

import copy
import csv
import io
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pytest

from tests import toy
from tests.runs import run
from twinbench.benchmarks import store
from twinbench.benchmarks.benchmark import Task
from twinbench.benchmarks.catalogue import scalable
from twinbench.benchmarks.scaling import sweep
from twinbench.benchmarks.scaling.declaring import BLOCK_ROWS, in_blocks, on_ranks_only, own_rows
from twinbench.benchmarks.scaling.hosting import each_rank, host
from twinbench.benchmarks.scaling.inputs import Generated, Place, from_file
from twinbench.benchmarks.scaling.records import Basis, Link, Point, Sweep
from twinbench.benchmarks.scaling.stopwatch import RankTime
from twinbench.benchmarks.scaling.sweep import Effort, Job, Sweeper
from twinbench.benchmarks.scaling.workers import HostedWorkers
from twinbench.core.families import FAMILIES
from twinbench.core.progress import silent
from twinbench.core.ranks import Ranks
from twinbench.reports import formats, scaling
from twinbench.reports.compose import compose
from twinbench.reports.latex import latex
from twinbench.reports.summary import verdict
from twinbench.verification.expect import Mismatch

LINK = Link(1e-6, 1e9)


def time_share(comm, held, ours, place):
    """It takes 1 s for each value and 10 s for a message."""
    values = len(held[place][0])
    return RankTime(ours.solve(*held[place], comm=comm), values + 10 * (place.ranks > 1), [values], 1.0)


def add_up(values, comm):
    return Ranks(comm).sum(values.sum(keepdims=True)).item()


def numbers(size, ranks):
    own = own_rows(size, ranks)
    return (np.arange(own.start, own.stop),)


def judge_the_total(case, ranks):
    """Only the last rank complains."""
    total = ranks.total(sum(case[0].tolist()))
    return toy.judge(Task(case, truth=total)) if ranks.rank == ranks.size - 1 else lambda _: {}


BENCHMARK = on_ranks_only(
    "total",
    "Add up.",
    toy.PROBLEM,
    add_up,
    judge_the_total,
    lambda values: Task((values,)),
    source="Numbers.",
    unit="values",
    size=120,
    share=numbers,
)


def steps(sweeps, benchmark=BENCHMARK, size=120, file=None, **effort):
    workers = HostedWorkers(3)
    data = Generated(benchmark, size, workers) if file is None else from_file(benchmark, workers, "", file)
    job = Job(benchmark, data, benchmark.tuned)
    return Sweeper(job, workers, Effort(4, 1e9, 31, **effort), silent).fill(sweeps)


def swept(sweeps=None, **settings):
    sweeps = sweeps or []
    list(steps(sweeps, **settings))
    (only,) = sweeps
    return only


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(sweep, "time_share", time_share)
    monkeypatch.setattr(sweep, "cores_of", lambda _: {("here", 0), ("here", 1)})
    monkeypatch.setattr(sweep, "link_of", lambda _: LINK)
    monkeypatch.setattr(sweep, "_room_to_double", lambda: True)


@pytest.mark.parametrize("file", [None, np.arange(120)])
def test_a_sweep_has_strong_and_weak_scaling_and_growth(file):
    found = swept(file=file)
    assert {p.ranks: p.seconds for p in found.strong()} == {1: [120] * 4, 2: [70] * 4, 3: [50] * 4}
    assert [(p.size, p.ranks, found.weak_efficiency(p)) for p in found.weak] == [
        (40, 1, 1),
        (80, 2, 0.8),
        (120, 3, 0.8),
    ]
    assert [p.size for p in found.growth] == [15, 30, 40, 60, 120]
    assert [(p.ranks, p.basis) for p in found.points if p.basis is not Basis.MEASURED] == [
        (ranks, Basis.MODELLED) for ranks in (1, 2, 3, 4, 8, 16, 31)
    ]
    modelled = found.strong(Basis.MODELLED)
    assert [found.model_error(p) is None for p in modelled[1:3]] == [False, True]  # 3 ranks, 2 cores.
    assert [p.traffic.messages for p in modelled] == [0, 1, 2, 2, 3, 4, 5]


def test_an_input_too_large_for_one_rank_is_never_whole_in_one_process():
    lengths = []

    def share(size, ranks):
        lengths.append(len((case := numbers(size, ranks))[0]))
        return case

    found = swept(benchmark=replace(BENCHMARK, scaling=replace(BENCHMARK.scaling, share=share)), fewest=2)
    assert max(lengths) == 60
    assert [(p.ranks, found.efficiency(p)) for p in found.strong()] == [(2, 1), (3, pytest.approx(14 / 15))]
    assert "against 2 ranks" in formats.html(compose([replace(run(), sweeps=[found])]))


@pytest.mark.parametrize("size", [2, 2 * BLOCK_ROWS, 2 * BLOCK_ROWS + 5])
def test_generated_rows_are_the_same_on_any_number_of_ranks(size):
    def rows(count):
        share = partial(in_blocks, lambda rows, seed: np.arange(rows) + seed * rows, size)
        return np.concatenate(each_rank(lambda comm: share(Ranks(comm)), count)).tolist()

    assert rows(1) == rows(2) == rows(3) == list(range(size))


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
    data = from_file(BENCHMARK, HostedWorkers(2), "A file.", np.arange(100))
    assert data.shares(Place(100, 1))[0][0].tolist() == list(range(100))
    part = data.shares(Place(10, 1))[0][0].tolist()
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


def test_a_candidate_stands_beside_our_twin_or_alone():
    results = made_up("total")
    (found,) = results.sweeps
    found.candidates["mine"] = [
        Point(*at, seconds=[t]) for *at, t in [(80, 1, 16.0), (80, 2, 8.0), (40, 1, 6.0)]
    ]
    strong, weak = ([cell.text for cell in t.cells[-1]] for t in scaling.tables(found)[:2])
    assert (strong[:4], strong[-3:], weak[-2]) == (["mine", "2", "80", "8 s"], ["2×", "100%", "1.6×"], "75%")
    assert list(csv.DictReader(io.StringIO(formats.raw_times([results]))))[-1]["contender"] == "mine"
    found.points = []
    assert all("mine, measured" in svg for svg in formats.figures(compose([results])).values())


def test_every_format_has_the_sweep_and_keeps_its_names_as_text(tmp_path):
    store.save(made_up("=<b>|50%"), tmp_path)
    results = store.load(tmp_path)
    assert results == made_up("=<b>|50%")
    document = compose([results])
    assert "=&lt;b&gt;|50%: strong scaling of 80 edges, modelled" in formats.html(document)
    assert r"\=\<b\>\|50%: strong scaling of 80 edges, modelled" in formats.markdown(document)
    assert r"\textbar{}50\%: strong scaling of 80 edges, modelled" in latex(document)
    assert ["modelled" in svg for svg in formats.figures(document).values()] == [True, True, False, False]
    assert not any("extrapol" in svg for svg in formats.figures(document).values())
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
    data, tuned = Generated(scaled, 1000, HostedWorkers(2)), scaled.tuned
    cases = data.shares(Place(1000, 3))
    data.judge(1000, tuned, host(tuned.solve, cases, LINK)[0])
    with pytest.raises(Mismatch):
        data.judge(1000, tuned, [tuned.solve(*cases[1], comm=None)])
