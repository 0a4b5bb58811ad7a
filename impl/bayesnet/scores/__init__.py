"""Turns tables or correlations into scores and tests of independence. Nothing here knows of any search.

A *family* is a child variable with its parents. Scores are natural logarithms, and higher is better.

The formulas:

- ``formulas.py`` has BDeu, BDs, K2, the log-likelihood, AIC, BIC and qNML.
- ``mixture.py`` has ``bdm``, the default score of ``auto``.
- ``log_gamma.py`` caches the terms that those formulas sum.

For the searches, which ask about many candidates at once and count with `counting.row_partition`:

- ``discrete_score.py`` gives the gain of every single change to a family. ``subset_scores.py`` scores every
  set of variables for it, which the exact search needs.
- ``g2_test.py`` tests one variable against many.

For the searches on continuous data, which read only the matrix of ``correlations.py``:

- ``gaussian_score.py`` and ``fisher_z_test.py`` are the score and the test. ``gaussian_formulas.py`` has the
  terms of the four scores, and ``regression.py`` the Cholesky factor that both start from.

For the public functions, which ask one question and count with `counting.contingency`:

- ``single_family.py`` serves ``bayesnet.score``, ``local_score`` and ``held_out_log_likelihood``.
- ``information.py`` serves the entropies, mutual information, and the G² and χ² of ``ci_test``.
- ``permutation_test.py`` is the default test of ``ci_test``.
"""
