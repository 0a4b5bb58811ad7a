"""An order of the variables with the family of each, as `order_search` and its selectors share it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.impl.jit.structs import Struct

CURRENT, KEPT, SWEEPING, BEST = range(4)
"""The rows of `Order.nodes`: each variable's family now and in the best order so far, and that of a variable
which is being moved, at the place that it has reached and at its best place."""

_PADDING = 16
"""Selectors may read `Order.places` in vectors, up to a multiple of this."""


@dataclass(frozen=True)
class Order(Struct):
    """The state of one thread's search."""

    variables: Ints
    """The variable at each place."""
    places: Ints
    """The place of each variable."""
    kept: Ints
    """The `variables` of the best order so far."""
    nodes: Ints
    """Families, as nodes of the selector, or −1. The search uses no others, so those may be overwritten."""
    stale: Bools
    """Whether a variable's family may be out of date."""
    to_move: Bools
    """Whether a variable's best place may have changed."""
    required: Bools
    """``[a, b]``: whether one is a required parent of the other."""


def new_order(variables: Sequence[int], required: Bools) -> Order:
    """Return an order in which every variable v has the node v, and has still to select its parents."""
    size, start = len(variables), np.array(variables, np.int64)
    places, nodes = np.zeros(size + _PADDING, np.int64), np.full((4, size), -1)
    places[start] = nodes[CURRENT] = np.arange(size)
    return Order(start, places, start.copy(), nodes, np.ones(size, bool), np.ones(size, bool), required)
