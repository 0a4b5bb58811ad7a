"""The plain twins: NumPy that reads like each definition, in one process."""

from twinbench.core.namespace import refuse_bare_import

refuse_bare_import(__name__)
