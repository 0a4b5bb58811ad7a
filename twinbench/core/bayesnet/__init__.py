"""Bayesian networks: the public functions, their input and result types, BIF files and random networks.

Scores, tests and searches are in the twins. The docstring of `twinbench.impl.bayesnet` follows a call.

api/                          The public functions. They check their arguments and call a twin.
twin                          The functions that each twin must supply.
table, frames                 A user's data becomes a table of integer codes.
measurements, moments         Or it is continuous, and becomes floats and then their means and correlations.
sequences, time_steps         Codes for sequences, and the type of a dynamic network.
dags, arcs                    A user's graph becomes checked arrays of arcs.
settings, relaxation          The settings and constants that define the scores and the learners.
discrete_defaults             What `learn` chooses on discrete data when it is not told.
continuous_defaults           The same on continuous data.
network, results              What the public functions return.
gaussian_network              The same for a linear-Gaussian network, whose parameters are in gaussian_model.
bif, gaussian_json            Networks in files.
generators                    Random networks.
"""
