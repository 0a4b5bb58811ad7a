"""The index for data in many columns: filter and refine, on rows that are scalar-quantized to int16.

A quantized row is called a *code*. Distances between codes cost about a tenth as much as exact ones, and
their error has a proven bound. So the codes rule out nearly all pairs, and only the rest get exact distances.
The answers are exact.

`index` is the entry point. `encoding` makes the codes, `dot_products` multiplies them, and `error_bounds`
derives how far off a distance between them can be. A query is `filtering` followed by `refinement`, which
takes its exact distances from `pair_distances`. `sparse_rows` replaces both steps on sparse data whose ties
defeat the filter. `pruning` is the bounding phase of the method ``auto``.
Where little can be pruned, it takes its bounds from `all_pairs`, which computes each pair of codes once.
"""
