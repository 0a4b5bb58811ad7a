"""Problems, their properties, and the gate that holds contenders to them."""

from twinbench.core.namespace import refuse_bare_import

refuse_bare_import(__name__)
