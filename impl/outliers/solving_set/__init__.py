"""The solving-set algorithm of Angiulli, Basta, Lodi and Sartori, on one node or many.

It serves the methods ``solving-set``, ``distributed``, ``lazy`` and ``peer-to-peer``. In each round, m
*candidates* join the solving set and are weighed exactly. Every other row is compared with them, which lowers
an upper bound on its weight: its weight with neighbours from the solving set alone. A row is *active* until
it joins the set or its bound falls under the cutoff. The active rows of greatest bound are the next
candidates.

`rounds` is that loop. A `node` holds one partition of the rows, and keeps their bounds in `exact_bounds`, or
in many columns in `interval_bounds`. `distributed.knn_merge` combines the nodes' distances for each
candidate.
"""
