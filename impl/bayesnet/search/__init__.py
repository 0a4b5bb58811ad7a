"""The structure learners. They see the data only through the score and the test of ``interfaces.py``.

Searches that maximise a score:

- ``hill_climbing.py`` adds, removes and reverses arcs, with a tabu list and restarts.
- ``order_search.py`` searches over orders of the variables, and is the core of ``auto``. It keeps the
  families that it has scored in ``parent_set_cache.py``.
- ``exact.py`` finds the best DAG by dynamic programming.
- ``levenberg_marquardt.py`` is the continuous stage of ``blanket-lm``.

Searches that test for independence:

- ``constraint_based.py`` has PC, grow-shrink and MMPC. ``separating_sets.py`` has their compiled inner loops.
- ``orientation.py`` directs the skeleton that they find, on the graph of ``pdag.py``.

Each search returns the same graph as its twin in ``reference/bayesnet``, so ties are broken by a fixed rule.
The matrices of `Constraints` and of the results are ``[parent, child]``.
"""
