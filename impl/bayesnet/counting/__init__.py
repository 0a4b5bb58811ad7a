"""Turns rows of discrete data into contingency tables. Nothing here knows of scores or graphs.

A *cell* is one configuration of some variables, together with the rows that have it. The *width* of a
variable is its largest code plus 1, which may be less than its declared number of states.

There are two ways to count:

- ``contingency.py`` counts one set of variables with no preparation. Calls such as ``bayesnet.score``,
  ``ci_test`` and ``fit`` use it.
- A learner counts thousands of tables, so it prepares the rows first. ``dataset.py`` does that, and holds the
  thresholds. ``row_partition.py`` then counts many candidate variables against one set, with the SIMD
  kernels of ``bitsets.py`` and ``batched_histogram.py``. ``repeated_rows.py`` shortens long tables for it.
"""
