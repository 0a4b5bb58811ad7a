"""The thesis's data sets, and what it publishes for each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from twinbench.benchmarks.outliers.workloads import NODES
from twinbench.core.arrays import Floats
from twinbench.core.outliers.generators import g3d, normal, poker
from twinbench.reports.papers.experiment import Request

USUAL = {"n": 10, "k": 50, "m": 100}
"""The thesis's settings. Its k neighbours take in the row itself and ours do not, so we sum one more."""

SWEEPS = {"n": (10, 50, 100), "k": (25, 50, 75), "m": (50, 100, 200)}
TABLED_NODES = 1, 127, 1023

NEAR = 0.25
"""How far a figure may be from another and still be the same. The thesis's own solving sets of G3d, which
differ in their random start and their nodes, are up to 19% apart."""


@dataclass(frozen=True)
class DataSet:
    name: str
    shape: tuple[int, int]
    solving_sets: tuple[int, int, int]
    """As published for `TABLED_NODES`."""
    sweep_nodes: int
    iterations: dict[str, tuple[int, int, int]]
    """As published for `SWEEPS`, on `sweep_nodes`."""
    make: Callable[[], Floats] | None = None
    """None for a set that the user must bring."""
    hard: bool = False
    """Whether the thesis exempts it from the claim of under 1% of all pairs."""
    runs_on: Sequence[int] = ()
    """The numbers of nodes for a set that is too slow for those of the thesis's tables."""

    @property
    def option(self) -> str:
        """What brings a set into a run, unless it is one of `QUICK`."""
        return "--full" if self.make else f"--{self.name.lower()} FILE"

    def cut_from(self, points: Floats, source: str) -> Floats:
        """The first columns of a user's `points`, as many as the set has."""
        (rows, columns), wanted = points.shape, self.shape[1]
        if rows < NODES[-1] or columns < wanted:
            raise ValueError(
                f"{source} has {rows:,} rows and {columns} columns, but {self.name} needs {wanted} columns, "
                f"and a row for each of {NODES[-1]:,} nodes"
            )
        return points[:, :wanted]

    def points(self, request: Request) -> Floats:
        return self.make() if self.make else request.points[self.name]

    def nodes(self, request: Request) -> Sequence[int]:
        if self in QUICK:
            return NODES if request.full else sorted({*TABLED_NODES, self.sweep_nodes, 31})
        return self.runs_on or sorted({*TABLED_NODES, self.sweep_nodes})


G2D = DataSet(
    "G2d", (1_000_000, 2), (2391, 2127, 2323), 255,
    {"n": (19, 35, 48), "k": (21, 19, 19), "m": (23, 19, 13)}, normal,
)  # fmt: skip
G3D = DataSet(
    "G3d", (500_000, 3), (3117, 3240, 2623), 127,
    {"n": (34, 51, 59), "k": (29, 34, 33), "m": (49, 34, 20)}, g3d,
)  # fmt: skip
TEN_G2D = DataSet(
    "10G2d", (10_000_000, 2), (3701, 3927, 3824), 511,
    {"n": (34, 50, 69), "k": (36, 34, 34), "m": (41, 34, 25)}, partial(normal, 10_000_000),
)  # fmt: skip
POKER = DataSet(
    "Poker", (1_000_000, 10), (14_328, 14_331, 13_884), 255,
    {"n": (142, 206, 236), "k": (129, 142, 154), "m": (280, 142, 73)}, poker, hard=True, runs_on=[1],
)  # fmt: skip
COVTYPE = DataSet(
    "Covtype", (581_012, 10), (25_087, 24_908, 24_661), 255,
    {"n": (249, 337, 392), "k": (201, 249, 239), "m": (483, 249, 130)}, hard=True,
)  # fmt: skip
TWO_MASS = DataSet(
    "2Mass", (1_623_376, 3), (1222, 927, 1638), 255,
    {"n": (9, 44, 72), "k": (37, 9, 7), "m": (14, 9, 7)},
)  # fmt: skip

PUBLISHED = G2D, G3D, TEN_G2D, POKER, COVTYPE, TWO_MASS
QUICK = G2D, G3D

POKER_WITH_CLASS = replace(
    POKER,
    name="Poker with its class",
    shape=(1_000_000, 11),
    make=partial(poker, with_class=True),
    runs_on=[1, 255],
)
"""The thesis says that it removed the class of each hand. This tries the case that it did not."""

SETS = {each.name: each for each in (*PUBLISHED, POKER_WITH_CLASS)}


def chosen(request: Request) -> Iterator[DataSet]:
    for each in SETS.values():
        if each in QUICK or each.name in request.points or (request.full and each.make):
            yield each


def near(ours: float, theirs: float) -> bool:
    return abs(ours / theirs - 1) <= NEAR
