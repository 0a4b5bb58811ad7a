"""The k-d tree, which is the index for data in few columns.

`construction` builds the tree, and `traversal` visits its leaves nearest first. `index` puts the two together
into exact queries. For the method ``auto``, `centroid_bounds` bounds the weights in a leaf with no search,
and `pruning` grows the tree only where those bounds reach the cutoff. The `quantized` index also uses
`construction` and `traversal`, on a projection of its rows.

`range_counting` shows that rows are light without sorting their distances, which spares them a query.
"""
