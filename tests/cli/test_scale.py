import json
import sys
from pathlib import Path

import pytest

from twinbench.benchmarks import store
from twinbench.benchmarks.scaling import starting
from twinbench.core import launcher

BRIEF = "import twinbench.cli.scale as scale; scale._QUICK = 3, 0.0, 8"


def test_alone_it_starts_ranks_with_the_launcher_and_takes_a_file(ask, tmp_path):
    program = f"{BRIEF}; from twinbench.cli.main import main; main()"
    mpiexec = Path(sys.executable).with_name("mpiexec")
    launcher = tmp_path / "launcher.sh"  # It has a shorter sweep run in the place of `-P -m twinbench`.
    launcher.write_text(f'start="-n $1 $2 $3 $4"; shift 7; exec {mpiexec} $start -c "{program}" "$@"')
    (tmp_path / "ring.txt").write_text("".join(f"{u} {(u + s) % 50}\n" for u in range(50) for s in (1, 2)))
    options = "--data", tmp_path / "ring.txt", "--ranks", 2, "--out", tmp_path
    answer = ask("scale", "graphs", *options, "--launcher", f"sh {launcher} {{ranks}}")
    measured = [(row["size"], row["ranks"]) for row in answer["scaling"] if row["basis"] == "measured"]
    assert sorted(measured) == [(12, 1), (25, 1), (50, 1), (100, 1), (100, 2)]
    assert (answer["scaling"][-1]["ranks"], answer["scaling"][-1]["basis"]) == (8, "modelled")
    results = store.load(tmp_path)
    assert results.finished
    assert [len(point.seconds) for point in results.sweeps[0].strong()] == [3, 3]
    assert str(tmp_path) not in (tmp_path / "results.json").read_text()
    assert "Your file ring.txt" in (tmp_path / "report.html").read_text()


def test_under_a_launcher_it_uses_those_ranks_resumes_and_prints_once(mpiexec, tmp_path):
    done = mpiexec(
        3,
        f"""
        {BRIEF}
        from twinbench.benchmarks import store
        from twinbench.cli.main import main

        def save(results, folder, save=store.save, count=iter(range(99))):
            save(results, folder)
            if next(count) == 9:
                raise OSError(f"stopped with {{results.sweeps[0].points[0].seconds[0]}}")

        store.save = save
        command = ["scale", "solving-set", "--size", "600", "--json"]
        assert [main(command), main([*command, "--resume"]), main([*command, "--ranks", "2"])] == [2, 0, 2]
        """,
    )
    stopped, resumed, refused = map(json.loads, done.stdout.splitlines())
    (sweep,) = store.load(tmp_path / "twinbench-results").sweeps
    assert stopped["error"] == f"stopped with {sweep.points[0].seconds[0]}"
    assert resumed["passed"]
    assert [point.ranks for point in sweep.strong()] == [1, 2, 3]
    assert all(point.median.work < point.median.seconds for point in sweep.strong()[1:])
    assert (sweep.points[-2].ranks, resumed["scaling"][-1]["ranks"]) == (4, 8)
    assert refused["error"] == "--ranks is 2, but the launcher started 3"


SUITE = """
import os, signal, time
import numpy as np
from twinbench.suite import Problem, Workload, inputs

def spread(points):
    "Return the sum of the squares."
    return float((points**2).sum())

def right(points, comm):
    return comm.allreduce(spread(points))

def forgetful(points, comm):
    return spread(points)

def needs_rows(points, comm):
    return right(points, comm) + comm.allreduce(len(points) == 0)

known = {}

def caching(points, comm):
    if (key := np.concatenate(comm.allgather(points)).tobytes()) not in known:
        time.sleep(0.05)
        known[key] = spread(np.frombuffer(key))
    return known[key]

def crashing(points, comm):
    return os._exit(3) if comm.rank else right(points, comm)

def interrupted(points, comm):
    if comm.rank == int(os.environ["INTERRUPTED"]) and comm.size > 1:
        signal.raise_signal(signal.SIGINT)
    return right(points, comm)

cloud = Workload("cloud", lambda seed: (np.random.default_rng(seed).random((64, 2)),))
SPREAD = Problem("spread", reference=spread, inputs=inputs.points(), workloads=[cloud], tuned=right)
"""


def test_candidates_are_timed_beside_ours_or_on_a_problem_of_ones_own(mpiexec, tmp_path):
    (tmp_path / "own.py").write_text(SUITE)
    example = Path(__file__).parents[2] / "examples/languages/outliers_mpi.py"
    ours, own = ["top-outliers", "--size=600", "--hosted=1"], ["spread", "--suite=own.py"]
    commands = [
        [*ours, f"--candidate=mine={example}:top"],
        [*ours, f"--candidate=mine={example}:wrong"],
        [*own, "--candidate=mine=own.py:right"],
        [*own, "--candidate=mine=own.py:forgetful"],
        [*own, "--candidate=own.py:spread"],
        [*own, "--candidate=mine=own.py:caching"],
    ]
    commands = [["scale", *each, "--no-gate", "--json"] for each in commands]
    source = f"{BRIEF}; from twinbench.cli.main import main; [main(each) for each in {commands}]"
    top, wrong, right, forgetful, serial, caching = map(json.loads, mpiexec(2, source).stdout.splitlines())
    for answer, size in (top, 600), (right, 64):
        weak = [(row["contender"], row["size"]) for row in answer["scaling"] if row["weak_efficiency"]]
        assert sorted(weak) == [(name, part) for name in ("mine", "tuned") for part in (size // 2, size)]
    for answer, size in (wrong, 600), (forgetful, 64):
        assert (answer["passed"], answer["scaling"]) == (False, [])
        assert answer["failures"][0]["message"].startswith(
            f"wrong answer from mine for {size} rows on 2 ranks"
        )
    assert "takes no `comm`" in serial["error"]
    assert (caching["passed"], caching["scaling"]) == (False, [])
    assert caching["failures"][0]["message"].startswith("cached answer from mine")


def test_a_candidate_that_is_wrong_only_on_an_empty_share_fails_the_gate_and_is_not_timed(ask, tmp_path):
    (suite := tmp_path / "own.py").write_text(SUITE)
    options = "--suite", suite, "--ranks", 2, "--out", tmp_path, "--candidate", f"mine={suite}:needs_rows"
    answer = ask("scale", "spread", *options, "--effort", 0.05, status=1)
    assert ({each["contender"] for each in answer["failures"]}, answer["scaling"]) == ({"mine"}, [])
    assert [(each.contender, each.blocks) for each in store.load(tmp_path).verdicts] == [
        ("tuned", False),
        ("mine", True),
    ]


@pytest.mark.parametrize("rank", [0, 1])
def test_whichever_rank_notices_an_interrupt_says_how_to_resume(mpiexec, tmp_path, monkeypatch, rank):
    (tmp_path / "own.py").write_text(SUITE)
    monkeypatch.setenv("INTERRUPTED", str(rank))
    command = ["scale", "spread", "--suite=own.py", "--candidate=own.py:interrupted", "--no-gate"]
    done = mpiexec(2, f"{BRIEF}; from twinbench.cli.main import main; main({command})", status=130)
    assert done.stderr.count("run the same command with --resume") == 1


def test_a_candidate_that_ends_the_job_fails_by_name(ask, tmp_path):
    (suite := tmp_path / "own.py").write_text(SUITE)
    options = "--suite", suite, "--ranks", 2, "--out", tmp_path, "--candidate", f"mine={suite}:crashing"
    (failure,) = ask("scale", "spread", *options, "--no-gate", status=1)["failures"]
    assert failure["message"].endswith("from mine, for 64 rows on 2 ranks")


@pytest.mark.parametrize(
    ("launcher", "words"),
    [
        ("no-such-launcher", "the launcher 'no-such-launcher' is not on the path"),
        ("sh -c 'kill -9 $$' {ranks}", "the ranks ended early, with status -9"),
        ("sh -c 'exec \"$@\"' {ranks}", "the launcher started 2 separate one-rank jobs"),
    ],
)
def test_a_launcher_that_does_not_do_its_job_is_named(ask, tmp_path, launcher, words):
    answer = ask("scale", "bdeu", "--ranks", 2, "--launcher", launcher, "--out", tmp_path, status=2)
    assert words in answer["error"]


def test_without_mpi_it_says_what_to_install(ask, monkeypatch):
    monkeypatch.setattr(launcher, "find_spec", lambda name: None)
    assert "pip install '.[mpi]'" in ask("scale", "bdeu", status=2)["error"]


def test_the_link_of_this_machine_is_measured_on_two_ranks():
    link = starting.local_link()
    assert link.seconds(1, 1000) > link.latency > 0
