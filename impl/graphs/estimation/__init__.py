"""Unbiased estimates of counts from samples in which vertices hide, with their errors. Start at `estimators`.

The formulas, which are NumPy:

folds               Splits a method into folds. ``auto`` uses cross-fitting, and so has two.
weights             The Horvitz–Thompson weight of one copy, under each method.
control_variates    How ``auto`` uses the list of hidden vertices.
estimators          The estimate: the sum of the weights, averaged over the folds.
variance            The exact and the estimated variance, by Hoeffding's decomposition.
interval            The standard error and the confidence interval.
hiding_probability  Estimates p when it is not given.
query_budget        Spends each fold's queries.
planner             The samples or queries that an (ε, δ) guarantee needs.

The kernels, which make the formulas fast on large graphs:

copies              Lists the copies of a pattern, a block at a time.
listing             Gives each rank its part of the copies, or one process all of them.
copy_sums           Adds up a formula over all copies, working it out once for each kind of copy.
query_order         Ranks the vertices for queries, and finds the pairs with most common neighbours.
simulation/         Runs an estimator in 512 trials at once, with one bit for each vertex and trial.
"""
