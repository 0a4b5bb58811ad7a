"""Sequences of rows, and the dynamic networks that generate them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from twinbench.core import arguments
from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.frames import as_pandas, is_pandas
from twinbench.core.bayesnet.network import Model, Network, as_frame
from twinbench.core.bayesnet.table import Data, Names, Table, read_table, refuse_repeats, widths_of
from twinbench.core.bayesnet.time_steps import read_steps
from twinbench.core.bayesnet.twin import Twin
from twinbench.core.ranks import Ranks

Sequences = Any
"""A list of tables, codes ``[sequences, steps, variables]``, or a DataFrame indexed first by sequence."""


@dataclass(frozen=True, eq=False, repr=False)
class TransitionNetwork(Network):
    """A network over two slices of time, with the function by which its twin unrolls it."""

    unroller: Callable[[Model, Model, int], Model] = field(kw_only=True)


class DynamicNetwork(NamedTuple):
    """The distribution of the first row, and of each later row given the one before."""

    initial: Network
    transition: Network

    def unroll(self, steps: int) -> Network:
        """The static network of `steps` slices, whose variables are the pairs (name, step)."""
        steps = arguments.integer("steps", steps, least=1)
        names = tuple((name, step) for step in range(steps) for name in self.initial.names)
        if isinstance(self.transition, TransitionNetwork):
            unroller = self.transition.unroller
        else:  # It was pickled by version 0.3.0. Its sampler tells which twin made it.
            unroller = import_module("..twin", self.transition.sampler.__module__).unroll
        model = unroller(self.initial.model, self.transition.model, steps)
        return Network(names, self.initial.labels * steps, model, sampler=self.initial.sampler)

    def sample(self, sequences: int, steps: int, seed: int = 0) -> Any:
        """Independent sequences, as one DataFrame of categoricals indexed by sequence and step."""
        import pandas as pd

        sequences, names = arguments.integer("sequences", sequences), self.initial.names
        codes = self.initial.sampler(self.unroll(steps).model, sequences, arguments.seed(seed))
        by_variable = codes.reshape(steps, len(names), sequences).transpose(1, 2, 0).reshape(len(names), -1)
        index = pd.MultiIndex.from_product([range(sequences), range(steps)], names=["sequence", "step"])
        return as_frame(by_variable, names, self.initial.labels).set_axis(index)


def two_slices(names: Names) -> Names:
    """The variables of a transition: the earlier slice, and then the later."""
    both = (*(f"{name}@t-1" for name in names), *names)
    refuse_repeats(both, "the two slices")
    return both


def read_sequences(
    twin: Twin, sequences: Sequences, states: ArrayLike | None, ranks: Ranks, needs_pairs: bool = False
) -> tuple[Table, Table]:
    """The first row of each sequence, and each later row beside the one before."""
    with ranks.checking():
        sequences = as_pandas(sequences)
    ranks.agree(indexed=is_pandas(sequences))
    if is_pandas(sequences):
        order, follows = read_steps(sequences.index, ranks)
        data = sequences.iloc[order]
    else:
        with ranks.checking():
            data, follows = _stacked(sequences, may_be_empty=ranks.size > 1)
    table = read_table(data, states, ranks)
    first, pairs = twin.split_sequences(table.codes, follows)
    transitions = ranks.total(pairs.shape[1])
    with ranks.checking():
        if needs_pairs and not transitions:
            raise ValueError("no sequence has a second row, so there is no transition to learn from")
        names = two_slices(table.names)
    return (
        replace(table, codes=first, widths=widths_of(first, ranks), rows=table.rows - transitions),
        Table(
            pairs,
            np.tile(table.states, 2),
            widths_of(pairs, ranks),
            transitions,
            names,
            table.labels * 2,
            ranks,
        ),
    )


def _stacked(sequences: Sequences, may_be_empty: bool) -> tuple[Data, Bools]:
    """All rows in one table, in order; and for each but the first, whether it follows the one before."""
    import pandas as pd

    if not isinstance(sequences, Iterable) or not (
        (parts := list(map(as_pandas, sequences))) or may_be_empty
    ):
        raise ValueError("sequences must hold at least one table")
    if not parts:
        return [], np.zeros(0, bool)
    shapes = {
        (tuple(part.columns) if is_pandas(part) else np.shape(part)[1:], np.ndim(part)) for part in parts
    }
    if len(shapes) > 1 or np.ndim(parts[0]) != 2:
        raise ValueError(
            "each of sequences must be a table [steps, variables], and all have the same columns"
        )
    stack: Any = pd.concat if is_pandas(parts[0]) else np.ma.concatenate
    return stack(parts), np.diff(np.arange(len(parts)).repeat([len(part) for part in parts])) == 0
