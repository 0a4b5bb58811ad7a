"""The suites that come with twinbench."""

FAMILIES = {
    "outliers": "Top-n distance outliers",
    "bayesnet": "Bayesian networks",
    "graphs": "Subgraph counts",
}
"""The title of each, by its name."""
