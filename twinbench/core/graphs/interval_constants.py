"""The constants in the definition of the confidence interval. Each twin has its own code for the formulas.

They were set by simulation on the families of `generators`. No theorem backs the level, so a test measures it
on other kinds of graph.
"""

MAX_SKEWNESS_FACTOR = 1.9
"""Skewness widens the upper margin by at most this factor. The interval is then under 1.5 times as wide as
the normal one, and still covers a star."""

FULL_ALLOWANCE_PROBABILITY = 0.5
"""If all hubs hide with at least this probability, the edges that they would lose are allowed for in full."""

HUB_DISCOUNT_IF_UNJOINED, HUB_DISCOUNT_AFTER_QUERIES = 4, 10
"""Hubs that hide look smaller, and so more numerous. Their number is divided by these factors on a sign that
they hide: no two of them are joined, or queries have taken out those that show."""

QUERIES_PER_HUB = 4
"""Queries find hidden hubs too. This many make it as unlikely that all escaped as one more hub would."""

FEW_COPIES = 10
"""An estimate that rests on fewer visible copies says little about how copies cluster."""

INDEPENDENT_GROWTH, CLUSTERED_GROWTH, FEW_COPIES_GROWTH = 0.5, 0.75, 0.9
"""The standard error is taken to grow as this power of the count. Independent copies give the square root.
Triangles cluster at hubs, and may do so far more than a sample with `FEW_COPIES` shows."""

WILSON_ITERATIONS = 40
"""Steps of the fixed-point iteration for the Wilson-type bound. With `FEW_COPIES_GROWTH` it converges slowly,
so the number of steps is part of the definition."""

MIN_COMMON_NEIGHBOURS = 4
"""Pairs with fewer common neighbours abound in any sparse graph, and are no sign of a missing edge."""

MAX_MISSING_EDGES = 64
"""At most this many pairs are suspected of being edges, which is enough for all the edges among 11 hubs."""
