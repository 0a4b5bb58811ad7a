"""The tuned twin of the Bayesian-network algorithms."""
