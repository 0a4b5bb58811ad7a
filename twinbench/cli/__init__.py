"""The ``twinbench`` command."""
