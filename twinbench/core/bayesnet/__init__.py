"""Bayesian networks: the public functions, their input and result types, BIF files and random networks."""
