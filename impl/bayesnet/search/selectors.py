"""All that `order_search` may ask of the *selector* that picks each variable's parents in an order.

A selector numbers the families that it has scored, as *nodes*. Its `graph` is a `Struct` for kernels, with:

- ``scores[node]``, the family's score. At first, node v is the variable v with only its required parents.
- ``entries[spans[node, 0] : spans[node, 1], 0]``, its parents.
- ``pending[0, 0]``, which is nonzero once `select` has returned a node that is not yet valid. The search then
  calls `Selector.score_pending`, and asks again.
"""

from typing import Protocol

from twinbench.impl.bayesnet.search import stepwise_regression
from twinbench.impl.bayesnet.search.order import Order
from twinbench.impl.bayesnet.search.parent_set_cache import FamilyGraph, select_parents
from twinbench.impl.bayesnet.search.stepwise_regression import RecentFamilies
from twinbench.impl.jit.decorators import inlined
from twinbench.impl.jit.dispatch import by_struct

Families = FamilyGraph | RecentFamilies


class Selector(Protocol):
    """For one thread."""

    @property
    def graph(self) -> Families: ...

    def score_pending(self) -> None: ...


@inlined
def _select_afresh(graph: FamilyGraph, order: Order, child: int, _node: int, before: int) -> int:
    return select_parents(graph, order.places, child, before, child, len(order.variables))


@inlined
def _related(graph: FamilyGraph, child: int, _node: int, other: int) -> bool:
    return bool(graph.related[child, other])


@by_struct({FamilyGraph: _select_afresh, RecentFamilies: stepwise_regression.select})
def select(graph: Families, order: Order, child: int, node: int, before: int) -> int:
    """Return the node that `child`, which has `node`, selects from the variables at places under `before`."""
    raise NotImplementedError


@by_struct({FamilyGraph: _related, RecentFamilies: stepwise_regression.matters})
def matters(graph: Families, child: int, node: int, other: int) -> bool:
    """Whether `child`, which has selected `node`, might select another if `other` passed it."""
    raise NotImplementedError
