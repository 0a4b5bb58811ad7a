"""What each twin provides. The public functions have already checked the arguments."""

from typing import Protocol

from twinbench.core.arrays import Bools, Floats
from twinbench.core.outliers.points import Points
from twinbench.core.outliers.results import Search, Top
from twinbench.core.ranks import Ranks


class Twin(Protocol):
    def weights(self, points: Points, among: Points, k: int, ranks: Ranks) -> Floats:
        """Every row's weight with neighbours from all ranks' `among`, less one that equals it.

        `among` may be `points`.
        """

    def exceeds_limit(self, points: Points, among: Points, subset: Points, k: int, limit: float) -> Bools:
        """Which of those weights exceed `limit`. `subset` is part of `among`, and only a hint for speed."""

    def top(self, points: Points, search: Search, ranks: Ranks) -> Top:
        """The top outliers of the rows that the ranks hold between them."""
