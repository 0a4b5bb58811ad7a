"""All that `order_search` may ask of the *selector* that picks each variable's parents in an order.

A selector numbers the families that it has scored, as *nodes*. Its `graph` is a `Struct` for kernels, with:

- ``scores[node]``, the family's score. At first, node v is the variable v with only its required parents.
- ``entries[spans[node, 0] : spans[node, 1], 0]``, its parents.

A selector may know only some families, and learn of more when the search has it *explore* a node.
"""

from typing import Protocol

from twinbench.impl.bayesnet.search import parent_set_cache, stepwise_regression
from twinbench.impl.bayesnet.search.order import Order
from twinbench.impl.bayesnet.search.parent_set_cache import KnownFamilies
from twinbench.impl.bayesnet.search.stepwise_regression import RecentFamilies
from twinbench.impl.jit.decorators import inlined
from twinbench.impl.jit.dispatch import by_struct

Families = KnownFamilies | RecentFamilies


class Selector(Protocol):
    """For one thread."""

    @property
    def graph(self) -> Families: ...

    def explore_nodes(self, children: list[int], nodes: list[int], /) -> None:
        """Explore these nodes, for which `is_explored` is false. Only their children may then select anew."""


@inlined
def _always(_graph: RecentFamilies, _node: int) -> bool:
    return True


@by_struct({KnownFamilies: parent_set_cache.is_explored, RecentFamilies: _always})
def is_explored(graph: Families, node: int) -> bool:
    """Whether the selector knows the families that differ from `node` by one parent."""
    raise NotImplementedError


@by_struct({KnownFamilies: parent_set_cache.select, RecentFamilies: stepwise_regression.select})
def select(graph: Families, order: Order, child: int, node: int, before: int) -> int:
    """Return the node that `child`, which has `node`, selects from the variables at places under `before`."""
    raise NotImplementedError


@by_struct({KnownFamilies: parent_set_cache.matters, RecentFamilies: stepwise_regression.matters})
def matters(graph: Families, child: int, node: int, other: int) -> bool:
    """Whether `child`, which has selected `node`, might select another if `other` passed it."""
    raise NotImplementedError
