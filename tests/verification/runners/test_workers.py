import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from tests.tools import needs
from twinbench.core.launcher import program_path
from twinbench.verification.attempt import Attempt, Examiner
from twinbench.verification.candidate import candidate, expect_to_load, on_split
from twinbench.verification.catalogue import problem_named
from twinbench.verification.child import Child
from twinbench.verification.gate import Terms, verify
from twinbench.verification.graphs.properties import Oracle
from twinbench.verification.problem import Input, Property
from twinbench.verification.runners.splits import runs_of, splits_on
from twinbench.verification.solver import Breach
from twinbench.verification.verdict import Fault

pytestmark = needs("mpiexec")

EDGES = np.arange(16).reshape(8, 2)


def test_splits_are_uneven_leave_each_rank_empty_and_keep_the_order_of_the_rows():
    splits = splits_on([1, 2, 3])
    assert {(1,), (0, 1), (1, 0), (0, 1, 1), (1, 0, 1), (1, 1, 0), (0, 0, 1), (1, 5, 2)} <= set(splits)
    for split in splits:
        shares, rest = zip(*runs_of([0], split, EDGES, EDGES[0]), strict=True)
        assert np.array_equal(np.concatenate(shares), EDGES)
        assert all(np.array_equal(each, EDGES[0]) for each in rest)


def test_ranks_get_their_shares_and_queries_and_any_ranks_fault_counts(solver):
    source = """
def f(first, second, query, vertices, p, budget, comm):
    last = comm.rank == comm.size - 1
    if budget == 1 and last: first += 1
    if budget == 2 and last: raise KeyError("mine")
    found = comm.gather(10 * len(first) + len(second) + query(2 * comm.rank)[0] / 8)
    return found and found[0] + 100 * found[-1]
"""
    solve = solver("edge-query-estimator", "shares.py:f", source, ranks=[2])
    solve, oracle = solve.reusing_its_arrays(on_split(solve.contender, (1, 3))), Oracle(EDGES, 16)
    assert (solve(EDGES, EDGES[:4], oracle, 16, 0.5, 0), oracle.asked) == (21.125 + 6337.5, {0, 2})
    with pytest.raises(Breach, match="rank 1: it changed its argument `first`"):
        solve(EDGES, EDGES, oracle, 16, 0.5, 1)
    with pytest.raises(Breach, match="rank 1: it raised KeyError"):
        solve(EDGES, EDGES, oracle, 16, 0.5, 2)


SCORE = """
#include <mpi.h>
#include <stdint.h>
int f(const int64_t *data, int64_t rows, int64_t columns, const int64_t *states, int64_t length,
      int64_t child, const int64_t *parents, int64_t count, double *answer, MPI_Comm comm)
{ *answer = rows; return 0; }
"""


@needs("mpicc")
def test_a_score_that_is_equivalent_on_each_split_but_differs_between_them_fails_also_when_sanitized():
    Path("a.c").write_text(SCORE)
    problem = problem_named("equivalent-score")
    examiner = Examiner(problem, candidate("a.c:f", problem=problem, ranks=[2], sanitize=True))
    case = EDGES, np.array([16, 16]), 0, (1,)
    assert not examiner.outcome(Attempt("reversing_a_covered_arc_keeps_the_score", case)).failure
    assert examiner.outcome(Attempt("does_not_depend_on_the_split", case)).failure.fault is Fault.SPLIT


FATED = """
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>
int f(const int64_t *edges, int64_t rows, int64_t columns, int64_t vertices, int64_t *answer, MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    char name[16];
    sprintf(name, "%d.pid", getpid());
    fclose(fopen(name, "w"));
    if (rank == 1) { FATE }
    *answer = 0;
    return MPI_Barrier(comm);
}
"""


@needs("mpicc")
@pytest.mark.parametrize(
    ("fate", "fault", "words"),
    [
        ("return 0;", Fault.DEADLOCK, "all ranks had returned except 0"),
        ("*(volatile int *)0 = 0;", Fault.CRASH, "1 died"),
    ],
)
def test_a_deadlock_and_a_dead_rank_fail_even_on_a_large_input_and_leave_no_process(fate, fault, words):
    Path("a.c").write_text(FATED.replace("FATE", fate))
    problem = problem_named("triangle-count")
    large = Input("large", lambda: (EDGES, 16, 0), large=True)
    problem = replace(problem, properties=(Property(problem.properties[2].claim, fixed=(large,)),))
    with Child() as child:
        contender = candidate("a.c:f", problem=problem, ranks=[2])
        (check,) = verify(problem, contender, Terms(0.5, 0.3, explain=False), child).checks
    assert (check.failure.fault, words in check.failure.message) == (fault, True)
    ranks = [int(file.stem) for file in Path().glob("*.pid")]
    assert len(ranks) >= 2
    left = psutil.wait_procs([each for each in psutil.process_iter() if each.pid in ranks], 2)[1]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in left)


def test_a_pass_names_only_the_ranks_that_were_tried_and_one_rank_alone_is_no_pass():
    Path("picky.py").write_text(
        "def f(edges, vertices, comm, size):\n    if comm.size != size: raise NotImplementedError\n"
    )
    problem = problem_named("triangle-count")

    def answers(solve, *case):
        """It answers."""
        solve(*case[:2])

    claimed = Property(answers, problem.properties[0].inputs)
    problem = replace(problem, properties=(claimed,), accept=lambda answer, *_: answer)
    with Child() as child:

        def verdict(size):
            contender = candidate("picky.py:f", options={"size": size}, problem=problem, ranks=[1, 2])
            return verify(problem, contender, Terms(effort=0.005), child)

        assert "on 2 ranks" in verdict(2).summary
        with pytest.raises(ValueError, match="no input was tried on several ranks, since it skipped"):
            verdict(1)


USES_MPI = """
from mpi4py import MPI
WORLD = MPI.COMM_WORLD
def serial(edges, vertices): return 0
def by_a_global(edges, vertices): return WORLD.allreduce(0)
def by_the_module(edges, vertices): return MPI.COMM_WORLD.allreduce(0)
"""


def test_a_function_that_reaches_mpi_without_comm_is_refused_and_its_serial_neighbour_is_not():
    Path("both.py").write_text(USES_MPI)
    with Child() as child:
        assert not expect_to_load(candidate("both.py:serial"), ("edges", "vertices"), child).ranks
        for name in "by_a_global", "by_the_module":
            with pytest.raises(ValueError, match="takes no `comm`"):
                expect_to_load(candidate(f"both.py:{name}"), ("edges", "vertices"), child)


def test_importing_mpi_within_a_call_is_refused_with_status_2_under_a_launcher_too():
    Path("late.py").write_text("def f(edges, vertices):\n    from mpi4py import MPI\n    return 0\n")
    command = [
        program_path("mpiexec"),
        "-n",
        "2",
        sys.executable,
        "-m",
        "twinbench",
        "verify",
        "triangle-count",
    ]
    done = subprocess.run([*command, "--candidate", "late.py:f"], capture_output=True, text=True, timeout=120)
    assert (done.returncode, "takes no `comm`" in done.stderr) == (2, True)
