"""Our public functions in the form of the contracts. `api` is `twinbench.bayesnet` or its reference."""

from types import ModuleType
from typing import Any

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.twin import Group
from twinbench.reference import bayesnet as reference
from twinbench.verification.bayesnet.contenders import decline_too_many, method_options

_MOST_REFERENCE_COLUMNS = 12


def local_score(api: ModuleType, kind: str, data: Floats, child: int, parents: Group) -> float:
    return float(api.local_score(data, child, parents, kind=kind, continuous=True))


def ci_test(api: ModuleType, data: Floats, x: int, y: int, given: Group) -> Any:
    return api.ci_test(data, x, y, given, continuous=True)


def learn(api: ModuleType, method: str, data: Floats, **options: Any) -> Any:
    if api is reference and data.shape[1] > _MOST_REFERENCE_COLUMNS:
        raise NotImplementedError("the reference learners take seconds on so many columns")
    decline_too_many(method, data.shape[1])
    return api.learn(data, continuous=True, **method_options(method) | options).adjacency
