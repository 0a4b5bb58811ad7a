"""Finds the order of the rows, and the gaps between them, from an index of (sequence, step)."""

from typing import Any

import numpy as np

from twinbench.core.arrays import Bools, Ints

_GAP = 1.5
"""So many times the shortest step is a gap. Months, and days on which the clocks change, differ by less."""


def read_steps(index: Any) -> tuple[Ints, Bools]:
    """The order of the rows; and for each but the first, whether it follows the one before with no gap."""
    if index.nlevels < 2:
        raise ValueError(
            "a DataFrame of sequences needs the index (sequence, step); put one sequence in a list"
        )
    if any((codes < 0).any() for codes in index.codes):
        raise ValueError("the index of sequences has a missing value")
    for level in range(1, index.nlevels):
        if _is_text(index.levels[level]) and (dates := _dates_in(index.levels[level])) is not None:
            index = index.set_levels(dates, level=level)
    owners, later = index.codes[0], range(1, index.nlevels)
    named = any(_is_text(index.levels[level]) for level in later)
    times = [] if named else [_times(index.levels[level])[index.codes[level]] for level in later]
    order = np.lexsort([*reversed(times), owners])
    follows = np.diff(owners[order]) == 0
    if named:
        _refuse_disorder(index[order], follows)
    if index.nlevels > 2 or not follows.any():
        return order, follows
    steps = index.codes[1][order]
    for row in order[1:][follows & (np.diff(steps) == 0)]:
        raise ValueError(f"the sequence {index[row][0]} has the step {index[row][1]} twice")
    clock = _numbers_in(index.levels[1]) if named else _times(index.levels[1])
    if clock is not None:
        lengths = np.abs(np.diff(clock[steps])[follows])
        short = lengths < _GAP * lengths.min()
        # Times that mostly lie further apart than that are those of events, which have no steps to miss.
        if lengths.dtype.kind == "i" or 2 * short.sum() >= len(short):
            follows[follows] = short
    return order, follows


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
