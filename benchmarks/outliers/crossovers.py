"""Where the tuned twin's paths cross. Run ``python -m twinbench.benchmarks.crossovers outliers``."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from twinbench import outliers
from twinbench.benchmarks.crossovers import Crossover, Path
from twinbench.benchmarks.outliers.workloads import clusters, documents, sphere, uniform
from twinbench.benchmarks.scaling.hosting import host
from twinbench.benchmarks.scaling.records import Link
from twinbench.benchmarks.scaling.stopwatch import shares
from twinbench.core.outliers.generators import normal
from twinbench.core.outliers.points import as_points
from twinbench.impl.jit import partition
from twinbench.impl.outliers import all_weights, branch_and_bound, dispatch, twin
from twinbench.impl.outliers.kdtree import index as kdtree
from twinbench.impl.outliers.kdtree import pruning
from twinbench.impl.outliers.kdtree.construction import full_tree
from twinbench.impl.outliers.knn import selection
from twinbench.impl.outliers.quantized import index
from twinbench.impl.outliers.quantized import pruning as quantized_pruning
from twinbench.impl.outliers.solving_set import node

Call = Callable[[], object]

_NEVER = 10**12


def _with_tight_clusters(columns: int, share: float) -> Call:
    """This share of the rows lie in clusters of 1,000 that are too tight for codes to resolve."""
    points, tight = normal(8_000, columns), int(8_000 * share)
    points[:tight] = points[np.arange(tight) // 1_000] + 1e-6 * normal(tight, columns, 1)
    return partial(outliers.weights, points)


def _with_duplicates(share: float) -> Call:
    points = normal(6_000, 100)
    points[uniform(6_000, 1, 1)[:, 0] < share] = 0
    return partial(outliers.weights, points)


def _with_ties(columns_per_entry: float) -> Call:
    """With a k this large, nearly every pair ties and passes the filter."""
    return partial(outliers.weights, documents(600, round(5 * columns_per_entry), 0), 500)


def _near_a_sphere(spread: float) -> Call:
    """The less the radii vary, the more nearly equal the weights, and the more the partial scans cover."""
    return partial(outliers.top, sphere(6_000, 64, 0) * (1 + spread * normal(6_000, 1, 1)))


def _counted(rows: float, light_share: float) -> Call:
    """Queries at k = 50, under a cutoff at which a range count shows this share of them to be light."""
    tree, positions = kdtree.KDTreeIndex(full_tree(uniform(20_000, 2, 0))), np.arange(int(rows))
    last = tree.query(tree.points_at(positions), 51, 0.0).distances[:, -1]
    return partial(tree.query_rows, positions, 51, 50 * float(np.quantile(last, light_share)))


def _sparse_queries(queries: float) -> Call:
    known, new = np.split(documents(4_000 + int(queries), 400, 0), [4_000])
    return partial(outliers.weights, new, among=known)


def _with_subset(share: float) -> Call:
    points, new = np.split(clusters(20_000, 30, 0), 2)
    subset = points[: int(share * len(points))]
    limit = float(np.quantile(outliers.weights(new, among=subset), 0.95))
    return partial(twin.exceeds_limit, as_points(new), as_points(points), as_points(subset), 50, limit)


def _on_two_ranks(rows: int, n: int) -> Call:
    """Threads play the ranks in turn, so the CPU time is the work of both, with the packing of messages."""
    return partial(host, outliers.top, shares((normal(rows, 3), n), 2), Link(1e-6, 1e9))


def _kdtree_or_codes(
    threshold: str, quantity: str, values: tuple[int, ...], prepare: Callable[[int], Call]
) -> Crossover:
    return Crossover(
        dispatch,
        threshold,
        quantity=quantity,
        values=values,
        prepare=lambda value: prepare(int(value)),
        below=Path("k-d tree", **{threshold: _NEVER}),
        above=Path("quantized", **{threshold: 2}),
    )


def _one_pass(entries: float) -> Call:
    values = np.ones(int(entries))
    return lambda: partition.WorkPartition(len(values)).split(
        lambda start, stop: values[start:stop].sum(), len(values)
    )


CROSSOVERS = [
    _kdtree_or_codes(
        "MIN_QUANTIZED_COLUMNS",
        "columns",
        (4, 8, 12, 16, 24, 48),
        lambda columns: partial(outliers.top, clusters(20_000, columns, 0)),
    ),
    _kdtree_or_codes(
        "MIN_QUANTIZED_COLUMNS_FOR_ALL_ROWS",
        "columns",
        (2, 3, 4, 5, 6, 8, 12),
        lambda columns: partial(outliers.weights, normal(10_000, columns)),
    ),
    _kdtree_or_codes(
        "MIN_QUANTIZED_ROWS",
        "rows of 512 columns",
        (32, 64, 128, 256, 512),
        lambda rows: partial(outliers.weights, normal(rows, 512), 10),
    ),
    _kdtree_or_codes(
        "MIN_QUANTIZED_VALUES",
        "values in 32 columns",
        (1 << 12, 1 << 13, 1 << 14, 1 << 15, 1 << 16),
        lambda values: partial(outliers.top, normal(values // 32, 32)),
    ),
    *(
        Crossover(
            dispatch,
            threshold,
            quantity=f"share in tight clusters, {columns} columns",
            values=values,
            prepare=partial(_with_tight_clusters, columns),
            below=Path("quantized", **{threshold: 1}),
            above=Path("k-d tree", **{threshold: -1}),
        )
        for threshold, columns, values in [
            ("MAX_UNRESOLVED_SHARE", 32, (0.125, 0.25, 0.5, 0.75, 1)),
            ("MAX_UNRESOLVED_SHARE_IN_FEW_COLUMNS", 5, (0.01, 0.02, 0.06, 0.125, 0.25, 0.5)),
        ]
    ),
    Crossover(
        selection,
        "MAX_INSERTION_LENGTH",
        quantity="k + 1",
        values=(2, 4, 8, 16, 32, 64),
        prepare=lambda keep: partial(outliers.weights, uniform(50_000, 2, 0), int(keep) - 1),
        below=Path("insertion", MAX_INSERTION_LENGTH=_NEVER),
        above=Path("bitonic merge", MAX_INSERTION_LENGTH=0),
    ),
    Crossover(
        pruning,
        "FIRST_STAGE_LEAVES",
        quantity="rows",
        values=(2_000, 8_000, 32_000, 128_000, 1_000_000),
        prepare=lambda rows: partial(outliers.top, normal(int(rows))),
        below=Path("whole tree", FIRST_STAGE_LEAVES=_NEVER),
        above=Path("in stages", FIRST_STAGE_LEAVES=pruning.FIRST_STAGE_LEAVES),
        at=pruning.FIRST_STAGE_LEAVES * 4 * 51,  # Smaller trees of leaves of k + 1 rows have only one stage.
    ),
    Crossover(
        kdtree,
        "MAX_COUNTING_COLUMNS",
        quantity="columns",
        values=(2, 3, 4, 5, 6, 8, 12),
        prepare=lambda columns: partial(outliers.top, uniform(20_000, int(columns), 0), k=200),
        below=Path("range counting", MAX_COUNTING_COLUMNS=_NEVER),
        above=Path("queries", MAX_COUNTING_COLUMNS=0),
    ),
    Crossover(
        kdtree,
        "MIN_COUNTING_ROWS",
        quantity="queries, nine tenths light",
        values=(64, 128, 256, 512, 1_024, 4_096),
        prepare=partial(_counted, light_share=0.9),
        below=Path("queries", MIN_COUNTING_ROWS=_NEVER),
        above=Path("range counting", MIN_COUNTING_ROWS=1),
    ),
    Crossover(
        kdtree,
        "MIN_LIGHT_SHARE",
        quantity="share shown to be light",
        values=(0.05, 0.2, 0.4, 0.6, 0.8, 0.95),
        prepare=partial(_counted, 10_000),
        below=Path("queries", MIN_LIGHT_SHARE=2),
        above=Path("range counting", MIN_LIGHT_SHARE=0),
    ),
    Crossover(
        quantized_pruning,
        "MAX_UNPRUNED_ROWS",
        quantity="rows of 200 columns",
        values=(250, 500, 1_000, 2_000, 4_000),
        prepare=lambda rows: partial(outliers.top, normal(int(rows), 200)),
        below=Path("all pairs", MAX_UNPRUNED_ROWS=_NEVER),
        above=Path("partial scans", MAX_ALL_PAIRS_ROWS=0),
    ),
    Crossover(
        quantized_pruning,
        "MAX_SCANNED_SHARE",
        quantity="spread of a sphere's radii",
        values=(0.001, 0.002, 0.004, 0.008, 0.016, 0.032),
        prepare=_near_a_sphere,
        below=Path("all pairs", MAX_SCANNED_SHARE=0),
        above=Path("partial scans", MAX_SCANNED_SHARE=1),
        at=0.014,  # On these points, the trial reaches the share between spreads of 0.012 and 0.016.
    ),
    Crossover(
        quantized_pruning,
        "MAX_ALL_PAIRS_KEEP",
        quantity="k + 1",
        values=(32, 64, 128, 256, 400),
        prepare=lambda keep: partial(outliers.top, sphere(4_000, 128, 0), k=int(keep) - 1),
        below=Path("all pairs", MAX_ALL_PAIRS_KEEP=_NEVER),
        above=Path("partial scans", MAX_ALL_PAIRS_KEEP=0),
    ),
    Crossover(
        index,
        "SPARSE_ENTRY_COST",
        quantity="columns for each entry",
        values=(2, 4, 8, 16, 32, 64),
        prepare=_with_ties,
        below=Path("filter and refine", SPARSE_ENTRY_COST=math.inf),
        above=Path("sparse rows", SPARSE_ENTRY_COST=0),
    ),
    Crossover(
        index,
        "MIN_SPARSE_QUERIES",
        quantity="queries",
        values=(32, 64, 128, 256, 512, 1_024),
        prepare=_sparse_queries,
        below=Path("filter and refine", MIN_SPARSE_QUERIES=_NEVER),
        above=Path("sparse rows", MIN_SPARSE_QUERIES=1, SPARSE_ENTRY_COST=0),
    ),
    Crossover(
        all_weights,
        "DUPLICATE_SAMPLE_ROWS",
        quantity="share of copies",
        values=(0.005, 0.02, 0.05, 0.15, 0.4),
        prepare=_with_duplicates,
        below=Path("keep them", DUPLICATE_SAMPLE_ROWS=1),
        above=Path("drop them", DUPLICATE_SAMPLE_ROWS=_NEVER),
        at=2 / all_weights.DUPLICATE_SAMPLE_ROWS,
    ),
    Crossover(
        node,
        "MIN_INTERVAL_ROWS",
        quantity="rows of a node",
        values=(250, 500, 1_000, 2_000, 4_000),
        prepare=lambda rows: partial(
            outliers.top, clusters(8_000, 100, 0), method="lazy", nodes=8_000 // int(rows)
        ),
        below=Path("exact bounds", MIN_INTERVAL_ROWS=_NEVER),
        above=Path("intervals", MIN_INTERVAL_ROWS=0),
    ),
    Crossover(
        twin,
        "MAX_SUBSET_SHARE",
        quantity="share in the subset",
        values=(0.05, 0.1, 0.25, 0.5, 0.75, 1),
        prepare=_with_subset,
        below=Path("subset first", MAX_SUBSET_SHARE=1),
        above=Path("all rows", MAX_SUBSET_SHARE=0),
    ),
    Crossover(
        branch_and_bound,
        "MAX_HEAVY_SHARE",
        quantity="n of 100,000 rows",
        values=(10, 100, 300, 1_000, 3_000, 10_000),
        prepare=lambda n: _on_two_ranks(100_000, int(n)),
        below=Path("keep shares", MAX_HEAVY_SHARE=_NEVER),
        above=Path("repartition", MAX_HEAVY_SHARE=0, MAX_HEAVY_ROWS=0),
        at=125,  # On these points, the heavy rows reach the threshold's share between n = 100 and 150.
    ),
    Crossover(
        branch_and_bound,
        "MAX_HEAVY_ROWS",
        quantity="rows, nearly all heavy",
        values=(500, 1_000, 2_000, 8_000, 32_000),
        prepare=lambda rows: _on_two_ranks(int(rows), int(rows) // 10),
        below=Path("keep shares", MAX_HEAVY_ROWS=_NEVER),
        above=Path("repartition", MAX_HEAVY_SHARE=0, MAX_HEAVY_ROWS=0),
    ),
    Crossover(
        partition,
        "GRAIN",
        quantity="entries read",
        values=(2**16, 2**18, 2**20, 2**22, 2**24),
        prepare=_one_pass,
        below=Path("one thread", GRAIN=_NEVER),
        above=Path("threads", GRAIN=2**15),
        at=2 * partition.GRAIN,
        threaded=True,
    ),
]
