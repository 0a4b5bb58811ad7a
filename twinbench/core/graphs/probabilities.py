"""Checks p, the probability that a vertex hides. It is one number, or one for each vertex."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from twinbench.core import arguments
from twinbench.core.arrays import Floats
from twinbench.core.graphs.labels import Labels
from twinbench.core.graphs.shares import require_same
from twinbench.core.ranks import Ranks

Probability = float | Mapping[Any, float] | Sequence[float] | Floats


def is_per_vertex(p: object) -> bool:
    return hasattr(p, "keys") or isinstance(p, list | tuple) or bool(getattr(p, "shape", ()))


def checked_p(p: object) -> float:
    """Return `p` as one probability."""
    chance = arguments.real("p", p)
    if not 0 <= chance < 1:
        raise ValueError(f"p, the chance that a vertex hides, must be at least 0 and below 1, not {chance}")
    return chance


def p_by_vertex(p: Any, labels: Labels, ranks: Ranks) -> Floats:
    """Return the probability of each of `labels`, or one that stands for all. The ranks must agree on it."""
    with ranks.checking():
        each_p = _looked_up(p, labels)
    require_same("p", each_p, ranks)
    return each_p


def _looked_up(p: Any, labels: Labels) -> Floats:
    if not is_per_vertex(p):
        return np.array([checked_p(p)])
    if hasattr(p, "keys"):
        absent = [label for label in labels.tolist() if label not in p]
        values = np.array([p[label] for label in labels.tolist() if label in p])
    elif labels.dtype == object or np.ndim(p) != 1:
        raise TypeError("p must be a number, a mapping from vertices, or a row that integer vertices index")
    else:
        listed = (labels >= 0) & (labels < len(p))
        if isinstance(p, np.ma.MaskedArray):
            listed[listed] = ~np.ma.getmaskarray(p)[labels[listed]]
        absent, values = labels[~listed].tolist(), np.asarray(p)[labels[listed]]
    if absent:
        raise ValueError(f"p has no value for vertex {absent[0]!r}")
    if values.dtype.kind not in "iuf" or values.ndim != 1:
        raise TypeError("p must hold one real number for each vertex")
    for at in np.flatnonzero(~((values >= 0) & (values < 1)))[:1]:
        raise ValueError(f"p must be at least 0 and below 1, not {values[at]} for vertex {labels.item(at)!r}")
    return values.astype(np.float64) if len(values) else np.zeros(1)


def p_by_half(p: Floats, samples: int) -> Floats:
    """Return the probability of hiding in every sample of the first half, and in every one of the second."""
    return np.stack([p ** (samples // 2), p ** (samples - samples // 2)])
