"""What each twin provides. Points are finite float64 in C order, whose squared distances stay in range."""

from typing import Protocol

from twinbench.core.arrays import Floats
from twinbench.core.outliers.results import Search, Top
from twinbench.core.ranks import Ranks


class Twin(Protocol):
    def weights(self, points: Floats, k: int) -> Floats:
        """Every row's weight."""

    def weights_among(self, points: Floats, others: Floats, k: int) -> Floats:
        """Every row's weight with neighbours from `others`, less one that equals it."""

    def top(self, points: Floats, search: Search, ranks: Ranks) -> Top:
        """The top outliers of the rows that the ranks hold between them."""
