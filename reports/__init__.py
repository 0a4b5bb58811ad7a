"""Figures and pages drawn from stored results."""

from twinbench.core.namespace import refuse_bare_import

refuse_bare_import(__name__)
