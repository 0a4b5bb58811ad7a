"""What MPI ranks send each other. One process runs the same code as a single rank.

`top_n` serves the methods ``auto`` and ``nested-loop``: it weighs one rank's rows against the rows of all
ranks, and keeps the top n. `knn_merge` serves the solving-set methods: it merges the distances that the nodes
find for each candidate. `all_weights` weighs every row. It and `top_n` move rows to the ranks' `regions`.
"""
