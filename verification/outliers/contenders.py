"""Our twins' methods, in the form of the contracts."""

from functools import partial
from importlib import import_module

from twinbench.core.arrays import Floats
from twinbench.core.outliers.results import Top
from twinbench.verification.problem import Contender, Role

GATE_PAIRS = 3 * 10**7
"""The pairs times columns that the reference compares in about a tenth of a second."""


def twin(role: Role, method: str, name: str = "", most: float = GATE_PAIRS) -> Contender:
    """A method of either twin. The reference skips inputs of over `most` pairs times columns."""
    return Contender(name or f"{role} {method}", role, partial(_top, role, method, most), method=method)


def _top(
    role: Role,
    method: str,
    most: float,
    points: Floats,
    n: int,
    k: int,
    m: int = 100,
    nodes: int = 1,
    seed: int = 0,
) -> Top:
    if role is Role.REFERENCE and len(points) * points.size > most:
        raise NotImplementedError("too large for the reference, whose time is quadratic")
    module = import_module("twinbench.reference.outliers" if role is Role.REFERENCE else "twinbench.outliers")
    found: Top = module.top(points, n, k, method=method, m=m, nodes=nodes, seed=seed)
    return found
