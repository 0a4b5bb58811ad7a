"""The ways to count that only long or wide tables reach."""

import numpy as np
import pytest

from twinbench import bayesnet
from twinbench.core.bayesnet.settings import Scoring, read_constraints
from twinbench.core.bayesnet.table import read_table
from twinbench.core.ranks import Ranks
from twinbench.impl.bayesnet.cells import SURVEYED
from twinbench.impl.bayesnet.counter import Counter
from twinbench.impl.bayesnet.gains import Scorer
from twinbench.impl.bayesnet.repeats import runs_for
from twinbench.reference import bayesnet as reference

STATES = [3, 4, 4, 4, 4, 5, *[2, 3, 2] * 20, 1, 32, 33, 32, 2]
"""Their marks take three words, and straddle both joins."""


def rows_of(states, rows, distinct):
    """Of the `distinct` ones, a few repeat thousands of times, and most occur once."""
    random = np.random.default_rng(rows)
    data = random.integers(states, size=(distinct, len(states)))
    return random.permutation(np.vstack([data, data[random.zipf(1.5, rows - distinct) % distinct]]))


@pytest.mark.parametrize(("rows", "distinct"), [(9_000, 1), (8_192, 40), (70_001, 30_000)])
def test_folded_rows_stand_for_the_whole_table(rows, distinct):
    data = rows_of([3, 50, 2, 1000], rows, distinct)
    runs = runs_for(read_table(data, None), "auto")
    unfolded = np.repeat(runs.codes.T, np.repeat(runs.copies, runs.lengths), axis=0)
    assert sorted(unfolded.tolist()) == sorted(data.tolist())
    assert sum(runs.lengths) < rows / 2


@pytest.mark.parametrize(("rows", "distinct"), [(33_001, 33_001), (50_000, 30_000)])
@pytest.mark.parametrize(("parents", "by_census"), [(0, False), (3, True), (5, True)])
def test_gains_are_the_references_with_and_without_a_census(rows, distinct, parents, by_census):
    data = rows_of(STATES, rows, distinct)
    table, members, gains = read_table(data, STATES), set(range(1, parents + 1)), np.empty(len(STATES))
    scorer = Scorer(Counter(table, Ranks(), "auto"), Scoring(), read_constraints(table.names, (), (), None))
    for _ in range(10):  # The first censuses are forgone, until they would have repaid the marks.
        own = scorer.gains(0, np.isin(range(len(STATES)), list(members)), gains, alone=True)
    assert scorer.counter.room.tools.cells.state[SURVEYED] == by_census
    changed = [members ^ {other} for other in range(1, len(STATES))]
    expected = [reference.local_score(data, 0, each, states=STATES) for each in changed]
    assert own + gains[1:] == pytest.approx(expected, rel=1e-11)


def test_a_rank_that_folds_and_takes_a_census_agrees_with_one_that_does_neither(mpiexec):
    mpiexec(
        2,
        """
        import numpy as np
        from mpi4py import MPI
        from twinbench.core.bayesnet.settings import Scoring, read_constraints
        from twinbench.core.bayesnet.table import read_table
        from twinbench.core.ranks import Ranks
        from twinbench.impl.bayesnet.cells import SURVEYED
        from twinbench.impl.bayesnet.counter import Counter
        from twinbench.impl.bayesnet.gains import Scorer

        def count(data, ranks):
            table, gains = read_table(data, None, ranks), np.empty(40)
            counter = Counter(table, ranks, "auto")
            scorer = Scorer(counter, Scoring(), read_constraints(table.names, (), (), None))
            for _ in range(3):
                scorer.gains(39, np.arange(40) < 5, gains)
            return gains, counter.room.tools.cells.state[SURVEYED], counter.rows.codes.shape[1] < len(data)

        ranks, data = Ranks(MPI.COMM_WORLD), np.random.default_rng(0).integers(3, size=(15_000, 40))
        data[-6_000:] = data[0]
        gains, surveyed, folded = count(np.split(data, [100])[ranks.rank], ranks)
        assert surveyed == folded == ranks.rank
        assert np.array_equal(gains, count(data, Ranks())[0])
        """,
    )


def test_exact_search_of_folded_rows_finds_the_references_graph():
    frame = bayesnet.random_network(4, states=(3, 4), seed=2).sample(10_000)
    assert bayesnet.learn(frame, method="exact").arcs == reference.learn(frame, method="exact").arcs
