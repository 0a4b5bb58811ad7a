"""Top-n distance outliers: the public functions, their results and the generators.

No distance or weight is computed here. The docstring of `twinbench.impl.outliers` follows a call from `api`
through `points` to the algorithms.
"""
