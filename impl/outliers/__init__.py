"""Top-n distance outliers, tuned.

A row's *weight* is the sum of its distances to its k nearest other rows. The *cutoff* is the n-th greatest
weight found so far. A row is *light* once its weight is known to be under the cutoff, and *heavy* until then.
A *tile* is a group of nearby query rows that are searched together, one in each lane of a SIMD vector.
*Suspects* are the rows of greatest bound, which are weighed early to raise the cutoff. A query's *keep* is
the number of distances that it keeps: k + 1, since a row is its own nearest neighbour.

What happens in ``outliers.top``
--------------------------------
1. `twinbench.core.outliers.api` checks the arguments and calls `twin.top`.
2. `precision` shifts and rescales the coordinates if float64 would lose their differences. Ordinary data
   passes through unchanged.
3. The default method, ``auto``, is `branch_and_bound`:

   a. `dispatch` chooses an index: `kdtree` in few columns, and `quantized` in many.
   b. The `pruning` module of that package gives every row a cheap upper bound on its weight. On the way, it
      weighs the rows of greatest bound exactly, which sets a first cutoff. If the rows are few, or their
      weights nearly equal, the bounds in many columns come from `quantized.all_pairs`.
   c. The rows whose bounds still reach the cutoff are weighed in batches, by falling bound. Each batch raises
      the cutoff, and a query stops as soon as its row is seen to be light.

   All exact weighing goes through `distributed.top_n`, on one process as on many MPI ranks.
4. ``nested-loop`` is also in `branch_and_bound`, and compares all pairs. The other four methods grow a
   solving set in `solving_set.rounds`, with the same two indexes, and `distributed.knn_merge` is where they
   differ.

``outliers.weights`` goes through `precision` to `all_weights`, which queries one index for every row, or
on several ranks to `distributed.all_weights`.
``Detector`` fits by the method ``solving-set``, scores by ``weights``, and predicts by `twin.exceeds_limit`.

Every reported weight comes from float64 differences, added in the order that the reference uses. So all paths
agree to the last bit, and a threshold changes only the speed.

Which file to change
--------------------
=================================================  =================================================
An argument, its check or an error message         `twinbench.core.outliers.api` and `points`
Which index serves which data                      `dispatch`
The batches of exact queries in ``auto``           `branch_and_bound`
How a k-d tree splits, or the order of its leaves  `kdtree.construction`, `kdtree.traversal`
The upper bounds that prune rows                   `kdtree.centroid_bounds`, `quantized.pruning`
When all pairs are scanned, or a range is counted  `quantized.pruning`, `kdtree.index`
The int16 codes, or the proof of their error       `quantized.encoding`, `quantized.error_bounds`
How the k nearest distances are kept               `knn.selection`, `knn.bitonic`
How ties are ranked                                `ranking`
What MPI ranks send each other                     `distributed.top_n`, `distributed.knn_merge`
How the solving set picks its candidates           `solving_set.rounds`, `solving_set.node`
=================================================  =================================================

The Euclidean distance is not a setting. It is computed in `knn.distances`, `quantized.pair_distances` and
`quantized.sparse_rows`, and every bound assumes it: the boxes of `kdtree.traversal`,
`kdtree.centroid_bounds`, and all of `quantized`. A distance that is Euclidean after a change of coordinates,
such as the Mahalanobis distance, needs only that change to the points. Any other needs a new
`knn.index.Index` with bounds of its own, and its definition in `twinbench.reference.outliers.definitions`.

`twinbench.benchmarks.outliers.crossovers` measures each threshold that chooses between two paths.
"""
