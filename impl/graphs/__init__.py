"""The tuned twin of the graph family: `counting` makes exact counts, and `estimation` all the rest.

`distributed` has what both need for a graph that is partitioned among ranks.

The public functions are in `twinbench.core.graphs.api`. They check their arguments and call the functions
that `twin` exports. `twinbench.reference.graphs` computes the same things with separate, plain code, so a
change to what is computed must be made there too. A change to speed alone is made only here.

What happens in ``graphs.count``
--------------------------------
1. `core.graphs.conversion` turns the user's graph into an array of integer edges.
2. `counting.dispatch` picks a route, by the constants in `counting.thresholds`.
3. `counting.edge_list` finds the range of the labels, and renumbers sparse ones by `hashing`.
4. The triangles of a small or dense graph are counted in `counting.bit_matrix`, which ends the call.
5. Any other graph is renumbered by degree if it has hubs (`counting.degree_order`), and built into lists that
   hold each edge once (`counting.orientation`).
6. Triangles are counted in those by `counting.short_lists` and `counting.long_lists`, with the help of
   `counting.hub_matrix`. Wedges, squares and 4-cliques have `counting.wedges`, `squares` and `cliques`.

On more than two ranks, `distributed` takes the place of steps 3 to 6.

What happens in ``graphs.estimate``
-----------------------------------
In a *sample* of a graph, each vertex *hides* with probability p, and otherwise *shows*. An edge is seen
unless both its ends hide. A *copy* is one occurrence of the pattern. A *query* reveals all the edges of a
vertex, which is then *known*. The samples are merged into two *halves*, and a *fold* is an estimate whose
queries are chosen in one of them. With a single sample the first half is empty, and no query is made.

`core.graphs.estimation` runs these steps. If all that is wanted is the plain estimate, with one p and no
error bar, it skips steps 3 to 5, and divides the result of ``graphs.count`` by a copy's probability of being
seen. Only edges and triangles have an error bar, and they get one unless ``level`` is None.

1. `core.graphs.crawl` puts the samples on one numbering and merges them into two halves.
2. `estimation.hiding_probability` estimates p if it is not given. `core.graphs.model_checks` refuses samples
   that do not fit p.
3. `estimation.folds` splits the method into one or two folds. For each, `estimation.query_order` ranks the
   vertices in one half, and `estimation.query_budget` queries them in turn. `core.graphs.crawl` then adds the
   edges that the answers revealed.
4. `estimation.estimators` adds up a Horvitz–Thompson weight (`estimation.weights`) for each copy of the
   pattern, and averages the folds. `estimation.copies` lists the copies, `estimation.listing` gives each rank
   its part of them, and `estimation.copy_sums` does the adding. If the hidden vertices are given, ``auto``
   adds `estimation.control_variates`.
5. `estimation.variance` estimates the variance, and `estimation.interval` makes the confidence interval.

Which file to change
--------------------
An argument, a message or a form of input    `core.graphs.api`, `core.graphs.conversion`
When a fast path of a count is taken         `counting.thresholds`
The speed of triangles on sparse graphs      `counting.orientation`, `counting.short_lists`
The speed of triangles around hubs           `counting.long_lists`, `counting.hub_matrix`
A new pattern                                `core.graphs.patterns`, `counting.dispatch`, `estimation.copies`,
                                             `distributed.counts`, and the choices in `twinbench.cli.count`
Counts or estimates on ranks                 `core.graphs.shares`, `distributed`
A new estimator                              `core.graphs.methods`, `estimation.folds`, `estimation.weights`,
                                             and its states in `estimation.simulation.trials`
Which vertices are queried                   `estimation.query_order`, `estimation.query_budget`, and their
                                             bit-parallel form in `estimation.simulation.queries`. The
                                             values of ``choose`` are in `core.graphs.methods`
The width of the interval                    `core.graphs.interval_constants`, `estimation.interval`
``graphs.variance``, ``graphs.plan``         `estimation.variance`, `estimation.planner`
``graphs.hide``, ``graphs.simulate``         `estimation.simulation`

Beside the three folders lie `adjacency` (sorted lists of all neighbours), `hashing` (numbers for sparse
labels) and `indices` (integer types).
"""
