"""What the two graph twins share: the public functions, their checks, and the types that they exchange.

No count, estimator, variance, interval or plan is computed here. `twinbench.reference.graphs` and
`twinbench.impl.graphs` each have their own, and the docstring of the latter follows a call from end to end.

api                 The public functions. They check their arguments and call a twin.
twin                The functions that each twin must supply.
estimation          The order of the steps in ``estimate``, which makes its checks before its queries.
conversion          Arrays, DataFrames, lists, networkx graphs and sparse matrices become arrays of edges.
labels              A user's labels become the numbers 0, 1, 2, ... of a `Graph`.
shares              The ranks' shares of a graph get one numbering, and lose the edges that they repeat.
routing             Sends each label or edge to the rank that owns it.
crawl               Samples, hidden vertices and answers on one numbering. Contradictions are refused.
model_checks        Hypothesis tests that refuse samples which the model could hardly have given.
probabilities       Checks of ``p``.
methods             Checks of ``method``, ``budget`` and ``choose``.
patterns            The subgraphs that can be counted.
interval_constants  The constants in the definition of the confidence interval.
results             `Estimate` and `Plan`.
generators          Families of graphs, for users, tests and benchmarks.
"""
