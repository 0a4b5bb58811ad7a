"""The suites that come with twinbench."""

FAMILIES = {
    "outliers": "Top-n distance outliers",
    "bayesnet": "Bayesian networks",
    "graphs": "Counts in graphs whose vertices hide",
}
"""The title of each, by its name."""
