"""Workloads, peers, and the timing of contenders side by side."""

from twinbench.core.namespace import refuse_bare_import

refuse_bare_import(__name__)
