"""The tuned twin of the graph counts, estimators and simulations."""
