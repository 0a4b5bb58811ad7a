"""A table for learning a network: each column of a sheet as states or as ranges, or all as measurements."""

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from twinbench.core.bayesnet.measurements import MOST_NUMBERED_STATES
from twinbench.core.files import numerals
from twinbench.core.files.column_statistics import order_statistics
from twinbench.core.files.frequencies import doubt_counts, repeat_rows
from twinbench.core.files.headers import doubt_first_states, doubt_lone_rows, has_fraction, heads_variables
from twinbench.core.files.layout import is_numeral
from twinbench.core.files.loading import doubt_transposed, open_sources, read_sheet
from twinbench.core.files.measurements import MeasuredTable, evidently_measured, read_measurements
from twinbench.core.files.options import ALL_MEASURED, Options
from twinbench.core.files.sheet import Sheet
from twinbench.core.files.source import listed
from twinbench.core.files.spellings import both, meaning
from twinbench.core.ranks import Ranks

if TYPE_CHECKING:
    import pandas as pd

Coded = tuple[NDArray[np.integer], list[str]]
"""A column's codes, and the names of its states."""

MOST_NAMED_STATES = 256
"""A column with more different words than this is free text."""

_ROLES = "label", "measured", "free text"
_ROWS_PER_WORD = 3  # Many words with fewer rows each than this name the rows, more than they class them.
_MISSING = re.compile(r"(?i)\?|nan|#n/a|#(div/0|value|ref|num|null|name|spill|calc)[!?]|<na>|\\n")
_MISSING_OR_STATE = re.compile(r"(?i)n[./]? ?a\.?|[(<\[]?(null|missing|blank)[)>\]]?|[-–—]+|\.+|_+|\*|\?+")
"""Among words, NA may be North America, and null an allele. Among numbers, all are missing."""
_FRACTION = r"[.,]\d*[1-9]"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    rf"(?i)^([a-z]+,? )?(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d{{4}}-\d\d|\d\d?[ .-]+{_MONTH}|{_MONTH}[ -]\d+)"
    r"([T ,:-].*)?$"
)


@dataclass(frozen=True)
class Table:
    """This rank's rows as codes, ``[rows, variables]``. The names and states are the same on every rank."""

    codes: NDArray[np.int32]
    states: dict[str, list[str]]
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return list(self.states)

    def to_pandas(self) -> "pd.DataFrame":
        """The rows as a DataFrame of categoricals."""
        import pandas as pd

        columns = zip(self.states.items(), self.codes.T, strict=True)
        return pd.DataFrame(
            {name: pd.Categorical.from_codes(codes, states) for (name, states), codes in columns}
        )


class _Columns(NamedTuple):
    """What the columns of a sheet hold."""

    names: list[str]
    """Those that are variables. The other fields divide them up."""
    binned: list[str]
    measured: list[str]
    free: list[str]
    seen: dict[str, set[str]]
    """The states of those that have few, unless the user has said that they are states."""
    counts: str | None
    """The column, no variable, that says how often each row occurs."""


def read_variables(paths: Sequence[Path], options: Options, ranks: Ranks) -> Table | MeasuredTable:
    """This rank's share of the table in `paths`. By default it is continuous if a column is measured."""
    sheet, columns = _read_columns(paths, options, ranks)
    if options.continuous or (options.continuous is None and columns.measured):
        _refuse_states_among_measurements(sheet, columns, options)
        return read_measurements(sheet, columns.names, columns.counts, options)
    return _as_states(sheet, columns, options)


def read_table(paths: Sequence[Path], options: Options, ranks: Ranks) -> Table:
    """The same where the table must be discrete."""
    if options.continuous:
        raise ValueError(f"{paths[0]}: discrete data is needed here, so leave out --continuous")
    return _as_states(*_read_columns(paths, options, ranks), options)


def _read_columns(paths: Sequence[Path], options: Options, ranks: Ranks) -> tuple[Sheet, _Columns]:
    if options.continuous and (options.bin or options.states):
        raise ValueError("--bin and --states make columns discrete, so they cannot go with --continuous")
    sheet = read_sheet(open_sources(paths, options, ranks), options, heads_variables, ranks)
    doubt_transposed(sheet, options)
    names = sheet.choose(options)
    if not _starts_with_measurements(sheet):
        doubt_first_states(sheet, names, options)
    counts = options.counts and sheet.named_one("--counts", options.counts)
    if counts:
        names = [name for name in names if name != counts and (options.columns or not sheet.is_index(name))]
    doubt_lone_rows(sheet, names, options)
    asked = sheet.named("--bin", [entry for entry in options.bin if entry != ALL_MEASURED])
    binned = [name for name in asked if name in names]
    settled = {*binned, *sheet.named("--states", options.states)}
    unsettled = [name for name in names if name not in settled]
    evident = [*sheet.named("--measure", options.measure), *evidently_measured(sheet, unsettled)]
    roles: dict[str, str | None] = dict.fromkeys(evident, "measured")
    seen = _some_states(sheet, [name for name in unsettled if name not in roles])
    for name in seen:
        # In a short table of measurements, even the labels of the rows have few values.
        if len(seen[name]) > MOST_NUMBERED_STATES // 2 or (options.continuous and len(seen[name]) > 1):
            roles[name] = _role(sheet, name, options)
    labels, measured, free = ([name for name in unsettled if roles.get(name) == role] for role in _ROLES)
    # A table of frequencies has one column of many numbers at most.
    if not (counts or options.continuous or (len(measured) > 1 and not options.bin)):
        doubt_counts(sheet, [name for name in names if name not in labels], {*settled, *evident})
    if ALL_MEASURED in options.bin:
        binned, measured = binned + measured, []
    if labels:
        sheet.notes.append(f"Left out, since they label the rows: {listed(labels)}.")
    names = [name for name in names if name not in labels]
    if not names:
        raise ValueError(f"{sheet.name}: no column of states is left among {listed(sheet.cells.columns)}")
    few = {name: seen[name] for name in seen if roles.get(name) is None}
    return sheet, _Columns(names, binned, measured, free, few, counts)


def _starts_with_measurements(sheet: Sheet) -> bool:
    """Whether the first line is taken for data, which is beyond doubt if the table is continuous."""
    return bool(sheet.layout and not sheet.layout.headed and has_fraction(sheet.layout.first))


def _refuse_states_among_measurements(sheet: Sheet, columns: _Columns, options: Options) -> None:
    """Beside measurements, numbers are states if each fills two rows on average. A constant is none."""
    measured, most = set(columns.measured), sheet.height() // 2
    others = [name for name in columns.names if name not in measured]
    words = numerals.word_columns(sheet, numerals.plain_numbers(sheet, others))
    few = [] if options.continuous else others
    counts = {name: sum(map(is_numeral, columns.seen[name])) for name in few if name in columns.seen}
    numbered = {name for name in few if name not in counts or 1 < counts[name] <= most}
    states = [name for name in others if name in words or name in numbered]
    if not states:
        return
    ignoring = f"{sheet.option('--ignore', states)} to leave them out"
    if options.continuous:
        raise ValueError(f"{sheet.name}: there are words, not numbers, in {listed(states)}. Pass {ignoring}")
    can_measure = not (words or options.bin or options.states)
    raise ValueError(
        f"{sheet.name}: it mixes measurements with the discrete columns {listed(states)}, but a network "
        f"cannot have both. For a Gaussian network, pass {ignoring}"
        + ", or --continuous to take them as measurements too" * can_measure
        + f". For a discrete network, {_too_many_states(sheet, columns.measured, columns.free)}"
    )


def _as_states(sheet: Sheet, columns: _Columns, options: Options) -> Table:
    names, binned, measured, free, seen, counts = columns
    if _starts_with_measurements(sheet):
        doubt_first_states(sheet, names, options)
    if options.continuous is False:
        fractions = sheet.tally(sheet.only(measured).select(pl.all().cast(pl.String).str.contains(_FRACTION)))
        seen = seen | _some_states(sheet, [name for name in measured if not fractions[name]], None)
        measured = [name for name in measured if fractions[name]]
    _refuse_too_many_states(sheet, measured, free)
    _empty_missing_cells(sheet, seen)
    numbers = numerals.read_numbers(sheet, numerals.plain_numbers(sheet, binned), options) if binned else ()
    sheet.cells = sheet.cells.with_columns(numbers)
    sheet.complete_rows(sheet.cells[names].select(pl.all().is_null()), options)
    if counts:
        repeat_rows(sheet, counts, options)
    codes = np.empty((sheet.cells.height, len(names)), np.int32, order="F")
    states, spelled = {}, _spelled(sheet, [name for name in names if name not in binned], options)
    for place, name in enumerate(names):
        coded = _binned(sheet, sheet.cells[name], options) if name in binned else next(spelled)
        codes[:, place], states[name] = coded
    if options.continuous is None and all(_are_unrepeated_numbers(sheet, own) for own in states.values()):
        sheet.notes.append(
            "Took the numbers for states, since they are few. Pass --continuous if they are not."
        )
    return Table(codes, states, [f"Used {listed(names)} in {sheet.height():,} rows.", *sheet.notes])


def _are_unrepeated_numbers(sheet: Sheet, states: list[str]) -> bool:
    return all(map(is_numeral, states)) and 2 * len(states) > sheet.height()


def _some_states(
    sheet: Sheet, names: Sequence[str], most: int | None = MOST_NAMED_STATES + 1
) -> dict[str, set[str]]:
    """The values of each column as text: all, or `most` from each rank. One query serves all columns."""
    values = pl.all().unique().drop_nulls().slice(0, most).cast(pl.String).implode()
    shares = sheet.ranks.allgather([each.item().to_list() for each in sheet.only(names).select(values)])
    return {name: set().union(*column) for name, *column in zip(names, *shares, strict=True)}


def _role(sheet: Sheet, name: str, options: Options) -> str | None:
    """Which of `_ROLES` a column of many values has, or None if they are states all the same.

    Numbers are measured if there are over `MOST_NUMBERED_STATES`, or half as many and some are fractions.
    """
    values = sheet.distinct(sheet.cells[name])
    text, many = values.cast(pl.String), values.len() > MOST_NUMBERED_STATES
    plain = numerals.plain_numbers(sheet, [name])
    if numerals.word_columns(sheet, plain):
        is_label = values.len() == sheet.height() or (2 * text.str.contains(_DATE).sum() > text.len())
        thin = many and (sheet.is_index(name) or sheet.height() < _ROWS_PER_WORD * values.len())
        role = "free text" if thin or values.len() > MOST_NAMED_STATES else None
    else:
        is_label = bool(numerals.index_columns(sheet, plain)) or (many and name.startswith("__index_level_"))
        role = "measured" if many or text.str.contains(_FRACTION).any() else None
    return "label" if is_label and not options.columns else role


def _refuse_too_many_states(sheet: Sheet, measured: list[str], free: list[str]) -> None:
    """Refuse all such columns at once, so that one more attempt settles them."""
    if measured or free:
        raise ValueError(f"{sheet.name}: {_too_many_states(sheet, measured, free)}")


def _too_many_states(sheet: Sheet, measured: list[str], free: list[str]) -> str:
    complaints = []
    for names in filter(None, (measured, free)):
        first, *others = (f"{name!r} has {sheet.distinct(sheet.cells[name]).len():,}" for name in names)
        likewise = f" (and {', '.join(others)})" * bool(others)
        them = "them" if others else "it"
        binning = "--bin" if len(names) > 1 else sheet.option("--bin", names)
        complaints.append(
            f"the column {first} different values{likewise}, too many for states. Pass "
            + f"{binning} to cut {them} into ranges, " * (names is measured)
            + f"{sheet.option('--ignore', names)} to leave {them} out, "
            f"or {sheet.option('--states', names)} to make each value a state"
        )
    return ". Also, ".join(complaints)


def _empty_missing_cells(sheet: Sheet, states: dict[str, set[str]]) -> None:
    """Empty the cells that say that a value is missing. Ask where such a word may be a state."""
    missing, doubtful, strays = {}, {}, {}
    for name, own in states.items():
        words = {state for state in own if _MISSING.fullmatch(state) or _MISSING_OR_STATE.fullmatch(state)}
        words -= {"-", "--", "---"} if "+" in own else set()
        rest = [state for state in own - words if not is_numeral(state)]
        numbered = not rest and len(own) > len(words)
        missing[name] = [word for word in words if numbered or _MISSING.fullmatch(word)]
        if unsure := sorted(words.difference(missing[name])):
            doubtful[name] = unsure
        # One word among numbers may mark a gap in any language. None is an amount.
        if len(rest) == 1 < len(own - words) - 1 and not re.search(r"(?i)\d|^none$", rest[0]):
            strays[name] = rest[0]
    recurring = Counter(strays.values())
    for name, word in strays.items():
        if recurring[word] > 1:
            doubtful.setdefault(name, []).append(word)
    # In one column, such a state does no harm. In several, it joins them by the rows that lack data.
    if len(doubtful) > 1:
        words = {word for some in doubtful.values() for word in some}
        naming = " ".join(f"--missing {shlex.quote(word)}" for word in sorted(words))
        raise ValueError(
            f"{sheet.name}: {listed(sorted(words))} in the columns {listed(list(doubtful))} may be a state "
            f"or a missing value. Pass {sheet.option('--states', list(doubtful))} for the first, or "
            f"{naming} --drop-missing for the second"
        )
    sheet.cells = sheet.cells.with_columns(
        pl.when(~pl.col(name).is_in(words)).then(pl.col(name)) for name, words in missing.items() if words
    )


def _binned(sheet: Sheet, column: pl.Series, options: Options) -> Coded:
    """Codes and names of at most ``--bins`` ranges with about equally many rows."""
    own, ranks = column.to_numpy().astype(np.float64), sheet.ranks
    rows = ranks.total(len(own))
    places = np.ceil(rows * (np.arange(1, options.bins) / options.bins) - 1).astype(np.int64)
    least, *inner, greatest = order_statistics(own[:, None], np.array([0, *places, rows - 1]), ranks)[:, 0]
    cuts = np.unique(inner)
    if cuts[-1] == greatest:  # The largest value is common: it gets a range of its own.
        below = ranks.max(np.array([own[own < greatest].max(initial=-np.inf)]))
        cuts = np.unique(np.append(cuts[:-1], below[below >= least]))
    tops = [np.format_float_positional(top, trim="-") for top in [least, *cuts, greatest]]
    spans = list(enumerate(pairwise(tops)))
    ranges = [f"{'(' if place else '['}{low}, {high}]" for place, (low, high) in spans]
    sheet.notes.append(f"Cut {column.name!r} into {', '.join(ranges)}.")
    # Other programs read no bracket, comma or space in the name of a state.
    states = [f"{'over' if place else 'from'}_{low}_to_{high}" for place, (low, high) in spans]
    return np.searchsorted(cuts, column.to_numpy()), states


def _spelled(sheet: Sheet, names: Sequence[str], options: Options) -> Iterator[Coded]:
    """Each column's codes, and its states as written."""
    cells = sheet.only(names).cast(pl.String)
    written = list(map(sorted, _some_states(sheet, names, None).values()))
    words = pl.Series(list(set().union(*written)), dtype=pl.String)
    place_of = {word: place for place, word in enumerate(words)}
    values = words.cast(pl.Float64, strict=False).fill_nan(None).to_list()
    code_of = np.empty(len(words), np.int32)
    for column, own in zip(cells.select(pl.all().cast(pl.Enum(words)).to_physical()), written, strict=True):
        places = [place_of[word] for word in own]
        code_of[places], states = _states(
            sheet, column.name, own, [values[place] for place in places], options
        )
        yield code_of[column.to_numpy()], states


def _states(
    sheet: Sheet, name: str, written: list[str], values: list[float | None], options: Options
) -> tuple[list[int], list[str]]:
    """The code of each of `written`, and the states, in the order of their `values` or of the alphabet."""
    spellings = [unicodedata.normalize("NFC", state) for state in written]
    meanings: list[Any] = list(map(meaning, written)) if None in values else values
    keys = spellings if options.spellings == "keep" else meanings
    first: dict[object, str] = {}
    for _, spelling, key in sorted(zip(meanings, spellings, keys, strict=True)):
        other = first.setdefault(key, spelling)
        if other != spelling and options.spellings is None:
            raise ValueError(f"{sheet.name}: the column {name!r} has {both(spelling, other, 'state')}")
        if other != spelling:
            sheet.notes.append(f"Read {spelling!r} as {other!r} in {name!r}.")
    code = {key: place for place, key in enumerate(first)}
    return [code[key] for key in keys], list(first.values())
