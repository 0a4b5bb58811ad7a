import numpy as np
import pytest

from twinbench.verification.candidate import traits
from twinbench.verification.clock import CLOCK
from twinbench.verification.runners.call import Refusal

EDGES = np.array([[0, 1], [1, 2]])


def test_prepare_gives_the_arguments_and_is_off_the_clock(solver):
    source = (
        "import time\n"
        "def f(count, seed=0): return count + seed\n"
        "f.prepare = lambda edges, vertices: time.sleep(0.3) or ((len(edges),) if vertices else edges)\n"
    )
    solve = solver("triangle-count", "prepared.py:f", source)
    assert (solve(EDGES, 3, seed=10), traits(solve.contender).prepares) == (12, True)
    assert CLOCK.last < 0.3
    with pytest.raises(Refusal, match="must return a tuple"):
        solve(EDGES, 0)
