"""Where the pickles of version 0.3.0 look for `Plan`."""

from twinbench.core.graphs.results import Plan

__all__ = ["Plan"]
