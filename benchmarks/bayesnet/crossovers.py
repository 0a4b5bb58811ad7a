"""The thresholds of the Bayesian-network code, each with inputs on both sides of it."""

import math
from collections.abc import Callable
from functools import cache, partial
from itertools import count
from typing import Any

import numpy as np

from twinbench import bayesnet
from twinbench.benchmarks.crossovers import Crossover, Path
from twinbench.core.arrays import Ints
from twinbench.core.bayesnet import dags, table
from twinbench.core.bayesnet.settings import Scoring
from twinbench.impl.bayesnet import inference, moments, networks
from twinbench.impl.bayesnet.counting import contingency, dataset, repeated_rows
from twinbench.impl.bayesnet.scores import discrete_score, g2_test, log_gamma
from twinbench.impl.bayesnet.scores.discrete_score import DiscreteScore
from twinbench.impl.bayesnet.search import constraint_based
from twinbench.impl.jit.vectors import BITS

Call = Callable[[], object]

_CANDIDATES = 40
_NEVER = 2**60

_POPCOUNTS = Path("popcounts", ROWS_PER_VECTOR=0, ROWS_PER_REDUCTION=1e-6, PASSES_TO_SORT=math.inf)
_HISTOGRAM = Path("histogram", ROWS_PER_REDUCTION=math.inf, PASSES_TO_SORT=math.inf)
_LONG, _SHORT = 50_000, 400
"""Rows. In a long table the cost of a popcount is that of its vectors, and in a short one that of its sum."""


def _noise(rows: float, states: list[int]) -> Ints:
    return np.random.default_rng(0).integers(states, size=(int(rows), len(states)))


@cache
def _sample(variables: int, rows: float) -> Any:
    return bayesnet.random_network(variables).sample(int(rows))


def _gains(rows: float, family: list[int], states: int, candidates: int = _CANDIDATES) -> Call:
    """Score candidates of so many `states` against a child and parents whose states are `family`."""
    data = dataset.Dataset(table.read_table(_noise(rows, family + [states] * candidates), None))
    columns = np.arange(data.variables)
    parents, free = (columns > 0) & (columns < len(family)), columns >= len(family)
    return partial(
        DiscreteScore(data, Scoring()).gains, 0, parents, free, data.variables, np.empty(len(free))
    )


def _counts_of_a_candidate(rows: int, counts: float) -> Call:
    """A candidate of nine states takes eight popcounts in each cell."""
    return _gains(rows, [int(counts) // 32, 4], 9)


def _removals(rows_per_cell: float) -> Call:
    """Score the removal of each of five parents, in a family of 4,096 cells."""
    data = dataset.Dataset(table.read_table(_noise(4**6 * rows_per_cell, [4] * 6), None))
    parents = np.arange(6) > 0
    return partial(DiscreteScore(data, Scoring()).gains, 0, parents, parents, 6, np.empty(6))


def _popcounts_per_pass(rows: int) -> float:
    return rows / ((rows // BITS + 1) * dataset.ROWS_PER_VECTOR + dataset.ROWS_PER_REDUCTION)


def _learn(method: str, variables: int, rows: float) -> Call:
    return partial(bayesnet.learn, _sample(variables, rows), method=method)


def _hub(neighbours: float) -> Call:
    """Run MMHC on noisy copies of one variable, which has to try every small set of the others."""
    hub = _noise(20_000, [2] + [5] * int(neighbours))
    hub[:, 1:] = hub[:, :1] ^ (hub[:, 1:] == 0)
    return partial(bayesnet.learn, hub, method="mmhc")


def _terms(count: float) -> Call:
    """Score candidates whose tables have 128 cells of about `count` rows each."""
    return _gains(128 * count, [4, 4, 4], 2)


def _one_family(rows: int, cells: float) -> Call:
    return partial(bayesnet.local_score, _noise(rows, [4, 8, int(cells) // 32]), 0, [1, 2])


def _marginals(variables: int, cells: float) -> Call:
    """Ask for each family's marginal in a binary chain, whose last variable has a table of `cells`."""
    dag, states = np.eye(variables, k=1, dtype=bool), [2] * variables
    dag[-round(math.log2(cells)) : -1, -1] = True
    model = bayesnet.fit(_noise(10, states), dag, states=states).model
    return partial(inference.marginals, model, [(*own, child) for child, own in enumerate(model.parents)])


def _graph(size: float) -> Call:
    """A random network has 1.5 arcs for each variable."""
    return partial(bayesnet.markov_blanket, bayesnet.random_network(int(size / 2.5)), 0)


def _sparse_score(pairs_per_needed: float) -> Call:
    """At a mean degree of 4, a variable's family has about 12 ordered pairs."""
    network = bayesnet.random_gaussian_network(int(12 * pairs_per_needed), degree=4)
    return partial(bayesnet.score, network.sample(20_000), network)


_DENSE = Path("histogram", ALWAYS_DENSE_CELLS=_NEVER)
_SORTED = Path("sort", ALWAYS_DENSE_CELLS=0, MAX_DENSE_CELLS_PER_KEY=0)
_SHARED = Path("one elimination", SHARED_CELLS_PER_GROUP=_NEVER, MAX_SHARED_TABLE=_NEVER)
_APART = Path("one for each group", SHARED_CELLS_PER_GROUP=0)

CROSSOVERS = [
    *(
        Crossover(
            dataset,
            threshold,
            quantity=f"counts of a candidate in {rows:,} rows",
            values=(32, 64, 128, 256, 512, 1024, 2048),
            prepare=partial(_counts_of_a_candidate, rows),
            below=_POPCOUNTS,
            above=_HISTOGRAM,
            at=_popcounts_per_pass(rows),
        )
        for threshold, rows in (("ROWS_PER_VECTOR", _LONG), ("ROWS_PER_REDUCTION", _SHORT))
    ),
    *(
        Crossover(
            dataset,
            threshold,
            quantity=f"candidates of {states} states",
            values=(2, 4, 8, 16, 32),
            prepare=lambda candidates, states=states: _gains(_LONG, [8, 8, 8], states, int(candidates)),  # type: ignore[misc]
            below=Path("one by one", PASSES_TO_SORT=math.inf),
            above=Path("batched", PASSES_TO_SORT=-math.inf),
            at=(dataset.PASSES_TO_SORT + dataset.PASSES_PER_WORD)
            / (1 - dataset.PASSES_PER_WORD * (states - 1) / 64),
        )
        for threshold, states in (("PASSES_TO_SORT", 2), ("PASSES_PER_WORD", 16))
    ),
    Crossover(
        dataset,
        "BATCH_COUNTS",
        quantity="counts of all candidates",
        values=(2**13, 2**15, 2**17, 2**19),
        prepare=lambda counts: _gains(_LONG, [8, 8, 8], 4, int(counts) // 2**11),
        below=Path("one batch", BATCH_COUNTS=2**20),
        above=Path("several", BATCH_COUNTS=dataset.BATCH_COUNTS // 2),
    ),
    Crossover(
        discrete_score,
        "ROWS_PER_DENSE_CELL",
        quantity="rows for each cell",
        values=(0.25, 1, 4, 16, 64),
        prepare=_removals,
        below=Path("grouped again", ROWS_PER_DENSE_CELL=math.inf),
        above=Path("summed out", ROWS_PER_DENSE_CELL=1e-9),
    ),
    Crossover(
        repeated_rows,
        "MIN_WORK_TO_FOLD",
        quantity="rows of 10 variables, in auto",
        values=(2**11, 2**13, 2**15, 2**17),
        prepare=partial(_learn, "auto", 10),
        below=Path("as given", MIN_WORK_TO_FOLD={}),
        above=Path("folded", MIN_WORK_TO_FOLD={"auto": (1, 0)}),
        at=repeated_rows.MIN_WORK_TO_FOLD["auto"][0],
    ),
    Crossover(
        dataset,
        "MAX_MASKS",
        quantity="cells",
        values=(8, 16, 32, 64, 128, 256),  # The kernels can index no more masks.
        prepare=lambda cells: _gains(_LONG, [int(cells) // 4, 2, 2], 4),
        below=Path("masks", MAX_MASKS=256),
        above=Path("indices", MAX_MASKS=1),
    ),
    Crossover(
        dataset,
        "MAX_BITSET_STATES",
        quantity="states",
        values=(4, 8, 16, 32, 64, 128, 256),
        prepare=lambda states: partial(
            bayesnet.learn, _noise(_LONG, [int(states)] * 4 + [2] * _CANDIDATES), method="hill-climb"
        ),
        below=Path("bitsets", MAX_BITSET_STATES=256),
        above=Path("none", MAX_BITSET_STATES=2),
    ),
    Crossover(
        dataset,
        "ENTRIES_PER_THREAD",
        quantity="entries of all pairs of 50 columns",
        values=(2.5e6, 1e7, 4e7, 1.6e8, 6.4e8),
        prepare=lambda entries: partial(
            bayesnet.learn, _noise(entries / 50**2, [4] * 50), method="hill-climb"
        ),
        below=Path("one thread", ENTRIES_PER_THREAD=_NEVER),
        above=Path("threads", ENTRIES_PER_THREAD=1),
        at=2 * dataset.ENTRIES_PER_THREAD,
        threaded=True,
    ),
    Crossover(
        contingency,
        "MAX_DENSE_CELLS_PER_KEY",
        quantity=f"cells for each of {_LONG:,} rows",
        values=(0.25, 1, 4, 16, 64, 256),
        prepare=lambda cells: _one_family(_LONG, cells * _LONG),
        below=_DENSE,
        above=_SORTED,
    ),
    Crossover(
        contingency,
        "ALWAYS_DENSE_CELLS",
        quantity=f"cells for {_SHORT} rows",
        values=(2**8, 2**10, 2**12, 2**14, 2**16, 2**18),
        prepare=partial(_one_family, _SHORT),
        below=_DENSE,
        above=_SORTED,
    ),
    Crossover(
        log_gamma,
        "MAX_CACHED_COUNT",
        quantity="rows in a cell",
        values=(256, 1024, 4096, 16384),
        prepare=_terms,
        below=Path("cached", MAX_CACHED_COUNT=2**15),
        above=Path("computed", MAX_CACHED_COUNT=log_gamma.STIRLING_FROM),
    ),
    Crossover(
        g2_test,
        "MAX_CACHED_SETS",
        quantity="sets of five neighbours",
        values=(21, 252, 2002, 15504),
        prepare=lambda sets: _hub(next(size for size in count() if math.comb(size, 5) >= sets)),
        below=Path("cached", MAX_CACHED_SETS=g2_test.MAX_CACHED_SETS),
        above=Path("counted", MAX_CACHED_SETS=1),
    ),
    Crossover(
        constraint_based,
        "FIRST_BLANKET_BATCH",
        quantity="candidates",
        values=(2, 4, 8, 32, 128, 512),
        prepare=lambda candidates: _learn("grow-shrink", int(candidates) + 1, 2_000),
        below=Path("all at once", FIRST_BLANKET_BATCH=10**6),
        above=Path("a few first", FIRST_BLANKET_BATCH=constraint_based.FIRST_BLANKET_BATCH),
    ),
    Crossover(
        inference,
        "SHARED_CELLS_PER_GROUP",
        quantity="cells for each of 32 groups",
        values=(2**6, 2**8, 2**10, 2**12, 2**14, 2**16),
        prepare=lambda cells: _marginals(32, 32 * cells),
        below=_SHARED,
        above=_APART,
    ),
    Crossover(
        inference,
        "MAX_SHARED_TABLE",
        quantity="cells",
        values=(2**12, 2**14, 2**16, 2**18, 2**20),
        prepare=partial(_marginals, 32),
        below=_SHARED,
        above=_APART,
    ),
    Crossover(
        networks,
        "SAMPLED_ROWS_PER_THREAD",
        quantity="rows",
        values=(2**12, 2**14, 2**16, 2**18),
        prepare=lambda rows: partial(bayesnet.random_network(30).sample, int(rows)),
        below=Path("one thread", SAMPLED_ROWS_PER_THREAD=_NEVER),
        above=Path("threads", SAMPLED_ROWS_PER_THREAD=1),
        at=2 * networks.SAMPLED_ROWS_PER_THREAD,
        threaded=True,
    ),
    Crossover(
        table,
        "THREADED_ROWS",
        quantity="rows",
        values=(2**13, 2**15, 2**17, 2**19, 2**21),
        prepare=lambda rows: partial(bayesnet.score, _sample(12, rows), bayesnet.random_network(12)),
        below=Path("one thread", THREADED_ROWS=_NEVER),
        above=Path("threads", THREADED_ROWS=0),
        threaded=True,
    ),
    Crossover(
        moments,
        "PAIRS_PER_NEEDED",
        quantity="pairs for each that is needed",
        values=(2, 4, 8, 16, 32),
        prepare=_sparse_score,
        below=Path("BLAS", PAIRS_PER_NEEDED=_NEVER),
        above=Path("only those needed", PAIRS_PER_NEEDED=0, FEWEST_PRODUCTS=0),
    ),
    Crossover(
        dags,
        "LARGE_GRAPH",
        quantity="variables and arcs",
        values=(125, 500, 2_000, 8_000, 32_000),
        prepare=_graph,
        below=Path("Python", LARGE_GRAPH=_NEVER),
        above=Path("scipy", LARGE_GRAPH=0),
    ),
]
