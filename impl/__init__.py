"""The tuned twins: numba kernels, threads and MPI ranks."""

from twinbench.core.namespace import refuse_bare_import

refuse_bare_import(__name__)
