import pytest

from twinbench.core.ranks import Ranks


def test_something_else_is_no_communicator():
    with pytest.raises(TypeError, match="comm must be an mpi4py communicator"):
        Ranks("world")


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
