"""Each fast path, forced on the gate's inputs, gives the reference's answers to the last bit."""

import functools
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple
from unittest import mock

import numpy as np
import pytest

from twinbench import outliers
from twinbench.benchmarks.scaling.hosting import host
from twinbench.benchmarks.scaling.records import Link
from twinbench.benchmarks.scaling.stopwatch import shares
from twinbench.impl.jit import partition, threads
from twinbench.impl.jit.thresholds import overridden
from twinbench.impl.outliers import all_weights, branch_and_bound, dispatch, twin
from twinbench.impl.outliers.distributed.top_n import DistributedTopN
from twinbench.impl.outliers.kdtree import construction, pruning
from twinbench.impl.outliers.kdtree import index as kdtree
from twinbench.impl.outliers.knn import selection
from twinbench.impl.outliers.quantized import index as quantized
from twinbench.impl.outliers.quantized import pruning as quantized_pruning
from twinbench.impl.outliers.quantized import sparse_rows
from twinbench.impl.outliers.solving_set import node
from twinbench.reference import outliers as reference
from twinbench.verification.gate.plan import examples
from twinbench.verification.outliers.inputs import FOR_THE_REFERENCE

NEVER = 10**12
CASES = list(examples(FOR_THE_REFERENCE, 120, 30_000))


def top(api, points, n, k, **options):
    found = api.top(points, n, k, **options)
    return found.rows, found.weights, found.solving_set


def on_ranks(api, points, n, k):
    if api is reference:
        return top(api, points, n, k)[:2]
    found, _ = host(api.top, shares((points, n, k), 3), Link(1e-6, 1e9))
    return found[-1].rows, found[-1].weights


def predict(api, points, n, k):
    """With small counts, so that the solving set leaves out some rows."""
    known = points[: len(points) // 2 + 1]
    return (api.Detector(min(n, 2), min(k, 3, len(known) - 1), m=8).fit(known).predict(points),)


CALLS = {
    "weights": lambda api, points, n, k: (
        api.weights(points, k),
        api.weights(points[::2], k, among=points[1:]),
    ),
    "auto": top,
    "auto for one row": lambda api, points, n, k: top(api, points, 1, min(k, 2)),
    "nested loop": functools.partial(top, method="nested-loop"),
    "solving set": functools.partial(top, method="lazy", m=40, nodes=2),
    "one node": functools.partial(top, method="solving-set", m=25),
    "on ranks": on_ranks,
    "predict": predict,
}
SEARCHES = "weights", "auto", "nested loop", "solving set"


@functools.cache
def expected(call, case):
    return CALLS[call](reference, *CASES[case])


class Forced(NamedTuple):
    constants: dict
    calls: tuple
    function: tuple
    """The owner and the name of a function that the path calls."""
    reached: Callable = lambda *arguments: True
    """Whether a call of that function shows that the path was taken."""


KDTREE = {dispatch: {"MIN_QUANTIZED_ROWS": NEVER}}
CODES = {
    dispatch: {
        "MIN_QUANTIZED_COLUMNS": 1,
        "MIN_QUANTIZED_COLUMNS_FOR_ALL_ROWS": 1,
        "MIN_QUANTIZED_ROWS": 2,
        "MIN_QUANTIZED_VALUES": 0,
        "MAX_UNRESOLVED_SHARE": 1,
    }
}
PATHS = {
    "k-d tree with insertion": Forced(
        KDTREE | {selection: {"MAX_INSERTION_LENGTH": NEVER}},
        SEARCHES,
        (kdtree, "_search"),
        lambda *arguments: len(arguments[-2]) == selection.QUEUE_LENGTH,
    ),
    "k-d tree with merges": Forced(
        KDTREE | {selection: {"MAX_INSERTION_LENGTH": 0}},
        SEARCHES,
        (kdtree, "_search"),
        lambda *arguments: len(arguments[-2]) > selection.QUEUE_LENGTH,
    ),
    "k-d tree in many stages": Forced(
        KDTREE | {pruning: {"FIRST_STAGE_LEAVES": 1, "STAGE_FACTOR": 2}, construction: {"MIN_LEAF_ROWS": 2}},
        ("auto", "auto for one row"),
        (pruning, "greatest"),
    ),
    "k-d tree on threads": Forced(
        KDTREE | {partition: {"GRAIN": 64}}, SEARCHES[:2], (construction, "_split_each")
    ),
    "range counting": Forced(
        KDTREE | {kdtree: {"MIN_COUNTING_ROWS": 1, "MAX_COUNTING_COLUMNS": NEVER, "MIN_LIGHT_SHARE": 0}},
        ("auto", "auto for one row", "on ranks"),
        (kdtree, "proved_light"),
    ),
    "filter and refine": Forced(
        CODES
        | {
            quantized: {"MIN_SPARSE_QUERIES": NEVER},
            quantized_pruning: {"FIRST_BATCH": 8, "MAX_ALL_PAIRS_ROWS": 0},
            node: {"MIN_INTERVAL_ROWS": NEVER},
        },
        (*SEARCHES, "on ranks"),
        (quantized, "search"),
    ),
    "all pairs at once": Forced(
        CODES | {quantized_pruning: {"MAX_UNPRUNED_ROWS": NEVER, "MAX_ALL_PAIRS_KEEP": NEVER}},
        ("auto", "auto for one row", "on ranks"),
        (quantized_pruning, "bound_all"),
    ),
    "all pairs after a trial": Forced(
        CODES | {quantized_pruning: {"MAX_UNPRUNED_ROWS": 0, "MAX_SCANNED_SHARE": 0, "MIN_SUSPECTS": 1}},
        ("auto", "auto for one row", "on ranks"),
        (quantized_pruning, "bound_all"),
    ),
    "sparse rows": Forced(
        CODES | {quantized: {"MIN_SPARSE_QUERIES": 1, "SPARSE_ENTRY_COST": 0}},
        SEARCHES,
        (sparse_rows, "search_all"),
    ),
    "interval bounds": Forced(
        CODES | {node: {"MIN_INTERVAL_ROWS": 0}},
        ("solving set", "one node"),
        (node.IntervalBounds, "first_stage"),
    ),
    "surplus duplicates dropped": Forced(
        CODES | {all_weights: {"DUPLICATE_SAMPLE_ROWS": NEVER}},
        ("weights",),
        (all_weights, "index_for"),
        lambda points: points.base is None,
    ),
    "repartition": Forced(
        KDTREE
        | {
            dispatch: {"MIN_QUANTIZED_COLUMNS": NEVER},
            branch_and_bound: {"MAX_HEAVY_SHARE": -1, "MAX_HEAVY_ROWS": -1},
        },
        ("on ranks",),
        (DistributedTopN, "repartition"),
    ),
    "prediction by the solving set": Forced(
        {twin: {"MAX_SUBSET_SHARE": 1}},
        ("predict",),
        (twin, "exceeds_limit"),
        lambda points, among, subset, *_: len(subset.values) < len(among.values),
    ),
}


@pytest.mark.parametrize("path", PATHS.values(), ids=PATHS)
def test_a_forced_path_agrees_with_the_reference(monkeypatch, path):
    monkeypatch.setattr(threads, "count", lambda: 3 if partition in path.constants else 1)
    original, taken = getattr(*path.function), set()

    def spy(*arguments, **options):
        if path.reached(*arguments):
            taken.add(case)
        return original(*arguments, **options)

    with ExitStack() as forced:
        forced.enter_context(mock.patch.object(*path.function, spy))
        for module, constants in path.constants.items():
            forced.enter_context(overridden(module, **constants))
        for case, arguments in enumerate(CASES):
            for call in path.calls:
                for ours, theirs in zip(CALLS[call](outliers, *arguments), expected(call, case), strict=True):
                    assert np.array_equal(ours, theirs), (call, case)
    assert len(taken) >= len(CASES) // 4
