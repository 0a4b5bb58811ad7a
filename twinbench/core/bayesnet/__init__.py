"""Bayesian networks: the public functions, their input and result types, BIF files and random networks.

Scores, tests and searches are in the twins. The docstring of `twinbench.impl.bayesnet` follows a call.

api/                          The public functions. They check their arguments and call a twin.
twin                          The functions that each twin must supply.
table, frames                 A user's data becomes a table of integer codes.
sequences, time_steps         The same for sequences, and the type of a dynamic network.
dags, arcs                    A user's graph becomes checked arrays of arcs.
settings, relaxation          The settings and constants that define the scores and the learners.
network, results              What the public functions return.
bif, generators               Networks from files, and random ones.
"""
