"""Each path of the tuned twin is forced in turn, and held to the reference on the gate's generators."""

import itertools
import math
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pytest

from twinbench import bayesnet
from twinbench.core.bayesnet import dags as reading
from twinbench.core.bayesnet import table as tables
from twinbench.core.bayesnet.settings import COUNTED_KINDS, METHODS, Scoring
from twinbench.impl.bayesnet import inference
from twinbench.impl.bayesnet import networks as sampling
from twinbench.impl.bayesnet.counting import contingency, dataset, repeated_rows
from twinbench.impl.bayesnet.counting.row_partition import HAS_INDICES, HAS_MASKS
from twinbench.impl.bayesnet.scores import discrete_score, g2_test, log_gamma
from twinbench.impl.bayesnet.scores.discrete_score import DiscreteScore
from twinbench.impl.bayesnet.search import constraint_based
from twinbench.impl.jit import threads
from twinbench.impl.jit.thresholds import overridden
from twinbench.reference import bayesnet as reference
from twinbench.verification import inputs
from twinbench.verification.bayesnet.inputs import families, questions
from twinbench.verification.bayesnet.learner_inputs import FORESTS
from twinbench.verification.gate.plan import examples

COUNTING = {
    "popcounts": (dataset, {"ROWS_PER_VECTOR": 0, "ROWS_PER_REDUCTION": 1e-6}),
    "histograms of masks": (dataset, {"ROWS_PER_REDUCTION": math.inf, "PASSES_TO_SORT": math.inf}),
    "batched histograms": (dataset, {"PASSES_TO_SORT": -math.inf}),
    "one candidate in a batch": (dataset, {"BATCH_COUNTS": 4}),
    "parents summed out": (discrete_score, {"ROWS_PER_DENSE_CELL": 1e-9}),
    "rows grouped again": (discrete_score, {"ROWS_PER_DENSE_CELL": math.inf}),
    "mapped buffers": (dataset, {"_HUGE_PAGES_FROM": 0}),
    "folded rows": (repeated_rows, {"MIN_WORK_TO_FOLD": dict.fromkeys(METHODS, (1, 0))}),
    "few masks": (dataset, {"MAX_MASKS": 3, "ROWS_PER_VECTOR": 0, "ROWS_PER_REDUCTION": 1e-6}),
    "no bitsets": (dataset, {"MAX_BITSET_STATES": 0}),
    "threads": (dataset, {"ENTRIES_PER_THREAD": 1}),
    "few cached terms": (log_gamma, {"MAX_CACHED_COUNT": log_gamma.STIRLING_FROM}),
}
TESTING = {
    "no cached sets": (g2_test, {"MAX_CACHED_SETS": 1}),
    "one candidate first": (constraint_based, {"FIRST_BLANKET_BATCH": 1}),
    "all candidates at once": (constraint_based, {"FIRST_BLANKET_BATCH": 10**6}),
}
ONE_TABLE = {
    "histogram": (contingency, {"ALWAYS_DENSE_CELLS": 2**18}),
    "sort": (contingency, {"ALWAYS_DENSE_CELLS": 0, "MAX_DENSE_CELLS_PER_KEY": 0}),
    "threads": (tables, {"THREADED_ROWS": 0}),
}


@contextmanager
def forced(module, constants):
    with overridden(module, **constants), mock.patch.object(threads, "count", return_value=3):
        yield


def scores_of_changes(data, states, parents, kind):
    """Return the score of column 0 given `parents`, then that with each other column added or removed."""
    table, out = tables.read_table(data, states), np.empty(len(states))
    score, columns = DiscreteScore(dataset.Dataset(table), Scoring(kind)), np.arange(len(states))
    own = score.gains(0, np.isin(columns, list(parents)), columns > 0, len(states), out, threaded=True)
    return [own, *(own + out[1:])], score.data.buffers.cells


@pytest.mark.parametrize(
    ("path", "masks", "indices"),
    [("popcounts", 1, 0), ("histograms of masks", 1, 1), ("few masks", 0, 1), ("no bitsets", 0, 1)],
)
def test_the_constants_force_the_form_of_the_partition(path, masks, indices):
    with forced(*COUNTING[path]):
        _, cells = scores_of_changes(np.random.default_rng(0).integers(3, size=(99, 4)), [3] * 4, {1}, "k2")
    assert (cells.status[HAS_MASKS], cells.status[HAS_INDICES]) == (masks, indices)


@pytest.mark.parametrize("path", ["popcounts", "histograms of masks", "batched histograms", "no bitsets"])
def test_folded_rows_count_as_all_their_copies(path):
    """There are several blocks of rows, several words of states, and cells of over 255 rows."""
    rng, states = np.random.default_rng(0), [3, 2, 50, 1, 40, 30, 200]
    distinct = rng.integers(states, size=(36_000, len(states)))
    data = rng.permutation(np.repeat(distinct, [300] * 40 + [21] * 1_000 + [1] * 34_960, axis=0))
    expected, unfolded = scores_of_changes(data, states, {1}, "bdeu")
    with forced(*COUNTING["folded rows"]), forced(*COUNTING[path]):
        found, cells = scores_of_changes(data, states, {1}, "bdeu")
    assert found == expected
    assert set(cells.rows.blocks[:, 2]) == {16, 4, 1} != set(unfolded.rows.blocks[:, 2])
    assert bool(cells.transposed.any()) == (path == "batched histograms")


@pytest.mark.parametrize("kind", COUNTED_KINDS)
def test_every_way_to_count_gives_the_references_gains(kind):
    generator = inputs.tables(rows=20_000, columns=(2, 7), states=70)
    for turn, (data, states) in enumerate(examples(generator, 12, 4_000, COUNTED_KINDS.index(kind))):
        parents = set(range(1, 1 + turn % len(states)))
        changed = [parents, *(parents ^ {other} for other in range(1, len(states)))]
        expected = [reference.local_score(data, 0, each, kind=kind, states=states) for each in changed]
        for name, path in COUNTING.items():
            with forced(*path):
                found, _ = scores_of_changes(data, states, parents, kind)
            # A gain is added back to a score, which under AIC and BIC can be far the larger.
            assert found == pytest.approx(expected, rel=1e-9, abs=1e-9 + 1e-12 * abs(expected[0])), name


@pytest.mark.parametrize("method", METHODS)
def test_every_path_of_a_learner_gives_the_references_graph(method):
    seed, arcs = METHODS.index(method), 0
    any_table = inputs.tables(rows=1_500, columns=(3, 6), states=5)
    forests = FORESTS.narrowed({"rows": (1, 1_500), "columns": (4, 7), "states": (2, 4)})
    for data, states, *_ in (*examples(any_table, 6, 1_000, seed), *examples(forests, 4, 10_000, seed)):
        options = {"method": method, "states": states, "restarts": 1, "tabu": 2, "lm_steps": 4}
        expected = reference.learn(data, **options).arcs
        arcs += len(expected)
        for name, path in (COUNTING | TESTING).items():
            with forced(*path):
                assert bayesnet.learn(data, **options).arcs == expected, name
    assert arcs


def test_every_way_to_count_one_family_gives_the_references_score():
    kinds = itertools.cycle(COUNTED_KINDS)
    for (data, states, child, parents), kind in zip(examples(families(), 48, 2_000), kinds, strict=False):
        expected = reference.local_score(data, child, parents, kind=kind, states=states)
        for name, path in ONE_TABLE.items():
            with forced(*path):
                found = bayesnet.local_score(data, child, parents, kind=kind, states=states)
            assert found == pytest.approx(expected, rel=1e-9, abs=1e-8), name


def test_every_way_to_count_one_table_gives_the_references_permutation_test():
    for data, states, x, y, given in examples(questions(), 60, 1_000):
        expected = reference.ci_test(data, x, y, given, states=states)
        for name, path in ONE_TABLE.items():
            with forced(*path):
                found = bayesnet.ci_test(data, x, y, given, states=states)
            assert found == pytest.approx(expected, rel=1e-6, abs=1e-9), name


def networks():
    """Yield pairs of networks with the generator's DAGs, fitted to noise."""
    for seed, (dag,) in enumerate(examples(inputs.dags(9), 12, 1_000)):
        noise = np.random.default_rng(seed).integers(2, size=(30, len(dag)))
        yield tuple(reference.fit(noise, each, states=[2] * len(dag)) for each in (dag, dag.T))


@pytest.mark.parametrize("cells", [0, 2**30], ids=["each group apart", "all at once"])
def test_both_ways_to_eliminate_give_the_references_divergence(cells):
    for p, q in networks():
        with overridden(inference, SHARED_CELLS_PER_GROUP=cells):
            assert bayesnet.kl(p, q) == pytest.approx(reference.kl(p, q), abs=1e-12)


def test_threads_draw_the_references_sample():
    for network, _ in networks():
        with forced(sampling, {"SAMPLED_ROWS_PER_THREAD": 1}):
            found = bayesnet.twin.sample(network.model, 100, 7)
        assert np.array_equal(found, reference.twin.sample(network.model, 100, 7))


@pytest.mark.parametrize("size", [0, math.inf], ids=["scipy", "Python"])
def test_both_checks_find_a_cycle_exactly_where_there_is_one(size):
    with overridden(reading, LARGE_GRAPH=size):
        for (dag,) in examples(inputs.dags(9), 20, 1_000):
            assert np.array_equal(reading.read_arcs(dag)[0].matrix(), dag)
            if dag.any():
                with pytest.raises(ValueError, match="has a cycle"):
                    reading.read_arcs(dag | dag.T)
