"""Keeps the top-level folders from being imported under their bare names."""


def refuse_bare_import(name: str) -> None:
    """Raise unless `name` lies under ``twinbench``: a bare import would load a second copy of each module."""
    if not name.startswith("twinbench."):
        raise ImportError(f"import twinbench.{name}, not {name}: the bare name would load a second copy")
