"""Finds the order of the rows, and the gaps between them, from an index of (sequence, step).

Under MPI each rank has whole sequences. What a step means, and how long a gap is, depends on all of them.
"""

from typing import Any

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.table import pool_categories
from twinbench.core.ranks import Ranks

_GAP = 1.5
"""So many times the shortest step is a gap. Months, and days on which the clocks change, differ by less."""


def read_steps(index: Any, ranks: Ranks) -> tuple[Ints, Bools]:
    """The order of the rows; and for each but the first, whether it follows the one before with no gap."""
    with ranks.checking():
        if index.nlevels < 2:
            raise ValueError(
                "a DataFrame of sequences needs the index (sequence, step); put one sequence in a list"
            )
        if any((codes < 0).any() for codes in index.codes):
            raise ValueError("the index of sequences has a missing value")
    if ranks.size > 1:
        ranks.agree(levels=index.nlevels)
        _refuse_split_sequences(index, ranks)
        index = _with_pooled_steps(index, ranks)
    for level in range(1, index.nlevels):
        if _is_text(index.levels[level]) and (dates := _dates_in(index.levels[level])) is not None:
            index = index.set_levels(dates, level=level)
    owners, later = index.codes[0], range(1, index.nlevels)
    named = any(_is_text(index.levels[level]) for level in later)
    with ranks.checking():
        times = [] if named else [_times(index.levels[level])[index.codes[level]] for level in later]
    order = np.lexsort([*reversed(times), owners])
    follows = np.diff(owners[order]) == 0
    if named:
        moves = _all_moves(index[order], follows, ranks)
        with ranks.checking():
            _refuse_disorder(*moves)
    if index.nlevels > 2 or not ranks.any(follows.any()):
        return order, follows
    steps = index.codes[1][order]
    with ranks.checking():
        for row in order[1:][follows & (np.diff(steps) == 0)]:
            raise ValueError(f"the sequence {index[row][0]} has the step {index[row][1]} twice")
    clock = _numbers_in(index.levels[1]) if named else _times(index.levels[1])
    if clock is not None:
        lengths = np.abs(np.diff(clock[steps])[follows])
        short = lengths < _GAP * ranks.min(np.array([lengths.astype(np.float64).min(initial=np.inf)]))[0]
        # Times that mostly lie further apart than that are those of events, which have no steps to miss.
        counted = ranks.all(lengths.dtype.kind == "i" or not len(index))
        if counted or ranks.total(2 * short.sum() - len(short)) >= 0:
            follows[follows] = short
    return order, follows


def _refuse_split_sequences(index: Any, ranks: Ranks) -> None:
    """Each name of a sequence goes, as a hash, to one rank, which looks for a repeat."""
    import pandas as pd

    names = index.levels[0][np.unique(index.codes[0])]
    hashes = pd.util.hash_array(np.array([str(name) for name in names], object)).view(np.int64)
    owners = hashes % ranks.size
    arrived = np.sort(
        ranks.exchange(hashes[np.argsort(owners)], np.bincount(owners, minlength=ranks.size))[0]
    )
    repeated = ranks.concatenate(arrived[1:][np.diff(arrived) == 0][:1])
    with ranks.checking():
        for name in names[np.isin(hashes, repeated)]:
            raise ValueError(
                f"the sequence {name} is on several ranks. Give each rank whole sequences, with names "
                "of their own"
            )


def _with_pooled_steps(index: Any, ranks: Ranks) -> Any:
    """`index` with the steps of all ranks in each level, unless they are numbers or times."""
    import pandas as pd

    levels, codes = list(index.levels), list(index.codes)
    for level in range(1, index.nlevels):
        own = levels[level].infer_objects()
        if ranks.any(len(own) and own.dtype.kind not in "iufmM" and not isinstance(own, pd.PeriodIndex)):
            if ranks.all(getattr(own, "ordered", False)):
                (pooled,) = pool_categories([own.categories], ranks)
                pooled = pd.CategoricalIndex(pooled, pooled, ordered=True)
            else:
                (pooled,) = pool_categories([pd.Index(own.tolist())], ranks)
            levels[level], codes[level] = pooled, pooled.get_indexer(own.tolist())[codes[level]]
    return pd.MultiIndex(levels, codes)


def _all_moves(index: Any, follows: Bools, ranks: Ranks) -> tuple[Any, Bools]:
    """The sequences, or under MPI one of two rows for each distinct move from a step to the next."""
    if ranks.size == 1:
        return index, follows
    steps, rows = index.droplevel(0).factorize()[0], np.flatnonzero(follows)
    rows = rows[np.unique(steps[rows] * len(steps) + steps[rows + 1], return_index=True)[1]]
    first, *others = ranks.allgather(index[np.add.outer(rows, [0, 1]).ravel()].remove_unused_levels())
    moves = first.append(others)
    return moves, np.arange(len(moves))[1:] % 2 == 1


def _is_text(steps: Any) -> bool:
    import pandas as pd

    return not getattr(steps, "ordered", False) and pd.api.types.infer_dtype(steps.tolist()) == "string"


def _dates_in(steps: Any) -> Any:
    """Text as times, if each step is another date in ISO 8601, which has only one reading."""
    import pandas as pd

    text = steps.astype(str)
    if not text.str.fullmatch(r"\d{4}-\d\d(-\d\d([T ].*)?)?").all():
        return None
    dates = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    return dates if dates.is_unique and not dates.hasnans else None


def _refuse_disorder(index: Any, follows: Bools) -> None:
    """Refuse text steps whose order goes against their own numbers, or is not the same in every sequence."""
    if not follows.any():
        return
    steps, distinct = index.droplevel(0).factorize()
    rows = np.flatnonzero(follows & (np.diff(steps) != 0))
    before, after = steps[rows], steps[rows + 1]
    if index.nlevels == 2 and (clock := _numbers_in(distinct)) is not None:
        wrong, cause = clock[after] < clock[before], "against their numbers"
        if wrong.all() and "-" in distinct[0]:  # From t-3 to t-1, the hyphen is a minus.
            return
    else:
        wrong = np.isin(before * len(distinct) + after, after * len(distinct) + before)
        cause = "and another has them the other way round"
    for row in rows[wrong][:1]:
        raise ValueError(
            f"the sequence {index[row][0]} has the step {distinct[steps[row]]} before "
            f"{distinct[steps[row + 1]]}, {cause}. Put the rows in order, or make the steps numbers, dates "
            "or an ordered Categorical"
        )


def _numbers_in(steps: Any) -> Ints | None:
    """The numbers of steps that are one word and a number each, such as ``t1`` to ``t12``."""
    parts = steps.astype(str).str.extract(r"^(\D*)([0-9]{1,18})$")
    numbered = parts[0].notna().all() and parts[0].nunique() == 1
    return np.array(parts[1], np.int64) if numbered else None


def _times(steps: Any) -> np.ndarray:
    """Distinct steps as integers if they are counted, and as floats if they are measured."""
    import pandas as pd

    if isinstance(steps, pd.CategoricalIndex):
        steps = pd.Index(steps.codes if steps.ordered else steps.tolist())
    steps = pd.to_datetime(steps) if steps.inferred_type == "date" else steps.infer_objects()
    if isinstance(steps, pd.PeriodIndex):
        return np.asarray(steps.asi8)
    if steps.dtype.kind in "mM":
        return np.asarray((steps - steps.min()).total_seconds())
    if steps.dtype.kind not in "iuf":
        return np.asarray(steps.argsort().argsort())
    return np.asarray(steps, np.int64 if (steps % 1 == 0).all() else np.float64)
