"""Three families of algorithms, each written twice, held to each other and timed against their peers.

``twinbench.outliers``, ``twinbench.bayesnet`` and ``twinbench.graphs`` are the tuned twins. The same names
under ``twinbench.reference`` are the plain NumPy ones.
"""
