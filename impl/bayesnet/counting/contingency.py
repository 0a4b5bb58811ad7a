"""The sparse contingency table of one set of variables, however many configurations they have.

Each row's configuration is packed into one integer key, in mixed radix. If there are few possible keys, a
compiled histogram counts them in one pass. Otherwise the keys are sorted. Either way only the cells that
occur are kept, so memory follows the rows.

Under MPI a histogram is summed, and every rank gets all of it. Sorted cells may be as many as the rows, so
they stay *spread* over the ranks: each is sent to the one rank that its hash names, as in a hash aggregation.
A statistic is then a sum of the ranks' parts.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from twinbench.core import stream
from twinbench.core.arrays import Ints
from twinbench.core.bayesnet.table import Codes, Table, by_family
from twinbench.core.bayesnet.twin import Group
from twinbench.core.ranks import Ranks, note_work
from twinbench.impl.jit import threads
from twinbench.impl.jit.decorators import jit_only, py_callable

Result = TypeVar("Result")
Places = range | list[int]

MAX_DENSE_CELLS_PER_KEY = 1
"""A larger histogram would outgrow a rank's rows, and MPI ranks would have to exchange all of it. In one
process it stays faster than sorting up to several times this size."""

ALWAYS_DENSE_CELLS = 2**12
"""A histogram of this size fits the L1 cache, and takes less time to scan than a sort takes to start."""

BLOCK_ROWS = 2**11
"""Keys are built for this many rows at a time, so that the loop vectorises and stays in the L1 cache."""


_ALONE = Ranks()


class SparseCounts(NamedTuple):
    """The cells that occur, in lexicographic order."""

    codes: Ints
    """``[variables, cells]``."""
    counts: Ints
    widths: list[int]
    ranks: Ranks = _ALONE
    """Those over which the cells are spread. It is this process alone if it has them all."""

    def margin(self, places: Places) -> tuple[Ints, Ints]:
        """Return the counts of the variables at `places` on this rank, and which one each cell adds to."""
        indices = dense_ranks(self.codes[places], [self.widths[place] for place in places])
        return np.bincount(indices, self.counts).astype(np.int64), indices

    def totals(self, places: Places) -> Ints:
        """Return, for each cell, the number of rows on all ranks that agree with it at `places`."""
        if self.ranks.size == 1:
            counts, indices = self.margin(places)
            return counts[indices]
        own, indices = _merge_equal(self.codes[places], self.counts, [self.widths[place] for place in places])
        order, arrived, senders = _send_to_owners(own, len(places), self.ranks)
        merged, merged_into = _merge_equal(arrived[:-1], arrived[-1], own.widths)
        own.counts[order] = self.ranks.exchange(merged.counts[merged_into], senders)[0]
        return own.counts[indices]

    def sum(self, values: np.ndarray | float) -> float:
        """Return the sum of `values` over all cells, if each rank passes those of its own."""
        own = values if isinstance(values, float) else float(values.sum())
        return own if self.ranks.size == 1 else math.fsum(self.ranks.stack(np.array(own)))


def dense_counts(table: Table, groups: Sequence[Group], widths: Ints) -> list[Ints]:
    """Count every configuration of each group over all ranks, in one message. The last changes fastest."""
    each = by_family(threads.each, table)
    own = list(each(lambda variables: _own_counts(table, variables, widths), groups))
    if table.ranks.size == 1 or not own:
        return own
    return np.split(table.ranks.sum(np.concatenate(own)), np.cumsum(list(map(len, own)))[:-1])


def sparse_counts(table: Table, variables: Group, together: int | None = None) -> SparseCounts:
    """Count `variables` over all ranks. Spread cells that agree on the first `together` are on one rank."""
    chosen, ranks = list(variables), table.ranks
    widths = table.widths[chosen].tolist()
    if _suits_a_histogram(math.prod(widths), table.rows // ranks.size):
        return _occurring(ranks.sum(_own_counts(table, variables, table.widths)), table.widths[chosen])
    own = _merge_equal(table.codes[chosen], np.ones(table.codes.shape[1], np.int64), widths)[0]
    if ranks.size == 1:
        return own
    arrived = _send_to_owners(own, len(chosen) if together is None else together, ranks)[1]
    return _merge_equal(arrived[:-1], arrived[-1], widths)[0]._replace(ranks=ranks)


def each_table(
    work: Callable[[int, SparseCounts], Result], table: Table, groups: Sequence[tuple[Group, int | None]]
) -> list[Result]:
    """Return ``work(place, sparse_counts(table, *groups[place]))`` for each place.

    One process shares them out among threads. Ranks count all the small tables first, in one message.
    """
    places = range(len(groups))
    note_work(len(groups) * table.codes.shape[1])
    if table.ranks.size == 1:
        each = by_family(threads.each, table)
        return list(each(lambda place: work(place, sparse_counts(table, *groups[place])), places))
    widths = [table.widths[list(variables)] for variables, _ in groups]
    small = [place for place in places if math.prod(widths[place].tolist()) <= ALWAYS_DENSE_CELLS]
    summed = dict(zip(small, dense_counts(table, [groups[at][0] for at in small], table.widths), strict=True))
    return [
        work(at, _occurring(summed[at], widths[at]) if at in summed else sparse_counts(table, *groups[at]))
        for at in places
    ]


def _own_counts(table: Table, variables: Group, widths: Ints) -> Ints:
    chosen = np.array(variables, np.int64)
    counts = np.zeros(math.prod(widths[chosen].tolist()), np.int64)
    _histogram(table.codes, chosen, widths, np.empty(BLOCK_ROWS, np.uint32), counts)
    return counts


def _occurring(counts: Ints, widths: Ints) -> SparseCounts:
    (cells,) = counts.nonzero()
    strides = len(counts) // widths.cumprod()
    return SparseCounts(cells // strides[:, None] % widths[:, None], counts[cells], widths.tolist())


def _send_to_owners(own: SparseCounts, together: int, ranks: Ranks) -> tuple[Ints, np.ndarray, Ints]:
    """Send each cell to the rank that a hash of its first `together` codes names.

    Return the order in which the cells went; those that arrive, as codes over a last row of counts; and how
    many each rank sent.
    """
    hashes = np.zeros(len(own.counts), np.uint64)
    for codes in own.codes[:together]:
        hashes = stream.draw(hashes, codes.astype(np.uint64))
    owners = (hashes % np.uint64(ranks.size)).astype(np.min_scalar_type(ranks.size))
    order = np.argsort(owners, kind="stable")
    cells = np.vstack([own.codes, own.counts], dtype=np.int32, casting="unsafe").T
    arrived, senders = ranks.exchange(cells[order], np.bincount(owners, minlength=ranks.size))
    return order, arrived.T, senders


def _suits_a_histogram(cells: int, keys: int) -> bool:
    """Whether to count so many `keys` into so many `cells` directly. The kernel's keys have 32 bits."""
    return cells <= min(2**31, max(ALWAYS_DENSE_CELLS, MAX_DENSE_CELLS_PER_KEY * keys))


def _merge_equal(codes: np.ndarray, counts: Ints, widths: list[int]) -> tuple[SparseCounts, Ints]:
    """Keep one of each distinct column of `codes`, with the sum of their `counts`. Say where each went."""
    indices = dense_ranks(codes, widths)
    totals = np.bincount(indices, counts).astype(np.int64)
    examples = np.empty(len(totals), np.int64)
    examples[indices] = np.arange(len(indices))
    return SparseCounts(codes[:, examples].astype(np.int64), totals, widths), indices


def dense_ranks(codes: np.ndarray, widths: list[int]) -> Ints:
    """Return the rank of each column of `codes` among the distinct columns."""
    keys, size = np.zeros(codes.shape[1], np.int64), 1
    for row, width in zip(codes, widths, strict=True):
        if size * width >= 2**63:  # The keys would overflow, so replace them by their ranks first.
            keys, size = np.unique(keys, return_inverse=True)[1], len(keys)
        keys *= width
        keys += row
        size *= width
    if _suits_a_histogram(size, len(keys)):
        ranks: Ints = (np.bincount(keys) > 0).cumsum() - 1
        return ranks[keys]
    return np.unique(keys, return_inverse=True)[1]


@jit_only
def block_keys(codes: np.ndarray, variables: Ints, widths: Ints, start: int, keys: np.ndarray) -> None:
    """Fill `keys` with the configurations of the rows from `start`. The last variable changes fastest."""
    for row in range(len(keys)):
        keys[row] = 0
    for variable in variables:
        column, width = codes[variable, start:], np.uint32(widths[variable])
        for row in range(len(keys)):
            keys[row] = keys[row] * width + column[row]


@py_callable
def _histogram(codes: Codes, variables: Ints, widths: Ints, buffer: np.ndarray, counts: Ints) -> None:
    for start in range(0, codes.shape[1], len(buffer)):
        keys = buffer[: codes.shape[1] - start]
        block_keys(codes, variables, widths, start, keys)
        for row in range(len(keys)):
            counts[keys[row]] += 1
