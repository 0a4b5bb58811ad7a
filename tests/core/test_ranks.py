import numpy as np
import pytest

import tests.collectives
from twinbench.core.ranks import Ranks


def test_something_else_is_no_communicator():
    with pytest.raises(TypeError, match="comm must be an mpi4py communicator"):
        Ranks("world")


def test_real_ranks_pass_buffers_whole_or_in_pieces(mpiexec):
    mpiexec(
        3,
        f"""
        import runpy
        from mpi4py import MPI
        from twinbench.core import collectives
        from twinbench.core.ranks import Ranks

        names = runpy.run_path({tests.collectives.__file__!r})
        for collectives.MOST_BYTES in 1 << 30, 24:
            assert names["try_every_collective"](Ranks(MPI.COMM_WORLD))
        """,
    )


def test_runs_that_pass_the_end_of_the_rows_are_not_sent():
    with pytest.raises(IndexError, match="3 rows do not hold"):
        Ranks().exchange(np.arange(3), [2], starts=[2])


def test_ranks_refuse_together_and_go_on(mpiexec):
    mpiexec(
        3,
        """
        import numpy as np, pytest
        from mpi4py import MPI
        from twinbench.core.cores import thread_cap, usable_cores
        from twinbench.core.ranks import Ranks

        ranks = Ranks(MPI.COMM_WORLD)
        with pytest.raises(ValueError, match="^rank 1: bad row$"), ranks.working(), ranks.checking():
            if ranks.rank == 1:
                raise TypeError("bad row")
        with pytest.raises(ValueError, match="disagree on k: 0 on rank 0, 1 on rank 2"), ranks.working():
            ranks.agree(n=1, k=ranks.rank // 2)
        with pytest.raises(ValueError, match="rank 0 and rank 1 called different functions"), ranks.working():
            ranks.agree(**{"seed" if ranks.rank else "k": 1})
        with pytest.raises(ValueError, match="comm is COMM_NULL"):
            Ranks(MPI.COMM_NULL)
        with ranks.working():
            assert thread_cap.get() == max(1, len(usable_cores()) // 3)
            assert ranks.sum(np.array([ranks.rank, 1])).tolist() == [3, 3]
        """,
    )


def test_an_unexpected_failure_on_one_rank_ends_the_job(mpiexec):
    done = mpiexec(
        2,
        """
        from mpi4py import MPI
        from twinbench.core.ranks import Ranks

        ranks = Ranks(MPI.COMM_WORLD)
        try:
            with ranks.working():
                ranks.allgather(1 // ranks.rank)
        except ZeroDivisionError:
            pass
        """,
        status=1,
    )
    assert "rank 0 failed" in done.stderr


def test_identical_shares_are_warned_of_and_taken_as_they_are(mpiexec):
    mpiexec(
        2,
        """
        import warnings
        import numpy as np, pytest
        from mpi4py import MPI
        from twinbench import bayesnet, graphs, outliers
        from twinbench.core.ranks import Ranks

        comm, ranks = MPI.COMM_WORLD, Ranks(MPI.COMM_WORLD)
        warnings.simplefilter("error", UserWarning)
        nearly = np.zeros((1000, 2))
        nearly[1, 1] = ranks.rank
        for share in nearly, nearly[:0], np.array([["a", str(ranks.rank)]], object):
            ranks.warn_if_identical(share)

        rows = np.array([[0, 1], [1, 2], [2, 0]])
        with pytest.warns(UserWarning, match="all 2 ranks passed identical data") as caught:
            ranks.warn_if_identical(np.array([["a", "b"]], object))
            assert outliers.top(rows, 1, 1, comm=comm).weights.tolist() == [0]
            assert graphs.count(rows, comm=comm) == 1
            graphs.simulate(rows, 0.5, comm=comm)
            bayesnet.score(rows, np.zeros((2, 2), bool), comm=comm)
            bayesnet.learn(rows, method="hill-climb", comm=comm)
        assert [warning.filename for warning in caught] == [__file__] * 6
        """,
    )


def test_separate_one_rank_jobs_are_warned_of(mpiexec):
    mpiexec(
        1,
        """
        import os, pytest
        from mpi4py import MPI
        from twinbench.core.ranks import Ranks

        os.environ["OMPI_COMM_WORLD_SIZE"] = "4"
        with pytest.warns(UserWarning, match="the launcher started 4 separate one-rank jobs"):
            Ranks(MPI.COMM_WORLD)
        """,
    )
