"""Turns many Python objects into numbers."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any

import numpy as np

from twinbench.core.arrays import Ints


def looked_up(numbers: Mapping[Any, int], keys: list[Any]) -> Ints:
    """The number of each of `keys`. In the tight loop of one getter, their cache misses overlap."""
    found = itemgetter(*keys)(numbers) if len(keys) > 1 else [numbers[key] for key in keys]
    return np.fromiter(found, np.int64, len(keys))
