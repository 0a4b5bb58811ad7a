"""The tuned twin of the Bayesian-network algorithms.

The code has three layers, and each uses only the one below it:

``search/``
    Decides which graph to try next. It sees the data only through a local score or a test of independence.
``scores/``
    Turns tables of counts, or the correlations of continuous data, into scores and tests.
``counting/`` and ``moments.py``
    Turn rows into tables of counts, or into means and correlations, on threads and over MPI ranks.

What happens in ``bayesnet.learn``
----------------------------------
1. ``twinbench/core/bayesnet/api/learning.py`` checks the arguments, fills in the defaults, and converts the
   data to integer codes. It then calls `learning.learn` of this package, which does the rest.
2. ``counting/dataset.py`` folds repeated rows if that pays, and gives each state a bitset over the rows.
3. ``learning.py`` wraps that data set in a score (``scores/discrete_score.py``), a test
   (``scores/g2_test.py``) or both, and hands them to the searches of the chosen method:

   =============== =========================================================================================
   ``hill-climb``  `search.hill_climbing`, from the required arcs
   ``pc``          `search.constraint_based` finds the skeleton, and `search.orientation` directs it
   ``grow-shrink`` The same two, starting from Markov blankets
   ``mmhc``        `search.constraint_based` finds neighbours, and `search.hill_climbing` stays among them
   ``blanket-lm``  Markov blankets, then `search.levenberg_marquardt`, then `search.hill_climbing`
   ``exact``       `search.exact`
   ``ges``         `search.greedy_equivalence`
   ``auto``        The default: `search.auto` runs `search.order_search` in rounds, over the parent sets of
                   `search.parent_set_cache`
   =============== =========================================================================================

4. A search asks one kind of question many times: how does a variable's score, or its dependence, change with
   each of many candidates? ``counting/row_partition.py`` groups the rows once by the variables that are
   fixed, and counts every candidate against those groups. ``scores/`` reduces each table to a number.

Continuous data
---------------
``moments.py`` reads the rows once, and all later work is on its correlation matrix. The searches are the
same. Their score is ``scores/gaussian_score.py``, their test is ``scores/fisher_z_test.py``, and ``auto``
starts in `search.continuous_auto`. Only ``rank_check.py``, which follows ``auto`` on data with outliers, may
read rows again. No kernel that counts is compiled for continuous data, and none that regresses is compiled
for discrete data.

Which file to change
--------------------
================================================= ==========================================================
To change                                         Edit
================================================= ==========================================================
An argument or an error of ``learn``              ``twinbench/core/bayesnet/api/learning.py``
A default of ``learn``                            ``discrete_defaults.py`` or ``continuous_defaults.py``
                                                  in ``twinbench/core/bayesnet``
Which data counts as continuous                   ``twinbench/core/bayesnet/measurements.py``
A constant that changes the graph that is learned ``twinbench/core/bayesnet/settings.py``
The stages of a method, or the list of methods    ``learning.py``, and ``METHODS`` in that ``settings.py``
A new score                                       ``scores/formulas.py``, and ``COUNTED_KINDS`` in settings
The formula of BDeu, BDs, K2, BIC, AIC or qNML    ``scores/formulas.py``
The formula of a Gaussian score                   ``scores/gaussian_formulas.py``
The score ``bdm``, which ``auto`` maximises       ``scores/mixture.py``
The test that the learners use                    ``scores/g2_test.py`` or ``scores/fisher_z_test.py``
The default test of ``bayesnet.ci_test``          ``scores/permutation_test.py``
The kind of data that the searches can run on     A new module in ``scores/``; see ``search/interfaces.py``
The speed of counting in a search                 ``counting/row_partition.py`` and the kernels it calls
When bitsets or threads are used, or MPI's sums   ``counting/dataset.py``
Counting outside a search, on one rank or many    ``counting/contingency.py``
================================================= ==========================================================

A change to what is computed must also be made in ``reference/bayesnet``, since the twins are tested to return
the same graph. Its learners have the same file names. A change to speed alone is made only here.
``benchmarks/bayesnet/crossovers.py`` times both sides of the thresholds that choose between paths.

The other modules serve the rest of ``twinbench.bayesnet``: ``equivalence.py`` and ``separation.py`` work on
graphs alone, ``networks.py`` fits and samples a network, ``inference.py`` computes marginals,
``divergence.py`` compares two networks, and ``dynamic.py`` handles sequences. ``gaussian_networks.py`` fits,
samples and compares linear-Gaussian networks. ``twin.py`` lists all that the public functions call.
"""
